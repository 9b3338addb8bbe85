// An event with its values left out, so that events that differ only in their values read the same.
import { entryOf } from "../util/collections.ts";
import { quotedEnd } from "../util/go.ts";
import { detached } from "../util/latin1.ts";
import { Lasting, type Recent } from "../util/recent.ts";
import { blockTextStart, isBlockAt, keyEnd, valueEnd } from "./pairs.ts";
import type { ParsedEvent } from "./parsed-event.ts";
import { hashOfBody } from "./record.ts";

/** An ellipsis, as bytes read as Latin-1, like the text that templates are made from. */
const GAP = "\xe2\x80\xa6";
/** Enough of a message to tell it from others. */
const MAX_LENGTH = 320;
const MAX_PAIRS = 16;

// What each character does to a word. A table is several times quicker here than a regular expression.
const MAKES_VALUE = 1;
const ENDS_WORD = 2;
const ENDS_VALUE = 4;
const IS_FILLER = 8;
const ROLES = new Uint8Array(256);
for (const [role, characters] of [
  [MAKES_VALUE, "0123456789/"],
  [ENDS_WORD, " \t\n\"'()=[{\\"],
  [ENDS_VALUE, " \t\n\"')\\"],
  [IS_FILLER, " \t,:"],
] as const) {
  for (const character of characters) ROLES[character.charCodeAt(0)] |= role;
}
const [SPACE, TAB, NEWLINE, DOT, QUOTE, BACKSLASH, BRACKET, BRACE] = [...' \t\n."\\[{'].map((each) =>
  each.charCodeAt(0),
);

/** The colon or comma after a value belongs to the sentence. */
function withoutFiller(text: string, end: number): number {
  let last = end;
  while (ROLES[text.charCodeAt(last - 1) & 0xff] & IS_FILLER) last--;
  return last;
}

const within = (found: number, end: number): number => (found < 0 || found > end ? end : found);

/** Inside an error's quotes, a quote has one backslash, and a quote inside that has three. */
function escapedQuoteEnd(text: string, at: number, end: number): number {
  let quote = text.indexOf('\\"', at + 2);
  while (quote > 0 && quote < end && text.charCodeAt(quote - 1) === BACKSLASH) quote = text.indexOf('\\"', quote + 2);
  return quote < 0 ? end : within(quote + 2, end);
}

/** A Go struct runs to the last brace, or to `end` if there are more beyond it. */
function structEnd(text: string, at: number, end: number): number {
  const last = text.lastIndexOf("}", end - 1);
  return last > at && !text.includes("}", end) ? last + 1 : end;
}

/** Where the value that begins at `at` ends. If none begins there, minus the end of the word or the character. */
function valueAt(text: string, at: number, end: number): number {
  const first = text.charCodeAt(at);
  if (first === QUOTE) return within(quotedEnd(text, at), end);
  if (first === BACKSLASH && text.charCodeAt(at + 1) === QUOTE) return escapedQuoteEnd(text, at, end);
  if (first === BRACKET) return within(text.indexOf("]", at) + 1 || end, end);
  let next = at;
  for (let ending = ENDS_WORD; next < end; next++) {
    const code = text.charCodeAt(next);
    const role = ROLES[code & 0xff];
    if (code === BRACE) return structEnd(text, next, end);
    if (role & ending) return ending === ENDS_WORD ? -Math.max(next, at + 1) : withoutFiller(text, next);
    if (role & MAKES_VALUE || (code === DOT && next + 1 < end && text.charCodeAt(next + 1) > DOT)) ending = ENDS_VALUE;
    if (next + 1 === end && ending === ENDS_VALUE) return withoutFiller(text, end);
  }
  return -next;
}

/**
 * The first line, with a gap for quoted text, for brackets, and for any word with a digit, a slash or an inner dot.
 * With `skipsQuotes`, quoted text does not count towards the length: etcd quotes a whole request before it says what
 * became of it.
 */
function masked(text: string, from: number, to: number, skipsQuotes = false): string {
  let end = Math.min(to, from + MAX_LENGTH);
  let template = "";
  let copied = from;
  let hasWordSinceGap = true;
  let at = from;
  while (at < end) {
    const code = text.charCodeAt(at);
    if (code === NEWLINE || (code === BACKSLASH && text[at + 1] === "n")) break;
    if (ROLES[code & 0xff] & IS_FILLER) {
      const isExtraSpace = (code === SPACE || code === TAB) && (at === from || text.charCodeAt(at - 1) <= SPACE);
      if (isExtraSpace) {
        template += text.slice(copied, at);
        copied = at + 1;
      }
      at++;
      continue;
    }
    if (skipsQuotes && code === QUOTE) end = Math.min(to, end + within(quotedEnd(text, at), to) - at);
    const next = valueAt(text, at, end);
    // A word that the limit cuts short would differ with the length of the values before it.
    const isGap = next > 0 || (end < to && -next === end);
    if (isGap && hasWordSinceGap) template += text.slice(copied, at) + GAP;
    hasWordSinceGap = !isGap;
    at = Math.abs(next);
    if (isGap) copied = at;
  }
  while (at > copied && text.charCodeAt(at - 1) <= SPACE) at--;
  return template + text.slice(copied, at);
}

/** The start of a template. It remembers what its last next key made of it, so that it is seldom joined up again. */
class Stem {
  readonly text: string;
  #key = "";
  #longer: Stem | undefined;

  constructor(text: string) {
    this.text = text;
  }

  withKey(key: string): Stem {
    if (!this.#longer || key !== this.#key) {
      this.#key = detached(key);
      this.#longer = new Stem(`${this.text} ${this.#key}${GAP}`);
    }
    return this.#longer;
  }
}

/** Programs have few of these, and each comes again and again. */
const [structuredMessages, traceNames] = [new Lasting<Stem>(), new Lasting<string>()];
const requestsByVerb = new Lasting<Map<number, string>>();

const maskedWhole = (text: string): string => masked(text, 0, text.length);
const maskedMessage = (message: string): Stem =>
  new Stem(message === "Unhandled Error" ? "" : maskedWhole(detached(message)));
const maskedTraceName = (name: string): string => `Trace ${maskedWhole(detached(name).replace("etcd3", "etcd"))}`;

/** The message and the keys. Of the values only an error's is kept, masked, as it is the reason. Nothing for free text. */
function structured(body: string, messageEnd: number): string | undefined {
  const firstValue = keyEnd(body, messageEnd);
  if (!firstValue && messageEnd < body.length && body[messageEnd] !== "\n") return undefined;
  let template = structuredMessages.get(body.slice(1, messageEnd - 1), maskedMessage);
  let at = messageEnd;
  for (let pairs = 0, value = firstValue; value && pairs < MAX_PAIRS; pairs++, value = keyEnd(body, at)) {
    const key = body.slice(at + 1, value);
    at = valueEnd(body, value);
    const isError = key === "err=" || key === "error=";
    const isBlock = isError && isBlockAt(body, value);
    if (isBlock || (isError && body[value] === '"')) {
      const text = masked(body, isBlock ? blockTextStart(body, value) : value + 1, at - (isBlock ? 2 : 1));
      template = new Stem(template.text ? `${template.text}: ${text}` : text);
    } else if (key !== "logger=") template = template.withKey(key);
  }
  return template.text;
}

function requestTemplate(isAudit: boolean, verb: string, code: number): string {
  const template = (): string => detached(`${isAudit ? "Audit" : "HTTP"} ${verb} ${GAP}${code ? ` ${code}` : ""}`);
  return entryOf(
    requestsByVerb.get(verb, () => new Map()),
    2 * code + Number(isAudit),
    template,
  );
}

/** `recent` has the templates of free text, which often repeats itself word for word. */
export function templateOf({ trace, request, verb = "", record }: ParsedEvent, recent?: Recent<string>): string {
  if (trace) return traceNames.get(trace.name, maskedTraceName);
  if (request) return requestTemplate(record.format === "audit", verb, request.code ?? 0);
  const { body, format } = record;
  const messageEnd = body.length > 0 && body.charCodeAt(0) === QUOTE ? quotedEnd(body, 0) : -1;
  const known = messageEnd > 0 && structured(body, messageEnd);
  if (known) return known;
  if (format === "go") return masked(body, 0, body.length, true) || GAP;
  return (recent ? recent.get(body, maskedWhole, hashOfBody(record)) : maskedWhole(body)) || GAP;
}
