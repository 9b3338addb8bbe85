// Questions that only an event's text can answer. Each is put to a whole segment, and gives a bit for each event.

import { valueText } from "../../parse/pairs.ts";
import type { ParsedEvent } from "../../parse/parsed-event.ts";
import { traceFields } from "../../parse/trace/head.ts";
import { fromLatin1, toLatin1 } from "../../util/latin1.ts";
import { literalPattern, wildcardTest } from "../../util/matching.ts";
import { trimmedEnd } from "../text.ts";
import { eventsIn, type Page } from "./pages.ts";

export type Probe =
  /** One of our own patterns, over the segment's bytes read as Latin-1. */
  | { kind: "text"; source: string }
  /** A user's expression, over each event's decoded text. It may never finish. */
  | { kind: "regex"; source: string; flags: string }
  /** `source` finds the events that mention the value; those that have it under the key are the hits. */
  | { kind: "pair"; source: string; key: string; value: string };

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

/** A user's expression sees decoded text, but only an event with more than ASCII in it needs decoding. */
function testEach(pages: Page[], pattern: RegExp, found: OnHit): void {
  const beyondAscii = /[\x80-\xff]/g;
  for (const page of pages) {
    let nextBeyond = -1;
    for (let index = page.from; index < page.to; index++) {
      const start = page.startOf(index);
      const end = trimmedEnd(page.text, start, page.endOf(index));
      if (nextBeyond < start) {
        beyondAscii.lastIndex = start;
        nextBeyond = beyondAscii.exec(page.text)?.index ?? page.text.length;
      }
      const event = page.text.slice(start, end);
      if (pattern.test(nextBeyond < end ? fromLatin1(event) : event)) found(page, index);
    }
  }
}

function pairTest(key: string, value: string): (event: ParsedEvent) => boolean {
  const isWanted = wildcardTest(toLatin1(value).toLowerCase());
  // A pair pasted from a URL or from free text finds itself too. A piece between two stars is matched where it first
  // occurs and never again, as trying every place for each would not finish.
  const [first, ...pieces] = toLatin1(`${key}=${value}`).split("*").map(literalPattern);
  const rest = pieces.map((piece, at) => (at + 1 < pieces.length ? `(?=(\\S*?${piece}))\\${at + 1}` : `\\S*${piece}`));
  const written = new RegExp(`(?<![\\w.-])${first}${rest.join("")}(?![\\w./-])`, "i");
  return (event) => {
    if (written.test(event.record.body)) return true;
    const fields = event.trace ? traceFields(event.trace.fieldText) : event.content.fields;
    return Object.keys(fields).some(
      (name) => name.toLowerCase() === key.toLowerCase() && isWanted(valueText(fields[name]).toLowerCase()),
    );
  };
}

export function runProbe(probe: Probe, pages: Page[], read: (page: Page, index: number) => ParsedEvent): Hits {
  const bits = new Uint8Array((eventsIn(pages) + 7) >>> 3);
  let isFound = false;
  const found: OnHit = (_, index) => {
    bits[index >>> 3] |= 1 << (index & 7);
    isFound = true;
  };
  if (probe.kind === "text") scan(pages, probe.source, found);
  else if (probe.kind === "regex") testEach(pages, new RegExp(probe.source, probe.flags), found);
  else {
    const hasPair = pairTest(probe.key, probe.value);
    scan(pages, probe.source, (page, index) => hasPair(read(page, index)) && found(page, index));
  }
  return isFound ? bits : new Uint8Array(0);
}
