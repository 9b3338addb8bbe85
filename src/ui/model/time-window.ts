// The part of the log's time that the timeline shows.

import { resolveMoments } from "../../query/moment.ts";
import { requiredTerms, type Term } from "../../query/tree.ts";
import { clamp } from "../../util/clamp.ts";
import type { TimeBound } from "../../util/moments.ts";
import { MINUTE, SECOND, type TimeRange } from "../../util/time.ts";
import type { Zoom } from "../state/state.ts";
import type { Results } from "./results.ts";

const FOLLOWING_MS = 5 * MINUTE;
/** A followed log's window moves on in steps of this share, as each move redraws every bar. */
const FOLLOWING_STEP = 1 / 20;
const NARROWEST_MS = SECOND;
export const ZOOM_FACTOR = 4;
/** A focus that is more of the log than this gives way to the whole. */
const WORTH_FOCUS = 0.8;

const lengthOf = ({ start, end }: TimeRange): number => end - start;

const boundsOf = ({ matches }: Results): (TimeBound & Term)[] =>
  requiredTerms(matches.query).flatMap((term) =>
    (term.kind === "since" || term.kind === "until") && !term.negated ? [term] : [],
  );

/** The query's time range as written. A zoom lasts until this changes. */
const rangeTextOf = (results: Results): string =>
  boundsOf(results)
    .map(({ written }) => written)
    .join(" ");

function queryRange(results: Results, whole: TimeRange): TimeRange | undefined {
  let { start, end } = whole;
  const bounds = boundsOf(results);
  const times = resolveMoments(bounds, results.store);
  for (const { kind, moment } of bounds) {
    if (kind === "since") start = Math.max(start, times.get(moment) ?? start);
    else end = Math.min(end, times.get(moment) ?? end);
  }
  return bounds.length > 0 && start < end ? { start, end } : undefined;
}

/** Moves in steps of half its length, so that it stays put while the cursor moves a little. */
function around(time: number, length: number, within: TimeRange): TimeRange {
  const start = clamp(Math.floor(time / (length / 2)) * (length / 2) - length / 4, within.start, within.end - length);
  return { start, end: start + length };
}

/** `cursor` is the time under the cursor, or NaN. `focus` is the part that the view is about, if not all. */
type WindowNeeds = { zoom?: Zoom; cursor: number; isLive: boolean; focus?: TimeRange };

/** Nothing if the log has no times. */
export function timeWindow(results: Results, { zoom, cursor, isLive, focus }: WindowNeeds): TimeRange | undefined {
  const whole = results.store.timeRange();
  if (!whole) return undefined;
  const focused = focus && { start: Math.max(focus.start, whole.start), end: Math.min(focus.end, whole.end) };
  const isFocused =
    focused &&
    !isLive &&
    lengthOf(focused) < lengthOf(whole) * WORTH_FOCUS &&
    cursor >= focused.start &&
    cursor <= focused.end;
  const range = queryRange(results, whole) ?? (isFocused ? focused : undefined);
  const usual = range ? lengthOf(range) : isLive ? FOLLOWING_MS : lengthOf(whole);
  const length = zoom?.range === rangeTextOf(results) ? zoom.ms : usual;
  if (length >= lengthOf(whole)) return whole;
  if (range && length === lengthOf(range)) return range;
  const step = length * FOLLOWING_STEP;
  const end = Math.ceil(whole.end / step) * step;
  if (isLive && !range && !(cursor < end - length)) return { start: end - length, end };
  const within = range && length < lengthOf(range) ? range : whole;
  return around(Number.isNaN(cursor) ? within.start : cursor, length, within);
}

/** One step in (1) or out (-1) from `shown`. Nothing if there is no further to go. */
export function zoomed(results: Results, shown: TimeRange, direction: number): Zoom | undefined {
  const whole = results.store.timeRange() ?? shown;
  const isAtLimit = direction > 0 ? lengthOf(shown) <= NARROWEST_MS : lengthOf(shown) >= lengthOf(whole);
  const wanted = Math.max(NARROWEST_MS, lengthOf(shown) / ZOOM_FACTOR ** direction);
  // All of a growing log stays all of it. The margin allows for rounding on the way in.
  const ms = wanted > lengthOf(whole) - 1 ? Number.POSITIVE_INFINITY : wanted;
  return isAtLimit ? undefined : { ms, range: rangeTextOf(results) };
}
