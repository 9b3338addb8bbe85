// Counting a segment's matches. These loops decide how soon a pane answers on a log of millions.
import { allZero, type Coded } from "../store/columns.ts";

let scratch = new Uint32Array(0);

/** The indexes of the events that match. The array is valid only until the next call. */
export function matchesIn(failures: Uint8Array): Uint32Array {
  const { length } = failures;
  if (scratch.length <= length) scratch = new Uint32Array(2 * length + 1);
  const indexes = scratch;
  let count = 0;
  for (let index = 0; index < length; index++) {
    // Matches are scattered, and a branch on them would be mispredicted.
    indexes[count] = index;
    count = (count + (((failures[index] - 1) >> 8) & 1)) | 0;
  }
  return indexes.subarray(0, count);
}

export const countMatches = (failures: Uint8Array): number => matchesIn(failures).length;

const totals = new WeakMap<Coded, Uint32Array>();

/** How many events have each of a column's values, among those with no failure but `forgiven`. */
export function countForgiving({ ids, values }: Coded, failures: Uint8Array, forgiven: number): Uint32Array {
  const counts = new Uint32Array(values.length);
  for (let index = 0, { length } = ids; index < length; index++) {
    counts[ids[index]] += (((failures[index] & ~forgiven) - 1) >> 8) & 1;
  }
  return counts;
}

export function countAll(column: Coded): Uint32Array {
  const counts = totals.get(column) ?? countForgiving(column, allZero(column.ids.length), 0);
  totals.set(column, counts);
  return counts;
}

/** How many of these events have each of a column's values. */
export function countValues(column: Coded, indexes: Uint32Array): Uint32Array {
  const { ids, values } = column;
  if (indexes.length === ids.length) return countAll(column);
  const counts = new Uint32Array(values.length);
  for (let at = 0, { length } = indexes; at < length; at++) counts[ids[indexes[at]]]++;
  return counts;
}
