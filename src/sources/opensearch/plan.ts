// Works out what to fetch, before any line is.
import type { TimeRange } from "../../util/time.ts";
import { rangeToFetch } from "../engine/range.ts";
import type { Context } from "../opener.ts";
import { type Extent, partWith } from "./counts.ts";
import { findNeedle, type Needle } from "./needle.ts";
import { type IndexScope, narrowed, queryIn } from "./scope.ts";
import { onServer } from "./summary.ts";
import { type Writers, withoutUnwanted, writersIn } from "./writers.ts";

/** A part for the screen takes a few seconds to fetch, and a request for much more is met a part at a time. */
const MOST_PART_LINES = 200_000;
const PART_SLACK = 0.1;

export type FetchPlan = {
  scope: IndexScope;
  /** What the command line asked for, up to the newest line. */
  asked: TimeRange;
  /** What is read of it now. */
  range: TimeRange;
  /** Where following stops, if it is to go on from there. */
  followUntil?: number;
  writers: Writers;
  count: number;
  needle?: Needle;
};

async function rangeOf(
  scope: IndexScope,
  asked: TimeRange,
  extent: Extent,
  { tail, wanted }: Context,
): Promise<TimeRange> {
  if (tail === 0) return { start: asked.end + 1, end: asked.end };
  const last = tail === undefined ? asked : await partWith(tail, scope, asked, { from: "end" });
  if (!wanted?.part) return last;
  const { bytes, range = last, from = "end" } = wanted.part;
  const most = Math.min(MOST_PART_LINES, bytes / extent.bytesPerDocument);
  const lines = Math.max(1, Math.floor(most * (1 - PART_SLACK)));
  return partWith(lines, scope, range, { from, slack: most * PART_SLACK });
}

export async function planFetch(whole: IndexScope, extent: Extent, context: Context): Promise<FetchPlan> {
  const { wanted = {}, follow, tail } = context;
  const isOnlyTail = tail !== undefined && !wanted.bounds?.length;
  const bounds = isOnlyTail
    ? { start: 0, end: Number.POSITIVE_INFINITY }
    : rangeToFetch(whole.client.name, extent, context);
  const asked = { start: Math.max(bounds.start, extent.start), end: Math.min(bounds.end, extent.end) };
  const chosen = onServer(whole, wanted.part?.server);
  const range = await rangeOf(chosen, asked, extent, context);
  const writers = await writersIn(chosen, range.start > range.end ? asked : range);
  const wantedWriters = withoutUnwanted(whole.mapping, writers, wanted);
  const scope = wantedWriters ? narrowed(chosen, wantedWriters) : chosen;
  const count =
    wantedWriters || range.start > range.end ? await scope.client.count(queryIn(scope, range)) : writers.count;
  const needle = count > 0 ? await findNeedle(scope, range, wanted, count) : undefined;
  const followUntil = follow && range.end >= asked.end ? bounds.end : undefined;
  return { scope, asked, range, followUntil, writers, count, needle };
}
