// Every key. Dispatch, the hints, the help and the table in docs/keys.md all come from here.
import type { JumpTarget } from "../../query/jump-targets.ts";
import type { Direction } from "../../store/order.ts";
import type { Command, SimpleEffect, Stride } from "./actions.ts";
import { isPane, type State, VIEWS, type View } from "./state.ts";

type Scope = View | "pane" | "detail" | "help" | "anywhere";

type Binding = {
  keys: Readonly<Record<string, Command>>;
  help: string;
  where: readonly Scope[];
  /** Shown at the foot of the screen, with the first key. */
  hint?: string;
};

const move = (stride: Stride, direction: Direction): Command => ({ type: "move", stride, direction });
const effect = (name: SimpleEffect): Command => ({ type: "effect", name });
const jumps = (key: string, to: JumpTarget | "match"): Binding["keys"] => ({
  [key]: { type: "jump", to, direction: 1 },
  [key.toUpperCase()]: { type: "jump", to, direction: -1 },
});
const bind = (where: readonly Scope[], keys: Binding["keys"], help: string, hint?: string): Binding => ({
  keys,
  help,
  where,
  hint,
});

const ALWAYS: Scope[] = ["anywhere", "help"];
const ANYWHERE: Scope[] = ["anywhere"];
const EVENTS: Scope[] = ["events"];
const ON_A_REQUEST: Scope[] = ["events", "requests"];

export const KEYMAP: Readonly<Record<string, readonly Binding[]>> = {
  Move: [
    bind(ALWAYS, { j: move("row", 1), k: move("row", -1), down: move("row", 1), up: move("row", -1) }, "Down, up"),
    bind(ALWAYS, { pagedown: move("page", 1), pageup: move("page", -1) }, "A page down, up"),
    bind(ALWAYS, { "ctrl+d": move("half", 1), "ctrl+u": move("half", -1) }, "Half a page down, up"),
    bind(ALWAYS, { g: move("end", -1), G: move("end", 1), home: move("end", -1), end: move("end", 1) }, "First, last"),
    bind(
      ["events", "engine"],
      { left: { type: "shift", direction: -1 }, right: { type: "shift", direction: 1 } },
      "Scroll rows, or in time",
    ),
    bind(EVENTS, jumps("e", "error"), "Next, previous error", "next error"),
    bind(EVENTS, jumps("w", "warning"), "Next, previous warning"),
    bind(EVENTS, jumps("s", "slow"), "Next, previous slow one", "next slow"),
    bind(EVENTS, jumps("n", "match"), "Next, previous match"),
    bind(["events", "engine"], { "@": { type: "ask", kind: "time" } }, "Go to a time", "go to"),
    bind(ANYWHERE, { "!": { type: "headline" } }, "The headline's evidence", "evidence"),
    bind(ANYWHERE, { "'": { type: "nextMark" } }, "Go to the next mark", "next mark"),
  ],
  Filter: [
    bind(ALWAYS, { "/": { type: "ask", kind: "query" } }, "Edit the query", "search"),
    bind(ALWAYS, { escape: { type: "back" } }, "Back, or clear the query"),
    bind(
      ANYWHERE,
      { tab: { type: "focus", direction: 1 }, "shift+tab": { type: "focus", direction: -1 } },
      "Next, previous pane",
      "panes",
    ),
    bind(
      ["pane"],
      { " ": { type: "tick", how: "tick" }, enter: { type: "tick", how: "tick" } },
      "In a pane: tick a value",
      "tick",
    ),
    bind(["pane"], { x: { type: "tick", how: "exclude" } }, "In a pane: exclude it", "exclude"),
    bind(["pane"], { "/": { type: "ask", kind: "narrow" } }, "In a pane: find one", "find a value"),
    bind(
      EVENTS,
      { "[": { type: "bound", bound: "since" }, "]": { type: "bound", bound: "until" } },
      "Start, end a range here",
    ),
    bind(EVENTS, { c: { type: "context" } }, "Show hidden events too", "context"),
  ],
  Look: [
    bind(EVENTS, { enter: { type: "expand" } }, "Expand a trace, or read"),
    bind(EVENTS, { t: { type: "expandAll" } }, "Expand, fold all traces"),
    bind(EVENTS, { z: { type: "wrap" } }, "Wrap long rows", "wrap"),
    bind(EVENTS, { r: { type: "fold" } }, "Fold repeats into a row", "fold repeats"),
    bind(
      ANYWHERE,
      { "+": { type: "zoom", direction: 1 }, "-": { type: "zoom", direction: -1 } },
      "Zoom the timeline",
      "zoom",
    ),
    bind(ON_A_REQUEST, { i: { type: "inFlight" } }, "What else was in flight", "in flight"),
    bind(ON_A_REQUEST, { a: { type: "sameRequest" } }, "This request's records", "same request"),
    bind([...ON_A_REQUEST, "story"], { h: { type: "history" } }, "Its object's history", "history"),
    bind(ANYWHERE, { f: effect("follow") }, "Follow the log, or pause", "follow"),
    bind(ANYWHERE, { p: { type: "panes" } }, "Hide or show the panes"),
    bind(ANYWHERE, { P: { type: "ask", kind: "pane" } }, "Add or remove a pane", "add a pane"),
  ],
  Views: [
    bind(
      ALWAYS,
      Object.fromEntries(VIEWS.map((view, index) => [index + 1, { type: "view", view }])),
      "Switch to that view",
    ),
    bind(ALWAYS, { 6: { type: "engine" } }, "A log engine's counts"),
    bind(
      ["requests", "patterns", "findings", "story", "history", "engine"],
      { enter: { type: "open" } },
      "Open the row",
      "open",
    ),
    bind(["requests"], { b: { type: "group" } }, "Group the requests", "group by"),
    bind(["requests"], { B: { type: "ask", kind: "grouping" } }, "Group by any fields", "any fields"),
    bind(["requests", "patterns"], { o: { type: "order" } }, "Change the order", "order"),
    bind(["requests", "patterns"], { x: { type: "hide" } }, "Hide the row's events", "hide"),
  ],
  Other: [
    bind(["events", "requests", "story", "history"], { m: { type: "mark" } }, "Mark, with a note", "mark"),
    bind(ANYWHERE, { y: effect("copy") }, "Copy the event or row", "copy"),
    bind(ANYWHERE, { Y: effect("copyCommand") }, "Copy this view's command"),
    bind(ANYWHERE, { "ctrl+s": { type: "ask", kind: "save" } }, "Save matches or a table"),
    bind(ALWAYS, { "?": { type: "help" } }, "Help", "help"),
    bind(ALWAYS, { "ctrl+l": effect("redraw") }, "Draw the screen again"),
    bind(ALWAYS, { "ctrl+z": effect("suspend") }, "Suspend"),
    bind(ANYWHERE, { q: effect("quit"), "ctrl+c": effect("quit") }, "Quit", "quit"),
  ],
};

/** These work while text is being typed, too. */
const NEVER_TYPED = ["ctrl+c", "ctrl+z", "ctrl+l"];

const BINDINGS = Object.values(KEYMAP).flat();

/** The scopes in force, the narrowest first. */
function scopesOf({ helpTop, focus, view }: State): Scope[] {
  if (helpTop !== undefined) return ["help"];
  if (focus === "list") return [view, "anywhere"];
  return [isPane(focus) ? "pane" : "detail", view, "anywhere"];
}

const firstBinding = (name: string, scopes: readonly Scope[]): Binding | undefined =>
  scopes.flatMap((scope) =>
    BINDINGS.filter(({ where, keys }) => where.includes(scope) && Object.hasOwn(keys, name)),
  )[0];

export function commandFor(name: string, state: State): Command | undefined {
  if (NEVER_TYPED.includes(name)) return firstBinding(name, ANYWHERE)?.keys[name];
  if (state.prompt) return { type: "type", key: { name } };
  if (state.helpTop !== undefined && name === "q") return { type: "help" };
  return firstBinding(name, scopesOf(state))?.keys[name];
}

/** What the key is called at the foot of the screen, if it does anything here. */
export const hintFor = (name: string, state: State): string | undefined => firstBinding(name, scopesOf(state))?.hint;

const LABELS: Record<string, string> = {
  " ": "Space",
  down: "↓",
  up: "↑",
  left: "←",
  right: "→",
  pagedown: "PgDn",
  pageup: "PgUp",
  escape: "Esc",
  "shift+tab": "Shift-Tab",
};

export const labelOf = (name: string): string =>
  LABELS[name] ?? (name.length === 1 ? name : name[0].toUpperCase() + name.slice(1).replace("+", "-"));
