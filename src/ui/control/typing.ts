// What a key means while a prompt is open.

import { readMoment } from "../../query/moment.ts";
import { fieldNamed } from "../../store/fields.ts";
import { isKept } from "../../store/order.ts";
import { UserError } from "../../util/errors.ts";
import { completionsFor } from "../model/completions.ts";
import { readGrouping } from "../model/grouping.ts";
import { NARROWEST_WITH_PANES } from "../model/layout.ts";
import { shownFields } from "../model/panes.ts";
import type { Scene } from "../model/scene.ts";
import type { Action, KeyOutcome } from "../state/actions.ts";
import type { Prompt } from "../state/state.ts";
import type { Key } from "../terminal/keys.ts";
import { goToEngineTime } from "./engine.ts";
import { move } from "./move.ts";
import { goTo, say } from "./steps.ts";

const ACCEPT: Action = { type: "accept" };

function goToTime(scene: Scene, text: string): KeyOutcome {
  const time = readMoment(text, scene.results.store);
  const target = scene.listed.seek(time);
  return goToEngineTime(scene, time) ?? (target ? goTo(scene, target, 1) : []);
}

function choosePane({ results, state, layout }: Scene, text: string): KeyOutcome {
  const field = fieldNamed(text.toLowerCase());
  if (!field) throw new UserError(`There is no field ${text}. Tab lists them.`);
  if (layout.columns < NARROWEST_WITH_PANES) throw new UserError("The window is too narrow for panes.");
  return [{ type: "choosePane", field, isShown: !shownFields(results, state).includes(field) }];
}

/** Throws a `UserError` if the answer cannot be used. */
function answered(scene: Scene, kind: Prompt["kind"], text: string): KeyOutcome {
  if (kind === "query") return [{ type: "effect", name: "saveQuery", query: text }];
  if (kind === "time") return goToTime(scene, text);
  if (kind === "pane") return choosePane(scene, text);
  if (kind === "save") return [{ type: "effect", name: "save", path: text }];
  if (kind !== "grouping") return [];
  readGrouping(text);
  return [{ type: "setGrouping", grouping: text }];
}

function enter(scene: Scene, { kind, editor, event }: Prompt): KeyOutcome {
  const text = editor.text.trim();
  const { queryError } = scene.results;
  if (kind === "query" && queryError) return say(queryError.message, true);
  if (event && !isKept(event)) return [ACCEPT, ...say("That event has been let go, to stay within --keep.", true)];
  if (event) return [ACCEPT, { type: "effect", name: "saveMark", event, note: text }];
  if (text === "") return [ACCEPT];
  try {
    return [ACCEPT, ...answered(scene, kind, text)];
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    return say(error.message, true);
  }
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
  if (name === "tab" || name === "shift+tab") {
    const completions = prompt.completing ?? completionsFor(scene.results, prompt);
    return [{ type: "complete", completions, direction }];
  }
  return [edit];
}
