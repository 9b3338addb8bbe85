// Structured messages: `"Lease renewed" lease="shop/cart-lock" attempt=3 ips={"IPv4":"10.0.0.9"}`.
import type { Fields } from "./event.ts";
import { quotedEnd, unescaped } from "./go.ts";
import { isObject, tryJson, withinDepth } from "./json.ts";

const KEY = /\s*([\w./-]+)=/y;
const BARE = /\S*/y;
const NEXT_KEY = / [\w./-]+=|$/g;
const BRACKETED = /&?[\w.*]*[[{]/y;
/** A value of several lines ends at a ` >`, which in collapsed text has no line of its own. */
const BLOCK_END = /\n >|(?<!\n)\s>(?=$| [\w./-]+=)/g;

function search(pattern: RegExp, text: string, from: number): RegExpExecArray | null {
  pattern.lastIndex = from;
  return pattern.exec(text);
}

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

function readBlock(text: string, at: number): [string, number] {
  const lineOfItsOwn = text[at + 1] === "\n" ? text.indexOf("\n >", at) : -1;
  const close = lineOfItsOwn >= 0 ? lineOfItsOwn : (search(BLOCK_END, text, at)?.index ?? text.length);
  const value = text.slice(at + 2, close).replace(/^(?:\t| {8})/gm, "");
  return [value, close + (text[close] === "\n" && text[close + 1] === " " ? 3 : 2)];
}

function readValue(text: string, at: number): [value: unknown, end: number] {
  if (text[at] === '"') {
    const end = quotedEnd(text, at);
    return end < 0 ? [unescaped(text.slice(at + 1)), text.length] : [unescaped(text.slice(at + 1, end - 1)), end];
  }
  if (text[at] === "<" && /\s/.test(text[at + 1] ?? "")) return readBlock(text, at);
  if (search(BRACKETED, text, at)) {
    const end = search(NEXT_KEY, text, bracketedEnd(text, at))?.index ?? text.length;
    const written = text.slice(at, end);
    return [withinDepth(tryJson(written)) ?? written, end];
  }
  const bare = search(BARE, text, at)?.[0] ?? "";
  const literal = /^(?:-?\d{1,15}(?:\.\d+)?|true|false|null)$/.test(bare) ? tryJson(bare) : undefined;
  return [literal === undefined ? bare : literal, at + bare.length];
}

/** Reads pairs for as long as there are any. A key that repeats keeps its last value. */
export function readPairs(text: string, from: number): { fields: Fields; rest: string } {
  const pairs: [string, unknown][] = [];
  let at = from;
  for (let key = search(KEY, text, at); key; key = search(KEY, text, at)) {
    const [value, end] = readValue(text, at + key[0].length);
    pairs.push([key[1], value]);
    at = end;
  }
  return { fields: Object.fromEntries(pairs), rest: text.slice(at) };
}

/** Nothing for free text, which may well begin with a quoted word. Lines that follow the pairs stay in the message. */
export function readStructured(body: string): { message: string; fields: Fields } | undefined {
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
export function writeStructured(message: string, fields: Fields): string {
  let pairs = "";
  for (const key in fields) {
    const value = fields[key];
    pairs += ` ${key}=${typeof value === "number" ? value : JSON.stringify(valueText(value))}`;
  }
  return pairs ? JSON.stringify(message) + pairs : message;
}
