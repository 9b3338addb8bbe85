import type { ObjectName } from "../../kube/objects.ts";
import type { Field } from "../../store/fields.ts";
import { type EventRef, sameEvent } from "../../store/order.ts";
import type { TimeRange } from "../../util/time.ts";
import type { Editor } from "./editor.ts";

/** Those that have a tab and a number. */
export const VIEWS = ["events", "requests", "patterns", "findings", "story"] as const;
export type View = (typeof VIEWS)[number] | "history" | "engine";

export type Focus = "list" | "detail" | Field;

export const isPane = (focus: Focus): focus is Field => focus !== "list" && focus !== "detail";

/** What Tab offers, to put in place of the text between `start` and the caret. */
export type Completions = { start: number; options: readonly string[] };

export type Prompt = {
  /** `mark` asks for a new mark's note, and `note` edits that of an old one. */
  kind: "query" | "narrow" | "time" | "save" | "mark" | "note" | "grouping" | "pane";
  /** The event that is being marked. */
  event?: EventRef;
  editor: Editor;
  /** The query that Esc brings back. */
  before: string;
  /** How many steps back through the history, and what had been typed before the first. */
  recalled?: { steps: number; draft: string };
  /** Set while Tab steps through the options. */
  completing?: Completions & { index: number };
};

/** The length of time that the timeline shows, for as long as the query's time range is written as `range`. */
export type Zoom = { ms: number; range: string };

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
  /** The cursor, unset until it is moved, and the first row shown, in the other views. */
  tableIndex?: number;
  tableTop: number;
  /** Of the Requests view, and of any table that has a choice of orders. Unset until the user chooses. */
  grouping?: string;
  order?: string;
  /** Whose history is shown. */
  object?: ObjectName;
};

export type State = Readonly<
  ViewState & {
    /** A visit has a query of its own, such as that of a finding's evidence. Esc goes back to where the last began. */
    visits: readonly { from: ViewState; query: string; isEvidence?: boolean }[];
    focus: Focus;
    /** The cursor stays on the newest event. */
    tailing: boolean;
    /** The newest event when tailing stopped. */
    pausedAt?: EventRef;
    /** Events that the query hides are listed too, dimmed. */
    context: boolean;
    /** How many columns of each row are scrolled off to the left. */
    shift: number;
    /** Long rows wrap, and runs of one pattern fold into a row. */
    wrapping: boolean;
    folding: boolean;
    zoom?: Zoom;
    /** The Engine view's cursor and the time that it shows. Unset until they are moved. */
    engineTime?: number;
    engineRange?: TimeRange;
    /** Unset until the detail pane is scrolled: it then shows the first search hit. */
    detailTop?: number;
    allExpanded: boolean;
    /** Traces that are the opposite of `allExpanded`. */
    toggled: readonly EventRef[];
    panesHidden: boolean;
    /** The value under each pane's cursor. It is not an index, since live counts reorder the values. */
    paneCursors: Partial<Record<Field, string | null>>;
    /** Narrows the values of the pane that has the focus. */
    narrowing: string;
    /** The panes that the user has added (true) or removed. */
    paneChoices: Partial<Record<Field, boolean>>;
    prompt?: Prompt;
    history: readonly string[];
    /** The first row shown of the help, while it is open. */
    helpTop?: number;
    /** Shown until the next key. */
    message?: StatusMessage;
  }
>;

export const initialState = (query: string, tailing: boolean, history: readonly string[] = []): State => ({
  view: "events",
  query,
  cursorRow: 0,
  tableTop: 0,
  visits: [],
  focus: "list",
  tailing,
  context: false,
  shift: 0,
  wrapping: false,
  folding: false,
  allExpanded: false,
  toggled: [],
  panesHidden: false,
  paneCursors: {},
  narrowing: "",
  paneChoices: {},
  history,
});

/** What lasts when the log is opened again, or another part of it is: all but places in the old one. */
export function carriedOver(state: State, tailing: boolean): State {
  const { query, history, view, panesHidden, paneChoices, allExpanded, wrapping, folding, grouping, engineRange } =
    state;
  const kept = { panesHidden, paneChoices, allExpanded, wrapping, folding, grouping, engineRange };
  const isTab = VIEWS.some((tab) => tab === view);
  return { ...initialState(query, tailing, history), ...kept, view: isTab ? view : "events" };
}

/** Scrolls a table and the detail pane back to their first rows. */
export const FROM_THE_TOP = { tableIndex: undefined, tableTop: 0, detailTop: undefined } as const;

export const isExpanded = ({ allExpanded, toggled }: State, ref: EventRef): boolean =>
  allExpanded !== toggled.some((other) => sameEvent(other, ref));
