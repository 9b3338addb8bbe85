// Typing: the query, a pane's narrowing, a time to go to, a file to save to.

import { readMoment } from "../../query/moment.ts";
import { messageOf, UserError } from "../../util/errors.ts";
import { completionsFor } from "../model/completions.ts";
import type { Scene } from "../model/scene.ts";
import type { Key } from "../terminal/keys.ts";
import { edit, editing, replaceTo } from "./editor.ts";
import { goTo, move } from "./move.ts";
import { clamp, type Prompt, type State } from "./state.ts";

export function ask(state: State, kind: Prompt["kind"]): State {
  // The space makes what is typed next a term of its own.
  const text = kind === "query" && state.query !== "" ? `${state.query} ` : "";
  return { ...state, helpTop: undefined, prompt: { kind, editor: editing(text), before: state.query } };
}

/** The query and the narrowing take effect as they are typed. */
function showing(state: State, prompt: Prompt): State {
  if (prompt.kind === "query")
    return { ...state, prompt, query: prompt.editor.text, detailTop: 0, tableIndex: 0, tableTop: 0 };
  return prompt.kind === "narrow" ? { ...state, prompt, narrowing: prompt.editor.text.trim() } : { ...state, prompt };
}

function recall(state: State, prompt: Prompt, by: number): State {
  const draft = prompt.recalled?.draft ?? prompt.editor.text;
  const steps = clamp((prompt.recalled?.steps ?? 0) + by, 0, state.history.length);
  const editor = editing(steps === 0 ? draft : state.history[state.history.length - steps]);
  return showing(state, { ...prompt, editor, recalled: { steps, draft }, completing: undefined });
}

function complete(state: State, scene: Scene, prompt: Prompt, by: number): State {
  const { start, options } = prompt.completing ?? completionsFor(scene.results, prompt.editor);
  if (options.length === 0) return state;
  const index = ((prompt.completing?.index ?? (by > 0 ? -1 : 0)) + by + options.length) % options.length;
  // With only one option there is nothing to step through, and the next Tab can go on from a field to its values.
  const completing = options.length > 1 ? { start, options, index } : undefined;
  return showing(state, { ...prompt, editor: replaceTo(prompt.editor, start, options[index]), completing });
}

function goToTime(state: State, scene: Scene, text: string): State {
  try {
    const target = scene.selection.seek(readMoment(text, scene.results.store));
    return { ...(target ? goTo(state, scene, target, 1) : state), prompt: undefined };
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    return { ...state, notice: { text: messageOf(error), failed: true } };
  }
}

function accept(state: State, scene: Scene, { kind, editor }: Prompt): State {
  const text = editor.text.trim();
  if (kind === "time" && text !== "") return goToTime(state, scene, text);
  if (kind !== "query") return { ...state, prompt: undefined };
  const error = scene.results.queryError;
  if (error) return { ...state, notice: { text: error.message, failed: true } };
  const history = text === "" ? state.history : [...state.history.filter((old) => old !== text), text];
  return { ...state, prompt: undefined, query: text, history };
}

export function type(state: State, scene: Scene, key: Key): State {
  const { prompt } = state;
  if (!prompt) return "paste" in key ? type(ask(state, "query"), scene, key) : state;
  const name = "name" in key ? key.name : undefined;
  if (name === "enter") return accept(state, scene, prompt);
  if (name === "escape") {
    return {
      ...state,
      prompt: undefined,
      query: prompt.before,
      narrowing: prompt.kind === "narrow" ? "" : state.narrowing,
    };
  }
  if (name === "up" || name === "down") {
    if (prompt.kind === "query") return recall(state, prompt, name === "up" ? 1 : -1);
    if (prompt.kind === "narrow") return move(state, scene, "row", name === "up" ? -1 : 1);
  }
  if (prompt.kind === "query" && (name === "tab" || name === "shift+tab")) {
    return complete(state, scene, prompt, name === "tab" ? 1 : -1);
  }
  return showing(state, { ...prompt, editor: edit(prompt.editor, key), completing: undefined, recalled: undefined });
}
