// Tells whether two events are one, whatever wrapper each was saved in.

import type { Block } from "../../decode/block.ts";
import { formatAt } from "../../decode/header.ts";
import { firstIndex } from "../../util/collections.ts";
import { DAY, wallClock } from "../../util/time.ts";
import { mentionsTime } from "../files/layouts.ts";

/** Stands for a `place` or a `moment` that the wrapper does not give. */
export const UNKNOWN = 0;
/** A key with this in it fits every place, or every moment. */
const ANY = -1;

export type Fingerprint = {
  /** A hash of the text without its white space, which journald changes. */
  text: number;
  /** A hash of the pod, or host and unit. */
  place: number;
  /** The wrapper's time. Wrappers disagree on it, so it is left unknown for text that has a fine time of its own. */
  moment: number;
  /** The text has a time in it. */
  isTimed: boolean;
  /** It begins as a record of a known format, so it is not the rest of another. */
  hasHeader: boolean;
};

const FINE_TIME = /\d\d:\d\d:\d\d[.,]\d{3}|"ts":\d+\.\d/;
const SPACE = 0x20;

/** Two multiplicative hashes, joined into 51 bits. */
function hash(bytes: Uint8Array, start: number, end: number): number {
  let [low, high] = [0x811c9dc5 | 0, 0x2545f491];
  for (let at = start; at < end; at++) {
    const byte = bytes[at];
    if (byte <= SPACE) continue;
    low = Math.imul(low ^ byte, 0x01000193);
    high = Math.imul(high ^ (high >>> 15) ^ byte, 0x5bd1e995);
  }
  return (high >>> 13) * 2 ** 32 + (low >>> 0);
}

const placeOf = (origin: string): number =>
  origin ? 1 + (hash(Buffer.from(origin), 0, Buffer.byteLength(origin)) % 2 ** 30) : UNKNOWN;

/**
 * Two pods may write the same line in one second, so without a place every digit counts. With one, the day of the month
 * and the second are all that every form of a journal has.
 */
function momentOf({ stamps }: Block, index: number, place: number): number {
  if (!stamps || Number.isNaN(stamps.times[index])) return UNKNOWN;
  const time = stamps.times[index];
  if (place === UNKNOWN) return 1 + (Math.round(time * 1000) % 2 ** 30);
  const wall = wallClock({ time, zone: stamps.zones[index] });
  return Math.floor((new Date(wall).getUTCDate() * DAY + (wall % DAY)) / 1000);
}

export function fingerprintsOf(block: Block): Fingerprint[] {
  const { bytes, starts, origins } = block;
  const places = origins?.names.map(placeOf);
  return Array.from(starts, (start, index) => {
    const end = starts[index + 1] ?? bytes.length;
    const text = bytes.toString("latin1", start, end);
    const place = places?.[origins?.ids[index] ?? 0] ?? UNKNOWN;
    const hasFineTime = FINE_TIME.test(text);
    return {
      text: hash(bytes, start, end),
      place,
      moment: hasFineTime ? UNKNOWN : momentOf(block, index, place),
      isTimed: hasFineTime || mentionsTime(text),
      hasHeader: formatAt(text, 0) !== undefined,
    };
  });
}

export const keyOf = (text: number, place: number, moment: number): number =>
  text + place * 1_048_573 + moment * 1_999_993;

/** The keys under which an event is filed, and those under which its like is sought. An unknown value fits any. */
const filedUnder = (value: number): number[] => [value, ANY];
const soughtUnder = (value: number): number[] => (value === UNKNOWN ? [ANY] : [value, UNKNOWN]);

/** Whether the two events named the same place, and the same moment. */
export type Match = { samePlace: boolean; sameMoment: boolean };

/** One log's events, for looking up. */
export class EventIndex {
  readonly #keys: Float64Array;

  constructor(events: readonly Fingerprint[]) {
    const keys = new Float64Array(events.length * 4);
    let length = 0;
    for (const { text, place, moment } of events) {
      for (const where of filedUnder(place))
        for (const when of filedUnder(moment)) keys[length++] = keyOf(text, where, when);
    }
    this.#keys = keys.sort();
  }

  /** Makes a function that finds an event here. A line that was written twice is found twice, and no more. */
  matcher(): (event: Fingerprint) => Match | undefined {
    const keys = this.#keys;
    /** For the first of each run of equal keys, how many of the run have been found. */
    const used = new Uint32Array(keys.length + 1);
    return ({ text, place, moment }) => {
      for (const where of soughtUnder(place)) {
        for (const when of soughtUnder(moment)) {
          const key = keyOf(text, where, when);
          const first = firstIndex(keys.length, (index) => keys[index] >= key);
          if (keys[first + used[first]] !== key) continue;
          used[first]++;
          return { samePlace: where > UNKNOWN, sameMoment: when > UNKNOWN };
        }
      }
      return undefined;
    };
  }
}
