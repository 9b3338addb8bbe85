// No I/O, no clock and no React: a burst of keys is a fold, and a test needs no terminal.
import { setBound, term, toggleValue } from "../../query/edit.ts";
import { type EventRef, sameEvent, timeOf } from "../../store/order.ts";
import { durationOf, summaryOf } from "../draw/summary.ts";
import type { Scene } from "../model/scene.ts";
import { widthOf } from "../text/line.ts";
import type { Action, Direction } from "./actions.ts";
import { jump, move, paused } from "./move.ts";
import { ask, type } from "./prompt.ts";
import { clamp, type Focus, type Location, type State, type View } from "./state.ts";

const SHIFT_COLUMNS = 20;
/** Requests that one stall held up begin at different times and end together, so most are seen near the end. */
const IN_FLIGHT_BEFORE_END = 0.1;

const saying = (state: State, text: string): State => ({ ...state, notice: { text } });

const withTerms = (query: string, terms: string): string => `${query} ${terms}`.trim();

/** Makes the event on which the cursor shows the one that it stays on, whatever happens to the query next. */
function pinned(state: State, scene: Scene): State {
  const block = scene.listing.cursor;
  if (!block) return state;
  const tailing = state.tailing && (scene.isLive || !scene.results.store.loaded || !scene.selection.settled);
  return { ...state, cursor: block.ref, cursorRow: block.row, tailing };
}

/** Opens some events, in such a way that Esc comes back. */
function visit(state: State, scene: Scene, query: string, cursor: EventRef | undefined): State {
  const { view, cursorRow, tableIndex, tableTop } = state;
  const here: Location = { view, query: state.query, cursor: state.cursor, cursorRow, tableIndex, tableTop };
  const there = { view: "events", query, cursor, cursorRow: Math.floor(scene.rows / 3) } as const;
  return {
    ...paused(state, scene),
    ...there,
    trail: [...state.trail, { place: here, opened: query }],
    focus: "list",
    context: false,
    detailTop: 0,
  };
}

const retraced = (state: State): State => ({ ...state, ...state.trail.at(-1)?.place, trail: state.trail.slice(0, -1) });

function back(state: State): State {
  if (state.helpTop !== undefined) return { ...state, helpTop: undefined };
  if (state.narrowing !== "") return { ...state, narrowing: "" };
  if (state.focus !== "list") return { ...state, focus: "list", detailTop: 0 };
  if (state.context && state.view === "events") return { ...state, context: false };
  if (state.trail.length > 0) return retraced(state);
  return state.query === "" ? { ...state, view: "events" } : { ...state, query: "" };
}

function switched(state: State, view: View): State {
  const next: State = { ...state, view, focus: "list", narrowing: "", helpTop: undefined };
  const last = state.trail.at(-1);
  // Among one finding's own events there is just that finding, and the headline promises the others.
  const isReturn = view === "findings" && last?.place.view === view && last.opened === state.query;
  return isReturn ? retraced(next) : next;
}

function refocus(state: State, scene: Scene, direction: Direction): State {
  const order: Focus[] = ["list", ...scene.panes.map(({ field }) => field), "detail"];
  const focus = order[(order.indexOf(state.focus) + direction + order.length) % order.length];
  return { ...state, focus, narrowing: "", detailTop: 0 };
}

function shift(state: State, scene: Scene, direction: Direction): State {
  const widths = scene.listing.blocks.map(({ ref }) => widthOf(summaryOf(scene.results.read(ref).event, false)));
  return { ...state, shift: clamp(state.shift + direction * SHIFT_COLUMNS, 0, Math.max(0, ...widths) - SHIFT_COLUMNS) };
}

function tick(state: State, scene: Scene, how: "tick" | "exclude"): State {
  const pane = scene.panes.find(({ field }) => field === state.focus);
  if (!pane?.values[pane.cursor]) return state;
  const { value } = pane.values[pane.cursor];
  const paneCursors = { ...state.paneCursors, [pane.field]: value };
  return { ...state, query: toggleValue(state.query, pane.field, value, how), paneCursors, detailTop: 0 };
}

function toggled(state: State, ref: EventRef): State {
  const others = state.toggled.filter((other) => !sameEvent(other, ref));
  return { ...state, toggled: others.length < state.toggled.length ? others : [...others, ref] };
}

function open(state: State, scene: Scene): State {
  const { query, event } = scene.tableRow ?? {};
  if (query !== undefined) return visit(state, scene, withTerms(state.query, query), undefined);
  if (!event) return state;
  return visit(scene.isExpanded(event) ? state : toggled(state, event), scene, state.query, event);
}

/** The actions that need an event under the cursor. */
function onEvent(state: State, scene: Scene, action: Action, ref: EventRef): State {
  const { store } = scene.results;
  const { event } = scene.results.read(ref);
  if (action.type === "expand") {
    if (state.focus === "detail") return back(state);
    return event.trace ? toggled(state, ref) : { ...paused(state, scene), focus: "detail" };
  }
  if (action.type === "sameRequest") {
    const id = event.request?.auditId;
    return id ? visit(state, scene, term("audit", id), ref) : saying(state, "This event has no audit id.");
  }
  if (event.time === null) return saying(state, "This log has no times.");
  if (action.type === "bound") return { ...state, query: setBound(state.query, action.bound, event.time) };
  const moment = timeOf(ref) - (durationOf(event) ?? 0) * IN_FLIGHT_BEFORE_END;
  return visit(state, scene, `during:${store.formatTime(moment)}`, ref);
}

function apply(state: State, action: Action, scene: Scene): State {
  const fromTheTop = { tableIndex: 0, tableTop: 0, detailTop: 0 };
  switch (action.type) {
    case "move":
      return move(state, scene, action.stride, action.direction);
    case "jump":
      return jump(state, scene, action.to, action.direction);
    case "shift":
      return shift(state, scene, action.direction);
    case "focus":
      return refocus(state, scene, action.direction);
    case "tick":
      return tick(state, scene, action.how);
    case "ask":
      return ask(state, action.kind);
    case "type":
      return type(state, scene, action.key);
    case "back":
      return back(state);
    case "open":
      return open(state, scene);
    case "view":
      return switched({ ...state, ...fromTheTop }, action.view);
    case "help":
      return { ...state, helpTop: state.helpTop === undefined ? 0 : undefined };
    case "panes":
      return { ...state, panesHidden: !state.panesHidden, focus: "list", narrowing: "" };
    case "context":
      if (state.query === "") return saying(state, "Nothing is hidden.");
      // What led up to an event is the context most wanted, so it gets some rows.
      return { ...state, context: !state.context, cursorRow: Math.max(state.cursorRow, Math.floor(scene.rows / 3)) };
    case "expandAll":
      return { ...state, allExpanded: !state.allExpanded, toggled: [] };
    case "tail":
      return state.tailing ? paused(state, scene) : { ...state, tailing: true };
    case "group":
      return { ...state, ...fromTheTop, grouping: state.grouping + 1 };
    case "order":
      if (state.view === "requests") return { ...state, ...fromTheTop, requestOrder: state.requestOrder + 1 };
      return { ...state, ...fromTheTop, patternOrder: state.patternOrder + 1 };
    case "hide":
      return scene.tableRow?.query ? { ...state, query: withTerms(state.query, `-${scene.tableRow.query}`) } : state;
    default:
      return scene.event ? onEvent(state, scene, action, scene.event) : state;
  }
}

/** `scene` is what the screen holds for `state`. */
export function reduce(state: State, action: Action, scene: Scene): State {
  // While a query is typed the cursor is left where it was, so that Esc, or deleting, finds it there again.
  const before = state.prompt ? state : pinned(state, scene);
  const after = apply({ ...before, notice: undefined }, action, scene);
  return after.query === "" ? { ...after, context: false } : after;
}
