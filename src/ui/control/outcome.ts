// Turns a command into actions and effects. This is where the scene, and through it the log, is consulted.

import { setBound, term, toggleValue } from "../../query/edit.ts";
import { type Direction, type EventRef, timeOf } from "../../store/order.ts";
import type { Scene } from "../model/scene.ts";
import { zoomed } from "../model/time-window.ts";
import type { Action, Command, KeyOutcome } from "../state/actions.ts";
import { askForNote, goToHeadline, nextMark } from "./destinations.ts";
import { openPart, stepInTime, zoomEngine } from "./engine.ts";
import { jump, move, refocus, shift } from "./move.ts";
import { hideRow, openRow, regroup, reorder, showHistory } from "./rows.ts";
import { contextRow, pause, say, visit } from "./steps.ts";
import { typed } from "./typing.ts";

/** Requests that one stall held up begin at different times and end together, so most are seen near the end. */
const IN_FLIGHT_BEFORE_END = 0.1;

const NO_TIMES = "This log has no times.";

/** Makes the event on which the cursor shows the one that it stays on, whatever happens to the query next. */
function pin(scene: Scene): Action[] {
  const { cursor } = scene.listing;
  // While a query is typed the cursor is left where it was, so that Esc, or deleting, finds it there again.
  if (!cursor || scene.state.prompt) return [];
  const isGrowing = scene.isLive || !scene.results.store.loaded || !scene.listed.settled;
  return [...(isGrowing ? [] : [pause(scene)]), { type: "placeCursor", cursor: cursor.ref, row: cursor.row }];
}

function tick({ panes, state }: Scene, how: "tick" | "exclude"): Action[] {
  const pane = panes.find(({ field }) => field === state.focus);
  if (!pane?.values[pane.cursor]) return [];
  const { value } = pane.values[pane.cursor];
  return [
    { type: "placePaneCursor", field: pane.field, value },
    { type: "setQuery", query: toggleValue(state.query, pane.field, value, how) },
  ];
}

function expand(scene: Scene, ref: EventRef): Action[] {
  if (scene.state.focus === "detail") return [{ type: "back" }];
  if (scene.results.read(ref).event.trace) return [{ type: "toggleTrace", ref }];
  return [pause(scene), { type: "setFocus", focus: "detail" }];
}

function sameRequest(scene: Scene, ref: EventRef): Action[] {
  const id = scene.results.read(ref).event.request?.auditId;
  return id ? visit(scene, term("audit", id), ref) : say("This event has no audit id.");
}

function inFlight(scene: Scene, ref: EventRef): Action[] {
  const moment = timeOf(ref) - scene.results.durationOf(ref) * IN_FLIGHT_BEFORE_END;
  return Number.isNaN(moment) ? say(NO_TIMES) : visit(scene, `during:${scene.results.store.formatTime(moment)}`, ref);
}

function boundAt({ results, state }: Scene, ref: EventRef, bound: "since" | "until"): Action[] {
  const { time } = results.read(ref).event;
  return time === null ? say(NO_TIMES) : [{ type: "setQuery", query: setBound(state.query, bound, time) }];
}

function toggleContext(scene: Scene): Action[] {
  const { query, context, cursorRow } = scene.state;
  if (query === "") return say("Nothing is hidden.");
  return [
    { type: "setContext", context: !context, row: Math.max(scene.listing.cursor?.row ?? cursorRow, contextRow(scene)) },
  ];
}

function zoom({ results, timeWindow }: Scene, direction: Direction): Action[] {
  if (!timeWindow) return say(NO_TIMES);
  const next = zoomed(results, timeWindow, direction);
  if (next) return [{ type: "setZoom", zoom: next }];
  return say(direction > 0 ? "The timeline zooms no further." : "The timeline shows the whole log.");
}

/** The keys that mean something else in the Engine view. */
function resolveOnEngine(command: Command, scene: Scene): KeyOutcome | undefined {
  const [{ engine }, survey] = [scene.results, scene.table?.survey];
  if (!engine || !survey) return undefined;
  if (command.type === "shift") return stepInTime(engine, survey, command.direction / (scene.axisFrame?.width ?? 1));
  if (command.type === "zoom") return zoomEngine(engine, survey, command.direction);
  return command.type === "open" ? openPart(scene, engine, survey) : undefined;
}

function resolve(command: Command, scene: Scene): KeyOutcome {
  const onEvent = (act: (scene: Scene, ref: EventRef) => KeyOutcome): KeyOutcome =>
    scene.event ? act(scene, scene.event) : [];
  switch (command.type) {
    case "move":
      return move(scene, command.stride, command.direction);
    case "jump":
      return jump(scene, command.to, command.direction);
    case "shift":
      return shift(scene, command.direction);
    case "focus":
      return refocus(scene, command.direction);
    case "tick":
      return tick(scene, command.how);
    case "type":
      return typed(scene, command.key);
    case "open":
      return openRow(scene);
    case "context":
      return toggleContext(scene);
    case "hide":
      return hideRow(scene);
    case "group":
      return regroup(scene);
    case "order":
      return reorder(scene);
    case "engine":
      return scene.results.engine
        ? [{ type: "view", view: "engine" }]
        : say("Only OpenSearch, opened alone, has counts of its own.");
    case "history":
      return onEvent(showHistory);
    case "zoom":
      return zoom(scene, command.direction);
    case "headline":
      return goToHeadline(scene);
    case "nextMark":
      return nextMark(scene);
    case "mark":
      return onEvent(askForNote);
    case "expand":
      return onEvent(expand);
    case "sameRequest":
      return onEvent(sameRequest);
    case "inFlight":
      return onEvent(inFlight);
    case "bound":
      return onEvent((_, ref) => boundAt(scene, ref, command.bound));
    default:
      return [command];
  }
}

/** `scene` is what the screen holds as the key is pressed. */
export const outcomeOf = (command: Command, scene: Scene): KeyOutcome => [
  { type: "say", message: undefined },
  ...pin(scene),
  ...(resolveOnEngine(command, scene) ?? resolve(command, scene)),
];
