// Questions that only an event's text can answer. Each is put to a whole segment, and gives a bit for each event.

import { valuesOfKey } from "../../parse/keys.ts";
import { valueText } from "../../parse/pairs.ts";
import type { ParsedEvent } from "../../parse/parsed-event.ts";
import { fromLatin1, toLatin1 } from "../../util/latin1.ts";
import {
  type Comparison,
  compares,
  foldCase,
  literalPattern,
  readQuantity,
  wildcardTest,
} from "../../util/matching.ts";
import { trimmedEnd } from "../text.ts";
import { eventsIn, type Page } from "./pages.ts";

/** Our own patterns are over the segment's bytes, read as Latin-1. */
export type Probe =
  /** `words` has a pattern for each word of a phrase, which a JSON record may show together but store apart. */
  | { kind: "text"; source: string; words?: string[] }
  /** A user's expression, over each event's decoded text. It may never finish. */
  | { kind: "regex"; source: string; flags: string }
  /** `source` finds the events that may have the pair, and `written` finds the pair itself in free text. */
  | { kind: "pair"; source: string; key: string; comparison: Comparison; value: string; written: string }
  /** `source` finds the events that may have one of these audit ids. */
  | { kind: "audit"; source: string; ids: readonly string[] };

/** A bit for each event, or empty when there are none. */
export type Hits = Uint8Array;

export const probeKey = (probe: Probe): string => JSON.stringify(probe);

type OnHit = (page: Page, index: number) => void;

/** One search of a whole page is many times faster than one for each event. */
function scan(pages: Page[], source: string, found: OnHit): void {
  const pattern = new RegExp(source, "g");
  for (const page of pages) {
    let index = page.from;
    pattern.lastIndex = 0;
    for (
      let match = pattern.exec(page.text);
      match && match.index < page.text.length;
      match = pattern.exec(page.text)
    ) {
      while (page.endOf(index) <= match.index) index++;
      const end = page.endOf(index);
      const isInside = pattern.lastIndex <= end;
      if (isInside) found(page, index);
      pattern.lastIndex = isInside ? end : match.index + 1;
    }
  }
}

const textOf = (page: Page, index: number): string =>
  page.text.slice(page.startOf(index), trimmedEnd(page.text, page.startOf(index), page.endOf(index)));

const unescapedUnits = (text: string): string =>
  text.replace(/\\u([\da-f]{4})/gi, (_, hex: string) => String.fromCharCode(Number.parseInt(hex, 16)));

/** A user's expression sees decoded text, but only an event with more than ASCII or with an escape needs decoding. */
function testEach(pages: Page[], pattern: RegExp, found: OnHit): void {
  const encoded = /[\x80-\xff]|\\u/g;
  for (const page of pages) {
    let nextEncoded = -1;
    for (let index = page.from; index < page.to; index++) {
      if (nextEncoded < page.startOf(index)) {
        encoded.lastIndex = page.startOf(index);
        nextEncoded = encoded.exec(page.text)?.index ?? page.text.length;
      }
      const isEncoded = nextEncoded < page.endOf(index);
      const text = isEncoded ? fromLatin1(textOf(page, index)) : textOf(page, index);
      if (pattern.test(text) || (isEncoded && text.includes("\\u") && pattern.test(unescapedUnits(text))))
        found(page, index);
    }
  }
}

/** Is given an event's own text, and a way to parse it. */
type EventTest = (text: string, parse: () => ParsedEvent) => boolean;

/** A JSON record is shown as its message and pairs, and a request by its verb and `namespace/name`. */
function phraseTest(source: string, words: string[]): EventTest {
  const [phrase, ...patterns] = [source, ...words].map((each) => new RegExp(each));
  return (text, parse) => {
    if (text[0] !== "{" || !patterns.every((word) => word.test(text))) return false;
    const { record, request, verb, target, namespace } = parse();
    const object = [namespace, target.name].filter(Boolean).join("/");
    return phrase.test(record.body) || (request !== undefined && phrase.test(`${verb} ${target.resource} ${object}`));
  };
}

const valueTest = (wanted: string): ((value: string) => boolean) => {
  const isWanted = wildcardTest(foldCase(wanted));
  return (value) => isWanted(foldCase(fromLatin1(value)));
};

/** In free text nothing marks the end of a value, so it is tried in quotes, up to a separator, and up to a space. */
function wildcardPairTest(key: string, isWanted: (value: string) => boolean): (text: string) => boolean {
  const value = String.raw`(?=\\*"([^"\\]{0,2000})|)(?=([^\s&,;")\]]{0,2000}))(?=(\S{0,2000}))`;
  const pairs = new RegExp(String.raw`(?<![\w.-])${literalPattern(key)}=${value}`, "gi");
  return (text) => {
    for (const [, ...values] of text.matchAll(pairs)) if (values.some((each) => each && isWanted(each))) return true;
    return false;
  };
}

function pairTest({ key, comparison, value, written }: Probe & { kind: "pair" }): EventTest {
  const bound = readQuantity(value);
  const isWanted =
    comparison === "=" ? valueTest(value) : (each: string) => compares(readQuantity(each), comparison, bound);
  const pasted = new RegExp(String.raw`(?<![\w.-])(?:${written})(?![\w./-])`);
  const hasWildcardPair = value.includes("*") ? wildcardPairTest(key, isWanted) : undefined;
  const path = toLatin1(key);
  return (text, parse) => {
    if (pasted.test(text)) return true;
    const event = parse();
    const { body } = event.record;
    if (pasted.test(body) || hasWildcardPair?.(body)) return true;
    const values = valuesOfKey(event, path);
    const items = values.flat().map(valueText);
    return items.length > 0 && [...items, items.join(","), ...values.map(valueText)].some(isWanted);
  };
}

/** An id as a trace, a request line, an audit record or an error message gives it. */
const AUDIT_ID = /audit-?(?:id|ID)\\?"?[=:] ?\\?"?([^\s",\\]+)/g;

function auditTest(ids: readonly string[]): EventTest {
  const tests = ids.map(valueTest);
  const isWanted = (id: string): boolean => tests.some((test) => test(id) || test(id.replace(/[\]).:;]$/, "")));
  return (text) => Array.from(text.matchAll(AUDIT_ID)).some(([, id]) => isWanted(id));
}

const hasJson = ({ text }: Page): boolean => text[0] === "{" || text.includes("\n{");

export function runProbe(probe: Probe, pages: Page[], read: (page: Page, index: number) => ParsedEvent): Hits {
  const bits = new Uint8Array((eventsIn(pages) + 7) >>> 3);
  let isFound = false;
  const found: OnHit = (_, index) => {
    bits[index >>> 3] |= 1 << (index & 7);
    isFound = true;
  };
  const confirmed =
    (test: EventTest): OnHit =>
    (page, index) => {
      const isKnown = bits[index >>> 3] & (1 << (index & 7));
      if (!isKnown && test(textOf(page, index), () => read(page, index))) found(page, index);
    };
  if (probe.kind === "regex") testEach(pages, new RegExp(probe.source, probe.flags), found);
  else if (probe.kind === "pair") scan(pages, probe.source, confirmed(pairTest(probe)));
  else if (probe.kind === "audit") scan(pages, probe.source, confirmed(auditTest(probe.ids)));
  else {
    scan(pages, probe.source, found);
    if (probe.words) scan(pages.filter(hasJson), probe.words[0], confirmed(phraseTest(probe.source, probe.words)));
  }
  return isFound ? bits : new Uint8Array(0);
}
