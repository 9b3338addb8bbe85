// Requests in groups: who is calling, what for, and at what cost.
import { type Aggregation, aggregate, type EventList, eventsOf, type NumberReader } from "../query/aggregate.ts";
import { binsOver, bucketsOf } from "../query/bins.ts";
import { groupTerm } from "../query/edit.ts";
import type { Selection } from "../query/selection.ts";
import { Totals } from "../query/totals.ts";
import { type Coded, type ColumnName, numbersInOrder } from "../store/columns.ts";
import { type Dimension, FIELD_TABLE, isField } from "../store/fields.ts";
import { coded, columnsFor, numeric, traitsOf } from "../store/read-column.ts";
import { type Segment, timingOf } from "../store/segment.ts";
import { TRAITS } from "../store/traits.ts";
import { sum } from "../util/collections.ts";
import { toMicroseconds } from "../util/go.ts";
import type { TimeRange } from "../util/time.ts";
import { Analysis } from "./analysis.ts";
import {
  JOIN_COLUMNS,
  type JoinedRequests,
  joinRequests,
  type RequestRecords,
  requestRecords,
} from "./join-requests.ts";
import type { TopOrder } from "./top-orders.ts";
import { type WaitShare, waitsByGroup } from "./top-waits.ts";

export type TopOptions = {
  /** By default the user, or the agent where no user is known. */
  by?: readonly Dimension[];
  /** Splits each group into buckets of this width, by when its requests arrived. */
  everyMs?: number;
  /** Also works out which subsystems slow requests waited for. */
  withWaits?: boolean;
};

export type TopRow = {
  /** One for each of the table's `by`. Under the default grouping, a row with a user has no agent. */
  values: (string | null)[];
  /** The start of its bucket. */
  time?: number;
  count: number;
  /** Those answered with 400 or more. */
  errors: number;
  /** The most that arrived within one second of the clock. */
  peakPerSecond: number;
  /** Exact. Streams are left out, and these are null if no other request has a duration. */
  p50Ms: number | null;
  p99Ms: number | null;
  maxMs: number | null;
  totalMs: number;
  /** When its first and last requests arrived. NaN in a log without times. */
  first: number;
  last: number;
  /** Its requests in equal stretches of the whole log. */
  volume(bins: number): Uint32Array;
  waits: readonly WaitShare[];
  /** Selects its requests' fullest records, at any time. */
  query: string;
};

export type TopTable = {
  by: readonly Dimension[];
  /** All the requests, each counted once. */
  count: number;
  /** Only requests slow enough to be traced are known, so the figures are those of the slow tail. */
  tracedOnly: boolean;
  /** The numbers of the groups, in an order. With buckets, the default order and `time` go through them in turn. */
  ordered(order?: TopOrder): Uint32Array;
  /** A row is made only when it is asked for, as there can be a million. */
  row(group: number): TopRow;
};

const CALLER: readonly Dimension[] = ["user", "agent"];
const FIRST_ERROR = 400;

const arrivals: NumberReader = (segment) => {
  const [{ times }, durationOf] = [timingOf(segment), numbersInOrder(numeric(segment, "duration"))];
  return (index) => toMicroseconds(times[index] - (durationOf(index) || 0));
};

const latencies: NumberReader = (segment) => {
  const [traits, durationOf] = [traitsOf(segment), numbersInOrder(numeric(segment, "duration"))];
  return (index) => (traits[index] & TRAITS.stream ? Number.NaN : durationOf(index));
};

const errors: NumberReader = (segment) => {
  const { ids, values } = coded(segment, "code");
  const isError = values.map((code) => Number(Number(code) >= FIRST_ERROR));
  return (index) => isError[ids[index]];
};

const MEASURES = {
  errors: { keep: "sum", read: errors },
  time: { keep: "sum", read: latencies },
  latencies: { keep: "all", read: latencies },
  arrivals: { keep: "all", read: arrivals },
} as const;

function shown(segment: Segment, dimension: Dimension): Coded {
  const { ids, values } = coded(segment, dimension);
  const show = isField(dimension) ? FIELD_TABLE[dimension].show : undefined;
  return { ids, values: show ? values.map((value) => value && show(value)) : values };
}

function agentWithoutUser(segment: Segment): Coded {
  const [users, { ids, values }] = [coded(segment, "user"), shown(segment, "agent")];
  const own = new Uint32Array(ids).map((id, index) => (users.values[users.ids[index]] === null ? id : values.length));
  return { ids: own, values: [...values, null] };
}

/** Of `user` and `agent`, those that some request goes by. */
function callerFields(requests: readonly EventList[]): readonly Dimension[] {
  const anyRequest = (test: (user: string | null) => boolean): boolean =>
    requests.some(({ segment, indexes }) => {
      const { ids, values } = coded(segment, "user");
      return values.some(test) && indexes.some((index) => test(values[ids[index]]));
    });
  if (!anyRequest((user) => user === null)) return ["user"];
  return anyRequest((user) => user !== null) ? CALLER : ["agent"];
}

const percentile = (sorted: Float64Array, share: number): number | null =>
  sorted.length ? toMicroseconds(sorted[Math.ceil(sorted.length * share) - 1]) : null;

function peakPerSecond(times: Float64Array): number {
  let peak = 0;
  for (let at = 0, from = 0; at < times.length; at++) {
    if (Math.floor(times[at] / 1000) !== Math.floor(times[from] / 1000)) from = at;
    peak = Math.max(peak, at - from + 1);
  }
  return peak;
}

function volumeIn(times: Float64Array, span: TimeRange | undefined, bins: number): Uint32Array {
  const volume = new Uint32Array(bins);
  const binOf = span && binsOver(span, bins);
  if (binOf) for (const time of times) volume[binOf(time)]++;
  return volume;
}

function tabulate(joined: JoinedRequests, options: TopOptions, { store }: Selection): TopTable {
  const requests = joined.counted.map(eventsOf);
  const span = store.timeRange();
  const by = options.by ?? callerFields(requests);
  const offset = span && store.inputs[0].offsetAt(span.start);
  const aggregation: Aggregation<keyof typeof MEASURES> = {
    by: by.map((each) =>
      by === CALLER && each === "agent" ? agentWithoutUser : (segment: Segment) => shown(segment, each),
    ),
    measures: MEASURES,
    bucket: options.everyMs ? { of: bucketsOf(options.everyMs, offset), time: arrivals } : undefined,
  };
  const totals = new Totals(aggregation);
  for (const each of requests) totals.add(aggregate(aggregation, each));
  const [latenciesOf, arrivalsOf] = [totals.sorted("latencies"), totals.sorted("arrivals")];
  const waitsOf = options.withWaits ? waitsByGroup(joined, aggregation, latencies) : undefined;
  const figures: Record<TopOrder, (group: number) => number | null> = {
    count: (group) => totals.counts[group],
    errors: (group) => totals.figures("errors")[group],
    p50: (group) => percentile(latenciesOf(group), 0.5),
    p99: (group) => percentile(latenciesOf(group), 0.99),
    max: (group) => percentile(latenciesOf(group), 1),
    peak: (group) => peakPerSecond(arrivalsOf(group)),
    time: (group) => totals.figures("time")[group],
  };
  const row = (group: number): TopRow => {
    const [values, times, time] = [totals.valuesOf(group), arrivalsOf(group), totals.buckets.at(group)];
    const totalMs = totals.figures("time")[group];
    const named = by === CALLER && values[0] !== null ? by.slice(0, 1) : by;
    return {
      values: values.slice(0, named.length),
      time,
      count: totals.counts[group],
      errors: totals.figures("errors")[group],
      peakPerSecond: peakPerSecond(times),
      p50Ms: figures.p50(group),
      p99Ms: figures.p99(group),
      maxMs: figures.max(group),
      totalMs: toMicroseconds(totalMs),
      first: times.at(0) ?? Number.NaN,
      last: times.at(-1) ?? Number.NaN,
      volume: (bins) => volumeIn(times, span, bins),
      waits: waitsOf?.(values, time, totalMs) ?? [],
      query: ["is:request", ...named.map((each, at) => groupTerm(each, values[at]))].join(" "),
    };
  };
  const ordered = (order?: TopOrder): Uint32Array => {
    const sizes = Float64Array.from(totals.counts, (_, group) => figures[order ?? "count"](group) ?? -1);
    const buckets = !order || order === "time" ? totals.buckets : [];
    return totals.ordered((a, b) => (buckets.length && buckets[a] - buckets[b]) || sizes[b] - sizes[a]);
  };
  return { by, count: sum(totals.counts, Number), tracedOnly: joined.tracedOnly, ordered, row };
}

export const topColumns = ({ by = CALLER, withWaits }: TopOptions): ColumnName[] => [
  ...JOIN_COLUMNS,
  ...columnsFor(by),
  ...(withWaits ? (["wait"] as const) : []),
];

export const topRequests = (
  selection: Selection,
  options: TopOptions & { onlyAtEnd?: boolean } = {},
): Analysis<TopTable, RequestRecords> =>
  new Analysis(
    selection,
    {
      columns: [...new Set(topColumns(options))],
      partOf: (matches) => requestRecords(selection, matches),
      conclude: (parts) => tabulate(joinRequests(parts), options, selection),
    },
    options,
  );
