// The two ways to cut up time: a range into equal bins, and all time into buckets of one width.
import type { TimeRange } from "../util/time.ts";

/** Gives the bin of a time in the range. The range's end falls in the last. */
export function binsOver({ start, end }: TimeRange, bins: number): (time: number) => number {
  const scale = bins / (end - start || 1);
  return (time) => Math.max(0, Math.min(bins - 1, Math.floor((time - start) * scale)));
}

/** Gives the start of a time's bucket. `offset` is that of the log's clock, so that a day begins at its midnight. */
export const bucketsOf =
  (widthMs: number, offset = 0): ((time: number) => number) =>
  (time) =>
    Math.floor((time + offset) / widthMs) * widthMs - offset;
