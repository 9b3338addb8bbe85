// A mask has a byte for each event of a segment, which is 1 if the event matches.

export function countMatches(mask: Uint8Array): number {
  let count = 0;
  for (let index = 0; index < mask.length; index++) count += mask[index];
  return count;
}

export function indexesIn(mask: Uint8Array): Uint32Array {
  const indexes = new Uint32Array(countMatches(mask));
  // Matches are scattered, and a branch on them would be mispredicted.
  for (let index = 0, count = 0; count < indexes.length; index++) {
    indexes[count] = index;
    count += mask[index];
  }
  return indexes;
}

/** The nearest match at or beyond `index`, or -1. */
export const nextMatch = (mask: Uint8Array, index: number, step: number): number =>
  mask[index] === 1 ? index : step > 0 ? mask.indexOf(1, index) : mask.lastIndexOf(1, index);
