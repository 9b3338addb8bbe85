// The reducer's part for typing: the query, a pane's narrowing, a time to go to, a file to save to, a note.
import type { Direction } from "../../store/order.ts";
import { clamp } from "../../util/clamp.ts";
import type { PromptAction } from "./actions.ts";
import { edit, editing, replaceTo } from "./editor.ts";
import { type Completions, FROM_THE_TOP, type Prompt, type State } from "./state.ts";

function ask(state: State, { kind, text: given = "", event }: PromptAction & { type: "ask" }): State {
  // The space makes what is typed next a term of its own.
  const text = kind === "query" && state.query !== "" ? `${state.query} ` : given;
  return { ...state, helpTop: undefined, prompt: { kind, event, editor: editing(text), before: state.query } };
}

/** The query and the narrowing take effect as they are typed. */
function withPrompt(state: State, prompt: Prompt): State {
  if (prompt.kind === "query") return { ...state, ...FROM_THE_TOP, prompt, query: prompt.editor.text };
  return prompt.kind === "narrow" ? { ...state, prompt, narrowing: prompt.editor.text.trim() } : { ...state, prompt };
}

function recall(state: State, prompt: Prompt, direction: Direction): State {
  const draft = prompt.recalled?.draft ?? prompt.editor.text;
  const steps = clamp((prompt.recalled?.steps ?? 0) - direction, 0, state.history.length);
  const editor = editing(steps === 0 ? draft : state.history[state.history.length - steps]);
  return withPrompt(state, { ...prompt, editor, recalled: { steps, draft }, completing: undefined });
}

function complete(state: State, prompt: Prompt, { start, options }: Completions, direction: Direction): State {
  if (options.length === 0) return state;
  const index = ((prompt.completing?.index ?? (direction > 0 ? -1 : 0)) + direction + options.length) % options.length;
  // With only one option there is nothing to step through, and the next Tab can go on from a field to its values.
  const completing = options.length > 1 ? { start, options, index } : undefined;
  return withPrompt(state, { ...prompt, editor: replaceTo(prompt.editor, start, options[index]), completing });
}

function accept(state: State, { kind, editor }: Prompt): State {
  if (kind !== "query") return { ...state, prompt: undefined };
  const query = editor.text.trim();
  const history = query === "" ? state.history : [...state.history.filter((old) => old !== query), query];
  return { ...state, prompt: undefined, query, history };
}

export function reducePrompt(state: State, action: PromptAction): State {
  if (action.type === "ask") return ask(state, action);
  const { prompt } = state;
  if (!prompt) return state;
  switch (action.type) {
    case "edit": {
      const editor = edit(prompt.editor, action.key);
      return withPrompt(state, { ...prompt, editor, completing: undefined, recalled: undefined });
    }
    case "recall":
      return recall(state, prompt, action.direction);
    case "complete":
      return complete(state, prompt, action.completions, action.direction);
    case "accept":
      return accept(state, prompt);
    case "cancel": {
      const narrowing = prompt.kind === "narrow" ? "" : state.narrowing;
      return { ...state, prompt: undefined, query: prompt.before, narrowing };
    }
  }
}
