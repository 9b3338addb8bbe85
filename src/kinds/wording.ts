// Phrases that several kinds share.
import { readStructured, valueText } from "../parse/pairs.ts";
import { SECOND } from "../util/time.ts";
import { formatCount, formatDuration, plural } from "../util/units.ts";

const MAX_NAMED = 3;
const MAX_QUOTED = 180;

export const times = (count: number): string =>
  count === 1 ? "once" : count === 2 ? "twice" : `${formatCount(count)} times`;

/** `a, b and c`, or `a, b, c and 4 more`. */
export function listed(names: readonly string[]): string {
  const more = names.length - MAX_NAMED;
  const shown = more > 0 ? [...names.slice(0, MAX_NAMED), `${formatCount(more)} more`] : names;
  return shown.length > 1 ? `${shown.slice(0, -1).join(", ")} and ${shown.at(-1)}` : (shown[0] ?? "");
}

/** `1 request was`, `2 requests were`. */
export const were = (count: number, noun: string): string => `${plural(count, noun)} ${count === 1 ? "was" : "were"}`;

/** Nothing, if it was over in a moment. */
export const forSoLong = (ms: number): string => (ms >= SECOND ? ` for ${formatDuration(ms)}` : "");

/** `before` and the value, or nothing if there is no value. */
export const optional = (before: string, value: string | undefined, after = ""): string =>
  value ? `${before}${value}${after}` : "";

/** Keeps the start of a long text, which says what failed, and its end, which says why. */
export function abridged(text: string): string {
  const line = text.trim().split("\n", 1)[0].replace(/\s+/g, " ");
  if (line.length <= MAX_QUOTED) return line;
  const head = line.slice(0, MAX_QUOTED * 0.4).replace(/ \S{0,20}$/, "");
  return `${head} … ${line.slice(-MAX_QUOTED * 0.6).replace(/^\S{0,20} /, "")}`;
}

/** The keys that say which object a structured message is about. */
const OBJECT_KEYS = ["pod", "node", "object", "name", "key", "controller"];

/** A message as a person would quote it: its words, the object that it is about, and its error. */
export function gist(body: string): string {
  const { message, fields } = readStructured(body) ?? { message: body, fields: {} };
  const error = fields.err ?? fields.error;
  const object = OBJECT_KEYS.map((key) => fields[key]).find(Boolean);
  const words = message === "Unhandled Error" ? "" : message.split("\n", 1)[0];
  const about = object ? ` (${valueText(object)})` : "";
  return abridged([`${words}${about}`.trim(), error && valueText(error)].filter(Boolean).join(": "));
}
