// A pure function of a state and an action: it reads no log, no clock and no screen.
import { sameEvent } from "../../store/order.ts";
import type { Action } from "./actions.ts";
import { reducePrompt } from "./prompt.ts";
import { FROM_THE_TOP, type State, type View, type ViewState } from "./state.ts";

/** Goes somewhere, in such a way that Esc comes back. */
function visit(state: State, { to, isEvidence }: Action & { type: "visit" }): State {
  const { view, query, cursor, cursorRow, tableIndex, tableTop, grouping, order, object } = state;
  const from: ViewState = { view, query, cursor, cursorRow, tableIndex, tableTop, grouping, order, object };
  const visits = [...state.visits, { from, query: to.query, isEvidence }];
  return { ...state, ...FROM_THE_TOP, ...to, visits, focus: "list", context: false };
}

const endVisit = (state: State): State => ({
  ...state,
  ...state.visits.at(-1)?.from,
  visits: state.visits.slice(0, -1),
});

function back(state: State): State {
  if (state.helpTop !== undefined) return { ...state, helpTop: undefined };
  if (state.narrowing !== "") return { ...state, narrowing: "" };
  if (state.focus !== "list") return { ...state, focus: "list", detailTop: undefined };
  if (state.context && state.view === "events") return { ...state, context: false };
  if (state.visits.length > 0) return endVisit(state);
  return state.query === "" ? { ...state, view: "events" } : { ...state, query: "" };
}

function switchView(state: State, view: View): State {
  const order = view === state.view ? state.order : undefined;
  const next: State = { ...state, ...FROM_THE_TOP, view, order, focus: "list", narrowing: "", helpTop: undefined };
  const last = state.visits.at(-1);
  // Among one finding's own events there is just that finding, and the headline promises the others.
  if (!(view === "findings" || view === "story") || last?.query !== state.query) return next;
  if (last.from.view === view) return endVisit(next);
  return last.isEvidence ? { ...endVisit(next), ...FROM_THE_TOP, view } : next;
}

function apply(state: State, action: Action): State {
  switch (action.type) {
    case "placeCursor": {
      const detailTop = sameEvent(action.cursor, state.cursor) ? state.detailTop : undefined;
      return { ...state, cursor: action.cursor, cursorRow: action.row, detailTop };
    }
    case "placeTableCursor":
      return { ...state, tableIndex: action.index, tableTop: action.top, detailTop: undefined };
    case "placePaneCursor":
      return { ...state, paneCursors: { ...state.paneCursors, [action.field]: action.value } };
    case "scroll":
      return { ...state, [action.part]: action.to };
    case "setFocus":
      return { ...state, focus: action.focus, narrowing: "", detailTop: undefined };
    case "setQuery":
      return { ...state, query: action.query, detailTop: undefined };
    case "setContext":
      return { ...state, context: action.context, cursorRow: action.row };
    case "visit":
      return visit(state, action);
    case "pause":
      return state.tailing ? { ...state, tailing: false, pausedAt: action.newest } : state;
    case "tail":
      return { ...state, tailing: true, detailTop: undefined };
    case "toggleTrace": {
      const others = state.toggled.filter((other) => !sameEvent(other, action.ref));
      return { ...state, toggled: others.length < state.toggled.length ? others : [...others, action.ref] };
    }
    case "expandAll":
      return { ...state, allExpanded: !state.allExpanded, toggled: [] };
    case "wrap":
      return { ...state, wrapping: !state.wrapping, shift: 0 };
    case "fold":
      return { ...state, folding: !state.folding };
    case "setZoom":
      return { ...state, zoom: action.zoom };
    case "placeEngineCursor":
      return { ...state, engineTime: action.time, engineRange: action.range };
    case "say":
      return { ...state, message: action.message };
    case "back":
      return back(state);
    case "view":
      return switchView(state, action.view);
    case "help":
      return { ...state, helpTop: state.helpTop === undefined ? 0 : undefined };
    case "panes":
      return { ...state, panesHidden: !state.panesHidden, focus: "list", narrowing: "" };
    case "choosePane": {
      const paneChoices = { ...state.paneChoices, [action.field]: action.isShown };
      return {
        ...state,
        paneChoices,
        panesHidden: false,
        focus: action.isShown ? action.field : "list",
        narrowing: "",
      };
    }
    case "setGrouping":
      return { ...state, ...FROM_THE_TOP, grouping: action.grouping, order: undefined };
    case "setOrder":
      return { ...state, ...FROM_THE_TOP, order: action.order };
    default:
      return reducePrompt(state, action);
  }
}

export function reduce(state: State, action: Action): State {
  const next = apply(state, action);
  return next.query === "" && next.context ? { ...next, context: false } : next;
}
