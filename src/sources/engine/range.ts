// The range of time to fetch from a log engine.
import { tzOffset } from "@date-fns/tz/tzOffset";
import { instantsOf } from "../../util/moments.ts";
import { HOUR, MINUTE, type TimeRange } from "../../util/time.ts";
import type { Context } from "../opener.ts";

const DEFAULT_RANGE_MS = HOUR;
/** An engine goes by the shipper's time, and the filter by the event's own: a slow request is logged when it ends. */
const MARGIN_MS = 2 * MINUTE;

/** From the engine's oldest line to its newest. `offset` is how far their own clock is ahead of UTC, if it is known. */
export type HeldLines = TimeRange & { offset?: number };

export const utcText = (time: number): string => `${new Date(time).toISOString().slice(0, 19)}Z`;

/**
 * In whole milliseconds, with both ends included. `end` is infinite when following with no `--until`. Where the range
 * is the default, the user is told.
 */
export function rangeToFetch(name: string, held: HeldLines, { wanted = {}, follow, notes }: Context): TimeRange {
  const { bounds = [], tz } = wanted;
  const offsetAt = (time: number): number => (tz ? tzOffset(tz, new Date(time)) * MINUTE : (held.offset ?? 0));
  // The log's clock may have been put forward or back since the time that is asked for.
  const margin = MARGIN_MS + (!tz && held.offset && bounds.some(({ moment }) => !("ago" in moment)) ? HOUR : 0);
  const instants = instantsOf(bounds, {
    ...held,
    offsetAt,
    fromWallClock: (wall) => wall - offsetAt(wall - offsetAt(wall)),
  });
  const timesOf = (kind: string): number[] =>
    bounds.filter((bound) => bound.kind === kind).map(({ moment }) => instants.get(moment) as number);
  const [since, until] = [Math.max(...timesOf("since")), Math.min(...timesOf("until"))];
  const end = Math.min(Math.ceil(until + margin), follow ? Number.POSITIVE_INFINITY : held.end);
  if (Number.isFinite(since)) return { start: Math.floor(since - margin), end };

  // `during` picks the requests that were in flight, which may be logged long after it.
  const last = Math.min(until, held.end, ...timesOf("during").map((time) => time + DEFAULT_RANGE_MS / 2));
  const start = Math.floor(last - DEFAULT_RANGE_MS);
  const what = last === held.end ? `its newest line (${utcText(last)})` : utcText(last);
  if (start > held.start) notes.push(`${name}: reading the hour before ${what}; --since and --until set another range`);
  return { start, end: last === Math.min(until, held.end) ? end : Math.ceil(last) };
}
