// Counting a segment's matches. These loops decide how soon a pane answers on a log of millions.
import type { Coded, Whole } from "../store/columns.ts";

let scratch = new Uint32Array(0);

/** The indexes of the events with no failure but `forgiven`. The array is valid only until the next call. */
export function matchesIn(failures: Uint8Array, forgiven = 0): Uint32Array {
  const { length } = failures;
  if (scratch.length <= length) scratch = new Uint32Array(2 * length + 1);
  const indexes = scratch;
  let count = 0;
  for (let index = 0; index < length; index++) {
    // Matches are scattered, and a branch on them would be mispredicted.
    indexes[count] = index;
    count = (count + ((((failures[index] & ~forgiven) - 1) >> 8) & 1)) | 0;
  }
  return indexes.subarray(0, count);
}

export function countMatches(mask: Uint8Array): number {
  let count = 0;
  for (let index = 0; index < mask.length; index++) count += mask[index];
  return count;
}

export const indexesIn = (mask: Uint8Array): Uint32Array => matchesIn(mask.map((isMatch) => 1 - isMatch));

/** Each index counts as its weight, or as one. */
export function totalOf(indexes: Uint32Array, weights?: Whole): number {
  if (!weights) return indexes.length;
  let total = 0;
  for (let at = 0; at < indexes.length; at++) total += weights[indexes[at]];
  return total;
}

/** The total of these events for each of a column's values. */
export function countValues({ ids, values }: Coded, indexes: Uint32Array, weights?: Whole): number[] {
  if (values.length === 1) return [totalOf(indexes, weights)];
  const counts = new Array<number>(values.length).fill(0);
  for (let at = 0; at < indexes.length; at++) counts[ids[indexes[at]]] += weights ? weights[indexes[at]] : 1;
  return counts;
}
