// Structured messages: `"Lease renewed" lease="shop/cart-lock" attempt=3 ips={"IPv4":"10.0.0.9"}`.
import { setField } from "../util/collections.ts";
import { quotedEnd, unescaped } from "../util/go.ts";
import type { JsonObject } from "../util/json.ts";
import { isObject, tryJson, withinDepth } from "../util/json.ts";
import { endOfMatch } from "../util/matching.ts";

const KEY = /\s{0,4}[\w./-]+=/y;
const BARE = /\S*/y;
const NEXT_KEY = /(?= [\w./-]+=|$)/g;
const BRACKETED = /&?[\w.*]*[[{]/y;
/** Pasted text may have gained spaces at the ends of its lines. */
const BLOCK_START = /<[ \t]*\n/y;
/** A value of several lines ends at a ` >`, which in collapsed text has no line of its own. */
const COLLAPSED_BLOCK_END = /\s>(?=$| [\w./-]+=)/g;

/** Just past the `=` of the pair that begins at `at`, or 0. */
export const keyEnd = (text: string, at: number): number => (at < text.length ? endOfMatch(KEY, text, at) : 0);

/** The end of a JSON value, or of a Go map or struct, which has spaces outside quotes. */
function bracketedEnd(text: string, at: number): number {
  for (let index = at, depth = 0; index < text.length; index++) {
    const character = text[index];
    if (character === '"') index = Math.max(index, quotedEnd(text, index) - 1);
    else if (character === "[" || character === "{") depth++;
    else if ((character === "]" || character === "}") && --depth === 0) return index + 1;
  }
  return text.length;
}

export const isBlockAt = (text: string, at: number): boolean => text[at] === "<" && text.charCodeAt(at + 1) <= 32;

export const blockTextStart = (text: string, at: number): number =>
  endOfMatch(BLOCK_START, text, at) || at + "< ".length;

/** A value that is never closed runs to the end of the text. */
export function valueEnd(text: string, at: number): number {
  if (text[at] === '"') return Math.max(0, quotedEnd(text, at)) || text.length;
  if (isBlockAt(text, at)) {
    const lineOfItsOwn = endOfMatch(BLOCK_START, text, at) ? text.indexOf("\n >", at) : -1;
    return lineOfItsOwn >= 0 ? lineOfItsOwn + "\n >".length : endOfMatch(COLLAPSED_BLOCK_END, text, at) || text.length;
  }
  return endOfMatch(BRACKETED, text, at)
    ? endOfMatch(NEXT_KEY, text, bracketedEnd(text, at))
    : endOfMatch(BARE, text, at);
}

function readValue(written: string): unknown {
  if (written[0] === '"') return unescaped(written.slice(1, quotedEnd(written, 0) > 0 ? -1 : undefined));
  if (isBlockAt(written, 0))
    return written
      .slice(blockTextStart(written, 0))
      .replace(/\n? >$/, "")
      .replace(/^(?:\t| {8})/gm, "");
  const isJson = /^(?:-?\d{1,15}(?:\.\d+)?|true|false|null)$|^[[{]/.test(written);
  const value = isJson ? tryJson(written) : undefined;
  return value === undefined ? written : withinDepth(value);
}

/** Reads pairs for as long as there are any. A key that repeats keeps its last value. */
export function readPairs(text: string, from: number): { fields: JsonObject; rest: string } {
  const fields: JsonObject = {};
  let at = from;
  for (let value = keyEnd(text, at); value; value = keyEnd(text, at)) {
    const end = valueEnd(text, value);
    setField(fields, text.slice(at, value - 1).trimStart(), readValue(text.slice(value, end)));
    at = end;
  }
  return { fields, rest: text.slice(at) };
}

/** Nothing for free text, which may well begin with a quoted word. Lines that follow the pairs stay in the message. */
export function readStructured(body: string): { message: string; fields: JsonObject } | undefined {
  const end = body[0] === '"' ? quotedEnd(body, 0) : -1;
  if (end < 0) return undefined;
  const { fields, rest } = readPairs(body, end);
  if (rest && rest[0] !== "\n") return undefined;
  return { message: unescaped(body.slice(1, end - 1)) + rest, fields };
}

/** A value as klog's text format would show it, less the quotes. JSON logging writes a reference as an object. */
export function valueText(value: unknown): string {
  if (typeof value !== "object" || value === null) return String(value);
  if (isObject(value) && typeof value.name === "string") {
    return typeof value.namespace === "string" ? `${value.namespace}/${value.name}` : value.name;
  }
  return JSON.stringify(withinDepth(value));
}

/** Writes another format's record as klog's text would have it, so that one set of rules reads them all. */
export function writeStructured(message: string, fields: JsonObject): string {
  let pairs = "";
  for (const key in fields) {
    const value = fields[key];
    // etcd has spaces in some keys, which would end the pairs there.
    pairs += ` ${key.includes(" ") ? key.replaceAll(" ", "-") : key}=${typeof value === "number" ? value : JSON.stringify(valueText(value))}`;
  }
  return pairs ? JSON.stringify(message) + pairs : message;
}
