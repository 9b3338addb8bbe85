import type { EventRef } from "../../store/order.ts";
import type { Editor } from "./editor.ts";

export const VIEWS = ["events", "requests", "patterns", "findings"] as const;
export type View = (typeof VIEWS)[number];

export const PANE_FIELDS = ["severity", "component", "namespace", "input", "origin"] as const;
export type PaneField = (typeof PANE_FIELDS)[number];

export type Focus = "list" | "detail" | PaneField;

export const isPane = (focus: Focus): focus is PaneField => focus !== "list" && focus !== "detail";

/** What Tab offers, to put in place of the text between `start` and the caret. */
export type Completions = { start: number; options: readonly string[] };

export type Prompt = {
  kind: "query" | "narrow" | "time" | "save";
  editor: Editor;
  /** The query that Esc brings back. */
  before: string;
  /** How many steps back through the history, and what had been typed before the first. */
  recalled?: { steps: number; draft: string };
  /** Set while Tab steps through the options. */
  completing?: Completions & { index: number };
};

export type StatusMessage = { text: string; failed?: boolean };

/** Where the user is, as Esc restores it. */
export type ViewState = {
  view: View;
  /** The only filter there is: panes, time ranges and findings all edit it. */
  query: string;
  /** The event to stay on. While the query hides it, the cursor shows on the nearest. */
  cursor?: EventRef;
  /** How far down the list the cursor is drawn. The list is laid out from there, as rows have no numbers. */
  cursorRow: number;
  /** The cursor, and the first row shown, in the other views. */
  tableIndex: number;
  tableTop: number;
};

export type State = Readonly<
  ViewState & {
    /** A visit opens some events with a query of its own. Esc goes back to where the last one began. */
    visits: readonly { from: ViewState; query: string }[];
    focus: Focus;
    /** The cursor stays on the newest event. */
    tailing: boolean;
    /** The newest event when tailing stopped. */
    pausedAt?: EventRef;
    /** Events that the query hides are listed too, dimmed. */
    context: boolean;
    /** How many columns of each row are scrolled off to the left. */
    shift: number;
    detailTop: number;
    allExpanded: boolean;
    /** Traces that are the opposite of `allExpanded`. */
    toggled: readonly EventRef[];
    panesHidden: boolean;
    /** The value under each pane's cursor. It is not an index, since live counts reorder the values. */
    paneCursors: Partial<Record<PaneField, string | null>>;
    /** Narrows the values of the pane that has the focus. */
    narrowing: string;
    /** How often each choice has been stepped: the views take it modulo their number of choices. */
    grouping: number;
    requestOrder: number;
    patternOrder: number;
    prompt?: Prompt;
    history: readonly string[];
    /** The first row shown of the help, while it is open. */
    helpTop?: number;
    /** Shown until the next key. */
    message?: StatusMessage;
  }
>;

export const initialState = (query: string, tailing: boolean): State => ({
  view: "events",
  query,
  cursorRow: 0,
  tableIndex: 0,
  tableTop: 0,
  visits: [],
  focus: "list",
  tailing,
  context: false,
  shift: 0,
  detailTop: 0,
  allExpanded: false,
  toggled: [],
  panesHidden: false,
  paneCursors: {},
  narrowing: "",
  grouping: 0,
  requestOrder: 0,
  patternOrder: 0,
  history: [],
});

/** Scrolls a table and the detail pane back to their first rows. */
export const FROM_THE_TOP = { tableIndex: 0, tableTop: 0, detailTop: 0 } as const;
