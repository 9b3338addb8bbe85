// Grouping and counting. `aggregate` sums up some of one segment's events, and `Totals` merges such parts. Both keep
// an array for each figure and no object for a group, as there can be a million groups.
import type { Coded, Whole } from "../store/columns.ts";
import { type CodedField, coded } from "../store/read-column.ts";
import { type Segment, timingOf } from "../store/segment.ts";
import { entryOf } from "../util/collections.ts";
import { indexesIn } from "./mask.ts";
import type { Matches } from "./matches.ts";

/** Some of a segment's events, in order. Each counts as its weight, or as one. */
export type EventList = { segment: Segment; indexes: Uint32Array; weights?: Whole };

/** Gives a number for each event of a segment, asked for in order, or NaN. */
export type NumberReader = (segment: Segment) => (index: number) => number;

/** A number for each group. `all` keeps every event's own instead, for percentiles. */
export type Measure = { keep: "sum" | "min" | "max" | "all"; read: NumberReader };

export type Aggregation<Name extends string> = {
  by: readonly (CodedField | ((segment: Segment) => Coded))[];
  measures?: Record<Name, Measure>;
  /** Splits each group by time. `of` gives a time's bucket, and `time` is the event's own unless given. */
  bucket?: { of(time: number): number; time?: NumberReader };
};

/** Group `g` has `values[d][g]` in dimension `d`. In a part, a group may be empty, or the same as another. */
export type Groups<Name extends string = never> = {
  values: (string | null)[][];
  buckets: number[] | undefined;
  counts: number[];
  /** `numbers[i]` belongs to group `groups[i]` if there is such a list, and else to group `i`. */
  measures: Record<Name, { numbers: Float64Array; groups?: Uint32Array }>;
};

export const KEEP = {
  sum: { start: 0, merge: (a: number, b: number): number => a + b },
  min: { start: Number.POSITIVE_INFINITY, merge: Math.min },
  max: { start: Number.NEGATIVE_INFINITY, merge: Math.max },
};

/** Up to this many possible combinations, an array numbers them; a Map is several times slower. */
const MOST_IN_ARRAY = 2 ** 18;

export const eventsOf = ({ segment, mask }: Matches): EventList => ({ segment, indexes: indexesIn(mask) });

export const eventTimes: NumberReader = (segment) => {
  const { times } = timingOf(segment);
  return (index) => times[index];
};

type IdColumn = { ids: Whole; values: readonly unknown[] };

/** Numbers the different combinations of the columns' ids. Gives each event's number, and an event that has each. */
export function combine(
  columns: readonly IdColumn[],
  { segment, indexes }: EventList,
): { groupOf: Uint32Array; examples: number[] } {
  const groupOf = new Uint32Array(segment.count);
  let examples = indexes.length ? [indexes[0]] : [];
  for (const { ids, values } of columns) {
    if (values.length < 2) continue;
    const possible = examples.length * values.length;
    const table = possible <= MOST_IN_ARRAY ? new Uint32Array(possible) : undefined;
    const map = new Map<number, number>();
    examples = [];
    for (let at = 0; at < indexes.length; at++) {
      const index = indexes[at];
      const pair = groupOf[index] * values.length + ids[index];
      // Both count from 1, so that 0 means a new combination.
      let number = table ? table[pair] : map.get(pair);
      if (!number) {
        number = examples.push(index);
        if (table) table[pair] = number;
        else map.set(pair, number);
      }
      groupOf[index] = number - 1;
    }
  }
  return { groupOf, examples };
}

function bucketColumn(
  bucket: NonNullable<Aggregation<string>["bucket"]>,
  events: EventList,
): IdColumn & { values: number[] } {
  const timeOf = (bucket.time ?? eventTimes)(events.segment);
  const numbers = new Map<number, number>();
  const next = (): number => numbers.size;
  const ids = new Uint32Array(events.segment.count);
  for (const index of events.indexes) ids[index] = entryOf(numbers, bucket.of(timeOf(index)), next);
  return { ids, values: [...numbers.keys()] };
}

export function weightOf({ indexes, weights }: EventList): number {
  if (!weights) return indexes.length;
  let total = 0;
  for (let at = 0; at < indexes.length; at++) total += weights[indexes[at]];
  return total;
}

export function countGroups(groupOf: Whole, size: number, events: EventList): number[] {
  if (size === 1) return [weightOf(events)];
  const { indexes, weights } = events;
  const counts = new Array<number>(size).fill(0);
  for (let at = 0; at < indexes.length; at++) counts[groupOf[indexes[at]]] += weights ? weights[indexes[at]] : 1;
  return counts;
}

function measure(
  { keep, read }: Measure,
  groupOf: Whole,
  size: number,
  { segment, indexes }: EventList,
): Groups<string>["measures"][string] {
  const numberOf = read(segment);
  if (keep === "all") {
    const numbers = new Float64Array(indexes.length);
    for (let at = 0; at < indexes.length; at++) numbers[at] = numberOf(indexes[at]);
    return { numbers, groups: indexes.map((index) => groupOf[index]) };
  }
  const { start, merge } = KEEP[keep];
  const numbers = new Float64Array(size).fill(start);
  for (let at = 0; at < indexes.length; at++) {
    const [group, number] = [groupOf[indexes[at]], numberOf(indexes[at])];
    if (!Number.isNaN(number)) numbers[group] = merge(numbers[group], number);
  }
  return { numbers };
}

type Grouped = Pick<Groups, "values" | "buckets"> & { groupOf: Whole; size: number };

function group({ by, bucket }: Aggregation<string>, events: EventList): Grouped {
  const columns = by.map((each) => (typeof each === "string" ? coded(events.segment, each) : each(events.segment)));
  // One column's ids are its groups already.
  if (columns.length === 1 && !bucket) {
    const [{ ids, values }] = columns;
    return { groupOf: ids, size: values.length, values: [values], buckets: undefined };
  }
  const buckets = bucket && bucketColumn(bucket, events);
  const { groupOf, examples } = combine(buckets ? [...columns, buckets] : columns, events);
  return {
    groupOf,
    size: examples.length,
    values: columns.map(({ ids, values }) => examples.map((index) => values[ids[index]])),
    buckets: buckets && examples.map((index) => buckets.values[buckets.ids[index]]),
  };
}

export function aggregate<Name extends string = never>(
  aggregation: Aggregation<Name>,
  events: EventList,
): Groups<Name> {
  const { groupOf, size, values, buckets } = group(aggregation, events);
  const measures = {} as Groups<Name>["measures"];
  for (const name in aggregation.measures) measures[name] = measure(aggregation.measures[name], groupOf, size, events);
  return { values, buckets, counts: countGroups(groupOf, size, events), measures };
}
