// What a key means while a prompt is open.

import { readMoment } from "../../query/moment.ts";
import { isKept } from "../../store/order.ts";
import { UserError } from "../../util/errors.ts";
import { completionsFor } from "../model/completions.ts";
import type { Scene } from "../model/scene.ts";
import type { Action, KeyOutcome } from "../state/actions.ts";
import type { Prompt } from "../state/state.ts";
import type { Key } from "../terminal/keys.ts";
import { move } from "./move.ts";
import { goTo, say } from "./steps.ts";

const ACCEPT: Action = { type: "accept" };

function goToTime(scene: Scene, text: string): KeyOutcome {
  try {
    const target = scene.selection.seek(readMoment(text, scene.results.store));
    return [ACCEPT, ...(target ? goTo(scene, target, 1) : [])];
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    return say(error.message, true);
  }
}

function enter(scene: Scene, { kind, editor, event }: Prompt): KeyOutcome {
  const text = editor.text.trim();
  const { queryError } = scene.results;
  if (kind === "query" && queryError) return say(queryError.message, true);
  if (event && !isKept(event)) return [ACCEPT, ...say("That event has been let go, to stay within --keep.", true)];
  if (event) return [ACCEPT, { type: "effect", name: "saveMark", event, note: text }];
  if (text === "") return [ACCEPT];
  if (kind === "query") return [ACCEPT, { type: "effect", name: "saveQuery", query: text }];
  if (kind === "time") return goToTime(scene, text);
  return kind === "save" ? [ACCEPT, { type: "effect", name: "save", path: text }] : [ACCEPT];
}

export function typed(scene: Scene, key: Key): KeyOutcome {
  const { prompt } = scene.state;
  const edit: Action = { type: "edit", key };
  if ("paste" in key) return prompt ? [edit] : [{ type: "ask", kind: "query" }, edit];
  if (!prompt) return [];
  const { name } = key;
  if (name === "enter") return enter(scene, prompt);
  if (name === "escape") return [{ type: "cancel" }];
  if (name === "ctrl+x" && prompt.event) return [ACCEPT, { type: "effect", name: "saveMark", event: prompt.event }];
  const direction = name === "up" || name === "shift+tab" ? -1 : 1;
  if (name === "up" || name === "down") {
    if (prompt.kind === "query") return [{ type: "recall", direction }];
    if (prompt.kind === "narrow") return move(scene, "row", direction);
  }
  if (prompt.kind === "query" && (name === "tab" || name === "shift+tab")) {
    const completions = prompt.completing ?? completionsFor(scene.results, prompt.editor);
    return [{ type: "complete", completions, direction }];
  }
  return [edit];
}
