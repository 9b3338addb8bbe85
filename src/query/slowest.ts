import { type EventPosition, positionIn, positionsByNumber } from "../store/order.ts";
import { durationAt, numeric } from "../store/read-column.ts";
import { sum } from "../util/collections.ts";
import type { Matches } from "./matches.ts";

const SORT_BATCH = 4096;
const MAX_PRUNED = 1e6;
const LOW_32 = 2n ** 32n - 1n;

/** The matches from the slowest down, and then those with no duration. Equals keep their order. */
export function* slowestOf(matches: readonly Matches[], limit = Number.POSITIVE_INFINITY): Generator<EventPosition> {
  // A duration's bits order as the duration does. Inverted, and set above the event's number, they sort natively.
  const timed = matches.filter(({ segment }) => numeric(segment, "duration").indexes.length);
  const most = limit < MAX_PRUNED ? 2 * limit + SORT_BATCH : Number.POSITIVE_INFINITY;
  const keys = new BigUint64Array(
    Number.isFinite(most) ? most : sum(timed, ({ segment }) => numeric(segment, "duration").numbers.length),
  );
  const halves = new Uint32Array(keys.buffer);
  let count = 0;
  let first = 0;
  let floor = 0;
  for (const { segment, mask } of timed) {
    const { indexes, numbers } = numeric(segment, "duration");
    const bits = new Uint32Array(numbers.buffer, numbers.byteOffset, numbers.length);
    for (let at = 0; at < numbers.length; at++) {
      const index = indexes[at];
      if (!(numbers[at] >= floor) || mask[index] === 0) continue;
      if (count === most) {
        // Only the slowest so far can be among the slowest of all.
        keys.sort();
        count = limit;
        floor = new Float32Array(new Int32Array([~halves[2 * count + 1]]).buffer)[0];
      }
      halves[2 * count] = first + index;
      halves[2 * count++ + 1] = ~bits[at];
    }
    first += segment.count;
  }
  const numbered = positionsByNumber(timed.map(({ segment }) => segment));
  let left = limit;
  for (const key of keys.subarray(0, count).sort()) {
    if (left-- <= 0) return;
    yield numbered(Number(key & LOW_32));
  }
  for (const { segment, mask } of matches) {
    for (let index = mask.indexOf(1); index >= 0; index = mask.indexOf(1, index + 1)) {
      if (durationAt(segment, index) >= 0) continue;
      if (left-- <= 0) return;
      yield positionIn(segment, index);
    }
  }
}
