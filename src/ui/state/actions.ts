import type { Key } from "../terminal/keys.ts";
import type { Prompt, View } from "./state.ts";

export type Direction = 1 | -1;
export type Stride = "row" | "half" | "page" | "end";
export type JumpKind = "match" | "error" | "warning" | "slow";

/** Changes the state, and nothing else. */
export type Action =
  | { type: "move"; stride: Stride; direction: Direction }
  | { type: "shift"; direction: Direction }
  | { type: "focus"; direction: Direction }
  | { type: "jump"; to: JumpKind; direction: Direction }
  | { type: "view"; view: View }
  | { type: "tick"; how: "tick" | "exclude" }
  | { type: "bound"; bound: "since" | "until" }
  | { type: "ask"; kind: Prompt["kind"] }
  | { type: "type"; key: Key }
  | { type: "expand" | "expandAll" | "context" | "panes" | "help" | "back" }
  | { type: "inFlight" | "sameRequest" | "open" | "hide" | "group" | "order" | "tail" };

/** Reaches outside the screen, so the session carries it out. */
export type Effect = { type: "effect"; name: "quit" | "suspend" | "redraw" | "follow" | "copy" | "copyCommand" };
