// Where each group of requests spent its time, as far as traces and audit annotations tell.
import { type Aggregation, aggregate, eventsOf, type NumberReader } from "../query/aggregate.ts";
import { Totals } from "../query/totals.ts";
import { coded } from "../store/read-column.ts";
import type { Segment } from "../store/segment.ts";
import { entryOf, groupBy } from "../util/collections.ts";
import type { JoinedRequests } from "./join-requests.ts";

/** A subsystem in which slow requests spent most of their time, and those requests' share of their group's time. */
export type WaitShare = { component: string; share: number };

type WaitsOf = (values: (string | null)[], bucket: number | undefined, totalMs: number) => WaitShare[];

function waitAt(segment: Segment, index: number): string | null {
  const { ids, values } = coded(segment, "wait");
  return values[ids[index]];
}

/** Gives the waits of a group, the largest first. */
export function waitsByGroup(
  { counted, traceOf }: JoinedRequests,
  { by, bucket }: Aggregation<string>,
  latencies: NumberReader,
): WaitsOf {
  const measures = { time: { keep: "sum", read: latencies } } as const;
  const totals = new Totals({ by: ["wait", ...by], measures, bucket });
  for (const matches of counted) {
    const { segment, indexes } = eventsOf(matches);
    const numbers = new Map<string | null, number>([[null, 0]]);
    const ids = new Uint32Array(segment.count);
    for (const index of indexes) {
      const trace = traceOf({ segment, index }) ?? { segment, index };
      ids[index] = entryOf(numbers, waitAt(trace.segment, trace.index), () => numbers.size);
    }
    const waits = { ids, values: [...numbers.keys()] };
    const waited = { segment, indexes: indexes.filter((index) => ids[index] > 0) };
    totals.add(aggregate({ by: [() => waits, ...by], measures, bucket }, waited));
  }
  const groups = groupBy(totals.counts.keys(), (each) =>
    JSON.stringify([totals.buckets[each], totals.valuesOf(each).slice(1)]),
  );
  return (values, time, totalMs) =>
    (groups.get(JSON.stringify([time, values])) ?? [])
      .map((each) => ({ component: String(totals.values[0][each]), share: totals.figures("time")[each] / totalMs }))
      .filter(({ share }) => share > 0)
      .sort((a, b) => b.share - a.share);
}
