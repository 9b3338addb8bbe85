// A segment has thousands of events but few combinations of the values that the panes show. A query on those alone
// is counted over the combinations, so that ticking a pane need not visit every event.
import { type CodedName, narrowest, type Whole } from "../store/columns.ts";
import { provenanceOf } from "../store/fields.ts";
import { type CodedField, coded } from "../store/read-column.ts";
import type { Segment } from "../store/segment.ts";

/** `rows` reads as a segment of one event for each combination, and `weights` says how many events have it. */
export type Census = {
  rows: Segment;
  weights: Whole;
  /** Room for each field's counts over all events. */
  totals: Map<CodedField, number[]>;
};

const MAX_COMBINATIONS = 2 ** 16;

let scratch = new Uint32Array(0);
const tallies = new Uint32Array(MAX_COMBINATIONS);

function appendDigit(keys: Uint32Array, ids: ArrayLike<number>, base: number): void {
  for (let index = 0; index < keys.length; index++) keys[index] = keys[index] * base + ids[index];
}

/** Leaves each different key at the front, with its count in `tallies`. */
function distinct(keys: Uint32Array): Uint32Array {
  let count = 0;
  for (let index = 0; index < keys.length; index++) if (tallies[keys[index]]++ === 0) keys[count++] = keys[index];
  return keys.subarray(0, count);
}

/** Nothing if there could be nearly as many combinations as events. */
export function censusOf(segment: Segment, fields: readonly CodedField[]): Census | undefined {
  if (fields.some((field) => field === "program" || field === "host")) return undefined;
  const varied = fields.filter((field) => coded(segment, field).values.length > 1);
  const sizes = varied.map((field) => coded(segment, field).values.length);
  if (sizes.reduce((product, size) => product * size, 1) > MAX_COMBINATIONS) return undefined;
  if (scratch.length < segment.count) scratch = new Uint32Array(2 * segment.count);
  const all = scratch.subarray(0, segment.count).fill(0);
  for (const [place, field] of varied.entries()) appendDigit(all, coded(segment, field).ids, sizes[place]);
  const keys = distinct(all);
  const weights = narrowest(
    keys.map((key) => tallies[key]),
    segment.count,
  );
  for (const key of keys) tallies[key] = 0;
  const rows = { ...segment, count: keys.length, columns: { ...segment.columns } };
  let unit = 1;
  for (const field of varied.toReversed()) {
    const { values } = coded(segment, field);
    const ids = keys.map((key) => Math.floor(key / unit) % values.length);
    unit *= values.length;
    if (provenanceOf(field)) rows.origins = { ids, names: segment.origins?.names ?? [] };
    else rows.columns[field as CodedName] = { ids: narrowest(ids, values.length), values };
  }
  return { rows, weights, totals: new Map() };
}
