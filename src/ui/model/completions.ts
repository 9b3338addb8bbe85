// What Tab offers at a prompt: the names of terms, and the values that this log has for them.
import { quoted } from "../../query/edit.ts";
import { FIELD_TABLE, FIELDS, fieldNamed } from "../../store/fields.ts";
import { TRAIT_NAMES } from "../../store/traits.ts";
import type { Editor } from "../state/editor.ts";
import type { Completions, Prompt } from "../state/state.ts";
import { commonest } from "./panes.ts";
import type { Results } from "./results.ts";

const TERMS = [
  ...FIELDS.map((field) => `${field}:`),
  "ns:",
  "is:",
  "took>",
  "code>=",
  "since:",
  "until:",
  "during:",
  "re:",
];

function valuesFor(results: Results, name: string, typed: string): string[] {
  if (name === "is") return TRAIT_NAMES.filter((trait) => trait.startsWith(typed));
  const field = fieldNamed(name);
  if (!field || FIELD_TABLE[field].isUnique) return [];
  const begins = (value: string): number => Number(value.toLowerCase().startsWith(typed));
  return results.cached(`completions ${field} ${typed}`, () =>
    commonest(results.valuesOf(field), (value) => value.toLowerCase().includes(typed))
      .map(({ value }) => String(value))
      .sort((a, b) => begins(b) - begins(a))
      .map(quoted),
  );
}

function termCompletions(results: Results, { text, caret }: Editor): Completions {
  const word =
    text
      .slice(0, caret)
      .split(/\s/)
      .at(-1)
      ?.replace(/^[(-]+/, "") ?? "";
  const [, name, typed = word] = /^(\w+):(?:.*,)?(.*)$/.exec(word.toLowerCase()) ?? [];
  const options = name ? valuesFor(results, name, typed) : TERMS.filter((term) => word && term.startsWith(word));
  return { start: caret - typed.length, options };
}

function fieldCompletions({ text, caret }: Editor): Completions {
  const typed = text.slice(0, caret).split(/[\s,]/).at(-1) ?? "";
  return { start: caret - typed.length, options: FIELDS.filter((field) => field.startsWith(typed.toLowerCase())) };
}

export function completionsFor(results: Results, { kind, editor }: Prompt): Completions {
  if (kind === "query") return termCompletions(results, editor);
  return kind === "grouping" || kind === "pane" ? fieldCompletions(editor) : { start: 0, options: [] };
}
