import { firstIndex, sum } from "../collections.ts";
import { type Place, placeIn } from "../store/order.ts";
import { numeric } from "../store/segment.ts";
import { countMatches } from "./counting.ts";
import type { Judged } from "./matches.ts";

const SORT_BATCH = 4096;
const MAX_PRUNED = 1e6;
const LOW_32 = 2n ** 32n - 1n;

/** The matches from the slowest down, and then those with no duration. Equals keep their order. */
export function* slowestOf(judged: readonly Judged[], limit = Number.POSITIVE_INFINITY): Generator<Place> {
  // A duration's bits order as the duration does. Inverted, and set above the event's number, they sort natively.
  const timed = judged.filter(({ segment }) => numeric(segment, "duration").length);
  const most = limit < MAX_PRUNED ? 2 * limit + SORT_BATCH : Number.POSITIVE_INFINITY;
  const keys = new BigUint64Array(Number.isFinite(most) ? most : sum(timed, ({ failures }) => countMatches(failures)));
  const halves = new Uint32Array(keys.buffer);
  const firsts: number[] = [];
  let count = 0;
  let first = 0;
  let floor = 0;
  for (const { segment, failures } of timed) {
    const durations = numeric(segment, "duration");
    const bits = new Uint32Array(durations.buffer, durations.byteOffset, durations.length);
    for (let index = 0; index < failures.length; index++) {
      if (failures[index] !== 0 || !(durations[index] >= floor)) continue;
      if (count === most) {
        // Only the slowest so far can be among the slowest of all.
        keys.sort();
        count = limit;
        floor = new Float32Array(new Int32Array([~halves[2 * count + 1]]).buffer)[0];
      }
      halves[2 * count] = first + index;
      halves[2 * count++ + 1] = ~bits[index];
    }
    firsts.push(first);
    first += failures.length;
  }
  let left = limit;
  for (const key of keys.subarray(0, count).sort()) {
    if (left-- <= 0) return;
    const number = Number(key & LOW_32);
    const place = firstIndex(firsts.length, (at) => firsts[at] > number) - 1;
    yield placeIn(timed[place].segment, number - firsts[place]);
  }
  for (const { segment, failures } of judged) {
    const durations = numeric(segment, "duration");
    for (let index = failures.indexOf(0); index >= 0; index = failures.indexOf(0, index + 1)) {
      if (durations[index] >= 0) continue;
      if (left-- <= 0) return;
      yield placeIn(segment, index);
    }
  }
}
