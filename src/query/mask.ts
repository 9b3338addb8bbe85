// A mask has a byte for each event of a segment, which is 1 if the event matches.

export const fullMask = (count: number): Uint8Array => new Uint8Array(count).fill(1);

/** The mask four bytes at a time, which is several times quicker. Up to three bytes at its end are left out. */
const foursOf = (mask: Uint8Array): Uint32Array =>
  mask.byteOffset % 4 ? new Uint32Array(0) : new Uint32Array(mask.buffer, mask.byteOffset, mask.length >>> 2);

export function countMatches(mask: Uint8Array): number {
  let count = 0;
  for (let index = 0; index < mask.length; index++) count += mask[index];
  return count;
}

/** For each four bits, the same as four bytes. */
const SPREAD = new Uint32Array(Uint8Array.from({ length: 64 }, (_, at) => ((at >> 2) >> (at & 3)) & 1).buffer);

/** Keeps only the matches whose bit is set or, if `negated`, clear. */
export function narrowByBits(mask: Uint8Array, bits: Uint8Array, negated: boolean): void {
  const [fours, flip] = [foursOf(mask), negated ? 0xff : 0];
  for (let at = 0; at < fours.length; at++) fours[at] &= SPREAD[((bits[at >>> 1] ^ flip) >>> ((at & 1) << 2)) & 15];
  for (let index = 4 * fours.length; index < mask.length; index++)
    mask[index] &= (bits[index >>> 3] ^ flip) >>> (index & 7);
}

/** `room` is where to put them, if not in a new array. */
export function indexesIn(mask: Uint8Array, room = new Uint32Array(countMatches(mask) + 1)): Uint32Array {
  let count = 0;
  // Matches are scattered, and a branch on them would be mispredicted.
  for (let index = 0; index < mask.length; index++) {
    room[count] = index;
    count += mask[index];
  }
  return room.subarray(0, count);
}

/** The nearest match at or beyond `index`, or -1. */
export const nextMatch = (mask: Uint8Array, index: number, step: number): number =>
  mask[index] === 1 ? index : step > 0 ? mask.indexOf(1, index) : mask.lastIndexOf(1, index);
