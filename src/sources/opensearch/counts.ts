// What the engine can tell of a scope without sending its lines.
import { KLOG_STAMP } from "../../decode/header.ts";
import { DAY, MAX_ZONE, QUARTER, readDated, type TimeRange } from "../../util/time.ts";
import type { HeldLines } from "../engine/range.ts";
import { byTime } from "./clauses.ts";
import type { AggregationBucket, Hit } from "./client.ts";
import { timeOf } from "./pages.ts";
import { type IndexScope, queryIn } from "./scope.ts";

const SAMPLE_SIZE = 20;
const BUCKETS = 200;

export type Extent = HeldLines & { bytesPerDocument: number };

const KLOG_VALUE = new RegExp(`"(${KLOG_STAMP})`);

/** How far the clock in a klog header is ahead of the shipper's. */
function offsetOf(hit: Hit): number[] {
  const stamp = KLOG_VALUE.exec(JSON.stringify(hit._source))?.[1];
  const year = new Date(timeOf(hit)).getUTCFullYear();
  const wall = stamp && readDated(`${year}-${stamp.slice(1, 3)}-${stamp.slice(3)}`);
  const offset = wall ? Math.round((wall.time - timeOf(hit)) / QUARTER) : Number.NaN;
  return Math.abs(offset) <= MAX_ZONE ? [offset * QUARTER] : [];
}

/** From the oldest line to the newest. A line dated in the future, by a wrong clock, is not taken for the newest. */
export async function extentOf(scope: IndexScope): Promise<Extent | undefined> {
  const query = queryIn(scope, { start: 0, end: Date.now() + DAY });
  const [oldest, newest] = await Promise.all(
    (["asc", "desc"] as const).map((order) =>
      scope.client.search({
        query,
        size: SAMPLE_SIZE,
        sort: byTime(scope.mapping.time, order),
        track_total_hits: false,
      }),
    ),
  );
  if (oldest.hits.length === 0 || newest.hits.length === 0) return undefined;
  const bytesPerDocument = (oldest.bytes + newest.bytes) / (oldest.hits.length + newest.hits.length);
  const [offset] = [...newest.hits, ...oldest.hits].flatMap(offsetOf);
  return { start: timeOf(oldest.hits[0]), end: timeOf(newest.hits[0]), offset, bytesPerDocument };
}

/** Buckets begin at multiples of `ms`. Those with no lines are left out. */
export const histogram = (field: string, ms: number): object => ({
  date_histogram: { field, fixed_interval: `${ms}ms`, min_doc_count: 1 },
});

export async function countsEvery(ms: number, scope: IndexScope, range: TimeRange): Promise<AggregationBucket[]> {
  const aggs = { times: histogram(scope.mapping.time, ms) };
  const { aggregations } = await scope.client.search({ query: queryIn(scope, range), size: 0, aggs });
  return aggregations.times?.buckets ?? [];
}

/** The part at one end of a finite range that has so many lines, and at most `slack` or one millisecond's more. */
export async function partWith(
  lines: number,
  scope: IndexScope,
  range: TimeRange,
  { from, slack = 0 }: { from: "start" | "end"; slack?: number },
): Promise<TimeRange> {
  if (range.start > range.end) return range;
  const ms = Math.ceil((range.end - range.start + 1) / BUCKETS);
  const buckets = await countsEvery(ms, scope, range);
  let left = lines;
  for (const { key, doc_count: count } of from === "start" ? buckets : buckets.reverse()) {
    if (count >= left) {
      const bucket = { start: Math.max(range.start, Number(key)), end: Math.min(range.end, Number(key) + ms - 1) };
      const last = ms === 1 || count - left <= slack ? bucket : await partWith(left, scope, bucket, { from, slack });
      return from === "start" ? { start: range.start, end: last.end } : { start: last.start, end: range.end };
    }
    left -= count;
  }
  return range;
}
