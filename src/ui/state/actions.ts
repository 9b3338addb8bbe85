// What a key can lead to. An action changes the state, an intent becomes actions once the scene has been consulted
// (see control/), and an effect reaches beyond the screen.

import type { JumpTarget } from "../../query/jump-targets.ts";
import type { ServerChoice } from "../../sources/engine/overview.ts";
import type { Field } from "../../store/fields.ts";
import type { Direction, EventRef } from "../../store/order.ts";
import type { TimeRange } from "../../util/time.ts";
import type { Key } from "../terminal/keys.ts";
import type { Completions, Focus, Prompt, StatusMessage, View, ViewState, Zoom } from "./state.ts";

export type Stride = "row" | "half" | "page" | "end";

/** Plain data, with all that the reducer needs to know. */
export type Action =
  | { type: "placeCursor"; cursor: EventRef; row: number }
  | { type: "placeTableCursor"; index: number; top: number }
  | { type: "placePaneCursor"; field: Field; value: string | null }
  | { type: "scroll"; part: "helpTop" | "detailTop" | "shift"; to: number }
  | { type: "setFocus"; focus: Focus }
  | { type: "setQuery"; query: string }
  | { type: "setContext"; context: boolean; row: number }
  | { type: "visit"; to: Partial<ViewState> & Pick<ViewState, "view" | "query">; isEvidence?: boolean }
  | { type: "setGrouping"; grouping: string }
  | { type: "setOrder"; order: string }
  | { type: "choosePane"; field: Field; isShown: boolean }
  | { type: "pause"; newest: EventRef | undefined }
  | { type: "toggleTrace"; ref: EventRef }
  | { type: "setZoom"; zoom: Zoom }
  | { type: "placeEngineCursor"; time: number; range: TimeRange }
  | { type: "view"; view: View }
  | { type: "say"; message: StatusMessage | undefined }
  | { type: "tail" | "wrap" | "fold" | "expandAll" | "panes" | "help" | "back" }
  | PromptAction;

export type PromptAction =
  | { type: "ask"; kind: Prompt["kind"]; text?: string; event?: EventRef }
  | { type: "edit"; key: Key }
  | { type: "recall"; direction: Direction }
  | { type: "complete"; completions: Completions; direction: Direction }
  | { type: "accept" | "cancel" };

export type Intent =
  | { type: "move"; stride: Stride; direction: Direction }
  | { type: "shift" | "focus" | "zoom"; direction: Direction }
  | { type: "jump"; to: JumpTarget | "match"; direction: Direction }
  | { type: "tick"; how: "tick" | "exclude" }
  | { type: "bound"; bound: "since" | "until" }
  | { type: "type"; key: Key }
  | { type: "expand" | "context" | "inFlight" | "sameRequest" | "history" | "mark" | "nextMark" | "headline" }
  | { type: "open" | "hide" | "group" | "order" | "engine" };

export type SimpleEffect = "quit" | "suspend" | "redraw" | "follow" | "copy" | "copyCommand";

/** Which part of a log engine's range to fetch. */
export type PartMove = "earlier" | "later" | { server: ServerChoice; time?: number };

export type Effect =
  | { type: "effect"; name: "fetch"; to: PartMove }
  | { type: "effect"; name: SimpleEffect }
  | { type: "effect"; name: "save"; path: string }
  | { type: "effect"; name: "saveQuery"; query: string }
  /** With no note, the mark is removed. */
  | { type: "effect"; name: "saveMark"; event: EventRef; note?: string };

/** What a key is bound to. */
export type Command = Action | Intent | Effect;

/** What a command comes to. */
export type KeyOutcome = readonly (Action | Effect)[];
