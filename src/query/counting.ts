// Counting a segment's matches. These loops decide how soon a pane answers on a log of millions.
import type { Coded } from "../store/columns.ts";

let scratch = new Uint32Array(0);

/** The indexes of the events with no failure but `forgiven`. The array is valid only until the next call. */
export function matchesIn(failures: Uint8Array, forgiven = 0): Uint32Array {
  if (scratch.length <= failures.length) scratch = new Uint32Array(2 * failures.length + 1);
  const indexes = scratch;
  let count = 0;
  for (let index = 0; index < failures.length; index++) {
    // Matches are scattered, and a branch on them would be mispredicted.
    indexes[count] = index;
    count += ((failures[index] & ~forgiven) - 1) >>> 31;
  }
  return indexes.subarray(0, count);
}

export const countMatches = (failures: Uint8Array): number => matchesIn(failures).length;

const totals = new WeakMap<Coded, Uint32Array>();

/** How many of these events have each of a column's values. */
export function countValues(column: Coded, indexes: Uint32Array): Uint32Array {
  const { ids, values } = column;
  const isAll = indexes.length === ids.length;
  const known = isAll && totals.get(column);
  if (known) return known;
  const counts = new Uint32Array(values.length);
  for (let at = 0; at < indexes.length; at++) counts[ids[indexes[at]]]++;
  if (isAll) totals.set(column, counts);
  return counts;
}
