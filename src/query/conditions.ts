// Reads one term: a word, `field:values`, `key=value` or a comparison.
import { FIELD_TABLE, fieldNamed } from "../store/fields.ts";
import { TRAIT_NAMES } from "../store/traits.ts";
import { messageOf } from "../util/errors.ts";
import { readDuration } from "../util/go.ts";
import { type Comparison, readQuantity, wildcardTest } from "../util/matching.ts";
import { parseMoment } from "./moment.ts";
import type { Condition } from "./tree.ts";

export const QUOTED = /"((?:[^"\\]|\\.)*)"/gs;
const LISTED = /(?:"(?:[^"\\]|\\.)*"|[^,"])+/gs;
const COMPARED = /^([A-Za-z][\w./-]*)(:?(?:<=|>=|!=|[<>])|=)(.*)$/s;
const NAMED = /^([A-Za-z]+):(.*)$/s;

const unquoted = (text: string): string =>
  text.replace(QUOTED, (_, inner: string) => inner.replace(/\\(["\\])/g, "$1"));

function valuesIn(list: string, name: string): string[] {
  const values = (list.match(LISTED) ?? []).map(unquoted);
  if (!values.length) throw new Error(`give a value after ${name}:, or put it in quotes to search for it`);
  return values;
}

/** `warn` and `err` are what people type. */
function chosen<Choice extends string>(choices: readonly Choice[], values: string[]): Choice[] {
  return values.flatMap((value) => {
    const found = value ? choices.filter(wildcardTest(value.toLowerCase() + (value.includes("*") ? "" : "*"))) : [];
    if (!found.length) throw new Error(`expected ${choices.slice(0, -1).join(", ")} or ${choices.at(-1)}`);
    return found;
  });
}

function regexIn(written: string): Condition {
  // Backslashes are the expression's own, so only the outer quotes are taken off.
  const pattern = /^".*"$/s.test(written) ? written.slice(1, -1) : written;
  const source = pattern.replace(/^\(\?i\)/, "");
  if (!source) throw new Error("give a regular expression after re:");
  const flags = source === pattern ? "m" : "im";
  try {
    new RegExp(source, flags);
  } catch (error) {
    throw new Error(messageOf(error).replace(/^.*: /s, "").toLowerCase());
  }
  return { kind: "regex", source, flags };
}

function namedCondition(written: string): Condition | undefined {
  const [, typedName = "", value] = NAMED.exec(written) ?? [];
  const name = typedName.toLowerCase();
  const field = fieldNamed(name);
  if (field) {
    const { choices } = FIELD_TABLE[field];
    return { kind: "field", field, values: choices ? chosen(choices, valuesIn(value, name)) : valuesIn(value, name) };
  }
  if (name === "is") return { kind: "is", traits: chosen(TRAIT_NAMES, valuesIn(value, name)) };
  if (name === "re") return regexIn(value);
  if (name === "since" || name === "until" || name === "during")
    return { kind: name, moment: parseMoment(unquoted(value)) };
  return undefined;
}

function comparedCondition(written: string): Condition | undefined {
  const [, key, sign, typed] = COMPARED.exec(written) ?? [];
  if (!key) return undefined;
  const [comparison, value] = [sign.replace(":", "") as Comparison, unquoted(typed)];
  if (key.toLowerCase() === "took") {
    const ms = readDuration(value);
    if (Number.isNaN(ms)) throw new Error("expected a duration with its unit, such as 1s or 250ms");
    return { kind: "took", comparison, ms };
  }
  const pair: Condition = { kind: "pair", key, comparison, value, pasted: written };
  if (comparison === "=") return typed ? pair : undefined;
  const field = fieldNamed(key.toLowerCase());
  if (!field || !FIELD_TABLE[field].isNumber) return Number.isNaN(readQuantity(value)) ? undefined : pair;
  if (!/^\d+$/.test(value)) throw new Error(`expected a whole number after ${key}${sign}`);
  return { kind: "number", field, comparison, bound: Number(value) };
}

function textCondition(written: string, isFuzzy: boolean): Condition {
  const isMarked = written.length > 1 && written[0] === "~";
  const word = written.slice(Number(isMarked));
  const isQuoted = word[0] === '"';
  const text = isQuoted ? unquoted(word) : word;
  if (!text.trim()) throw new Error("there is nothing between its quotes");
  const kind = isMarked || (isFuzzy && !isQuoted) ? "fuzzy" : "text";
  // `"verb":"list"` is more likely a piece of JSON than one word in two quotes.
  return isQuoted && word.match(QUOTED)?.[0] !== word ? { kind, text, pasted: word } : { kind, text };
}

/** Throws an error that says what is wrong with it. */
export function readCondition(written: string, isFuzzy: boolean): Condition {
  if (written.replace(QUOTED, "").includes('"')) throw new Error("its quote is never closed");
  return comparedCondition(written) ?? namedCondition(written) ?? textCondition(written, isFuzzy);
}
