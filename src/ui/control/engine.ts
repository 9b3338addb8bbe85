// Moving about a log engine's range: on its own histogram, and by fetching another part.
import type { Direction } from "../../store/order.ts";
import { clamp } from "../../util/clamp.ts";
import { SECOND, type TimeRange } from "../../util/time.ts";
import { type EngineRange, serverText } from "../model/engine.ts";
import { bucketAt } from "../model/overview.ts";
import type { Scene } from "../model/scene.ts";
import type { EngineSurvey } from "../model/table.ts";
import { ZOOM_FACTOR } from "../model/time-window.ts";
import type { Action, KeyOutcome, PartMove } from "../state/actions.ts";
import { say } from "./steps.ts";

const includes = ({ start, end }: TimeRange, time: number): boolean => time >= start && time <= end;

const fetchPart = (engine: EngineRange, to: PartMove): KeyOutcome =>
  engine.isMoving ? [] : [{ type: "effect", name: "fetch", to }];

/** Shows `length` of the engine's range, with the cursor at `wanted` and in sight. */
function place({ browser: { range: whole } }: EngineRange, shown: TimeRange, wanted: number, length: number): Action[] {
  const time = clamp(wanted, whole.start, whole.end);
  const ms = Math.round(Math.min(Math.max(SECOND, length), whole.end - whole.start));
  const start = Math.round(clamp(time - ms / 2, whole.start, whole.end - ms));
  const isStill = ms === shown.end - shown.start && includes(shown, time);
  return [{ type: "placeEngineCursor", time, range: isStill ? shown : { start, end: start + ms } }];
}

/** Moves the cursor by a share of what is shown. */
export function stepInTime(engine: EngineRange, { range, time }: EngineSurvey, share: number): Action[] {
  const length = range.end - range.start;
  return place(engine, range, time + share * length, length);
}

export const zoomEngine = (engine: EngineRange, { range, time }: EngineSurvey, direction: Direction): Action[] =>
  place(engine, range, time, (range.end - range.start) / ZOOM_FACTOR ** direction);

/** Fetches the row's server from the bar under the cursor on, unless that is what is held. */
export function openPart(
  { state }: Scene,
  engine: EngineRange,
  { server, summary, time, range }: EngineSurvey,
): KeyOutcome {
  if (state.engineTime !== undefined) {
    const start = summary ? Math.max(range.start, bucketAt(summary, time).start) : time;
    return fetchPart(engine, { server, time: start });
  }
  const isHeld = serverText(server) === serverText(engine.browser.server);
  return isHeld ? [{ type: "view", view: "events" }] : fetchPart(engine, { server });
}

/** Nothing if the time is one for the list itself to go to. */
export function goToEngineTime({ results: { engine }, table }: Scene, time: number): KeyOutcome | undefined {
  if (!engine) return undefined;
  const { range, fetched, server } = engine.browser;
  const shown = table?.survey?.range;
  if (shown) return place(engine, shown, time, shown.end - shown.start);
  if (includes(fetched, time)) return undefined;
  if (includes(range, time)) return fetchPart(engine, { server, time });
  return engine.isPartial ? say("That is outside the range. --since and --until set another.", true) : undefined;
}

/** Past the list's first or last row. Nothing if no more lies that way. */
export function moveOn({ results: { engine, store, matches } }: Scene, direction: Direction): KeyOutcome | undefined {
  const hasMore = direction > 0 ? engine?.browser.hasLater : engine?.browser.hasEarlier;
  if (!engine || !hasMore || !store.loaded || !matches.settled) return undefined;
  return fetchPart(engine, direction > 0 ? "later" : "earlier");
}
