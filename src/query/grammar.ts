// The query language, from text to terms. Terms are joined by AND.

import { FIELD_TABLE, type Field, fieldNamed } from "../store/fields.ts";
import { TRAIT_NAMES } from "../store/traits.ts";
import { messageOf, UserError } from "../util/errors.ts";
import { readDuration } from "../util/go.ts";
import { type Moment, parseMoment } from "./moment.ts";

export { FIELDS, type Field, fieldNamed } from "../store/fields.ts";

export const KINDS = TRAIT_NAMES;
/** Stands for "has no value" in a list of values. */
export const NONE = "(none)";

export type Comparison = "<" | "<=" | ">" | ">=" | "=";
export type Condition =
  | { kind: "text" | "fuzzy"; text: string }
  | { kind: "regex"; source: string; flags: string }
  | { kind: "field"; field: Field; values: string[] }
  | { kind: "is"; values: string[] }
  | { kind: "took"; comparison: Comparison; ms: number }
  | { kind: "since" | "until" | "during"; moment: Moment }
  | { kind: "pair"; key: string; value: string };
/** `start` and `end` say where it stands in the text. */
export type Term = Condition & { negated: boolean; start: number; end: number };
export type Query = { text: string; terms: Term[] };

export class QueryError extends UserError {
  readonly start: number;
  readonly end: number;

  constructor(query: string, start: number, end: number, reason: string) {
    super(`cannot read ${query.slice(start, end)} in the query: ${reason}`);
    this.start = start;
    this.end = end;
  }
}

const QUOTED = /"((?:[^"\\]|\\.)*)"/gs;
const TERM = /(?:"(?:[^"\\]|\\.)*"|[^\s"])+(?:".*)?|".*/gs;
const LISTED = /(?:"(?:[^"\\]|\\.)*"|[^,"])+/gs;

const unquoted = (text: string): string =>
  text.replace(QUOTED, (_, inner: string) => inner.replace(/\\(["\\])/g, "$1"));

function valuesIn(list: string, name: string): string[] {
  const values = (list.match(LISTED) ?? []).map(unquoted);
  if (!values.length) throw new Error(`give a value after ${name}:`);
  return values;
}

/** `warn` and `err` are what people type. */
function oneOf(known: readonly string[], value: string): string {
  const found = value.includes("*") ? value : known.find((name) => value && name.startsWith(value.toLowerCase()));
  if (!found) throw new Error(`expected ${known.slice(0, -1).join(", ")} or ${known.at(-1)}`);
  return found;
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

function namedCondition(name: string, value: string): Condition | undefined {
  const field = fieldNamed(name);
  const choices = field && FIELD_TABLE[field].choices;
  if (choices) return { kind: "field", field, values: valuesIn(value, name).map((each) => oneOf(choices, each)) };
  if (field) return { kind: "field", field, values: valuesIn(value, name) };
  if (name === "is") return { kind: "is", values: valuesIn(value, name).map((each) => oneOf(KINDS, each)) };
  if (name === "re") return regexIn(value);
  if (name === "since" || name === "until" || name === "during")
    return { kind: name, moment: parseMoment(unquoted(value)) };
  return undefined;
}

function conditionOf(written: string, isFuzzy: boolean): Condition {
  if (written.replace(QUOTED, "").includes('"')) throw new Error("its quote is never closed");
  const [, comparison, duration] = /^took(<=|>=|[<>=])(.*)$/s.exec(written) ?? [];
  if (comparison) {
    const ms = readDuration(duration);
    if (Number.isNaN(ms)) throw new Error("expected a duration with its unit, such as 1s or 250ms");
    return { kind: "took", comparison: comparison as Comparison, ms };
  }
  const [, name, separator, value] = /^([A-Za-z][\w.-]*)([:=])(.*)$/s.exec(written) ?? [];
  const named = separator === ":" ? namedCondition(name.toLowerCase(), value) : undefined;
  if (named) return named;
  if (separator === "=" && value) return { kind: "pair", key: name, value: unquoted(value) };
  const isMarked = written.length > 1 && written[0] === "~";
  const word = written.slice(Number(isMarked));
  const text = word[0] === '"' ? unquoted(word) : word;
  if (!text.trim()) throw new Error("there is nothing between its quotes");
  return { kind: isMarked || (isFuzzy && word[0] !== '"') ? "fuzzy" : "text", text };
}

/** Where each term stands, whether or not it can be read. */
export const termSpans = (text: string): { written: string; start: number; end: number }[] =>
  Array.from(text.matchAll(TERM), ({ 0: written, index }) => ({ written, start: index, end: index + written.length }));

export function parseTerm(text: string, start: number, end: number, fuzzy: boolean): Term {
  // A pasted `--flag` is text.
  const negated = /^-[^-]/.test(text.slice(start, end));
  try {
    // Leaving out what is merely like a word would hide events that the user never meant to.
    return { ...conditionOf(text.slice(start + Number(negated), end), fuzzy && !negated), negated, start, end };
  } catch (error) {
    throw new QueryError(text, start, end, messageOf(error));
  }
}

/** With `fuzzy`, each plain word is as if it had a `~`. */
export const parseQuery = (text: string, { fuzzy }: { fuzzy: boolean }): Query => ({
  text,
  terms: termSpans(text).map(({ start, end }) => parseTerm(text, start, end, fuzzy)),
});

export const momentsIn = ({ terms }: Query): Moment[] =>
  terms.flatMap((term) => ("moment" in term ? [term.moment] : []));
