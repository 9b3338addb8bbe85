// Questions that only an event's text can answer. Each is put to a whole segment, and gives a bit for each event.
import { valueText } from "../parse/pairs.ts";
import type { Reading } from "../parse/reading.ts";
import { traceFields } from "../parse/trace-head.ts";
import { eventText, fromLatin1 } from "./text.ts";

export type Probe =
  /** One of our own patterns, over the segment's bytes read as Latin-1. */
  | { kind: "text"; source: string }
  /** A user's expression, over each event's decoded text. It may never finish. */
  | { kind: "regex"; source: string; flags: string }
  /** `source` finds the events that mention the value; those that have it under the key are the hits. */
  | { kind: "pair"; source: string; key: string; value: string };

/** `bits` is empty when there are none. */
export type Hits = { count: number; bits: Uint8Array };

export const probeKey = (probe: Probe): string => JSON.stringify(probe);

export const isHit = ({ bits }: Hits, index: number): number => (bits[index >>> 3] >>> (index & 7)) & 1;

export type Probed = { text: string; starts: Uint32Array; read(index: number): Reading };

const endOf = ({ text, starts }: Probed, index: number): number =>
  index + 1 < starts.length ? starts[index + 1] : text.length;

/** One search of the whole text is many times faster than one for each event. */
function scan(segment: Probed, source: string, found: (index: number) => void): void {
  const pattern = new RegExp(source, "g");
  let index = 0;
  for (let match = pattern.exec(segment.text); match; match = pattern.exec(segment.text)) {
    while (endOf(segment, index) <= match.index) index++;
    const isInside = pattern.lastIndex <= endOf(segment, index);
    if (isInside) found(index);
    pattern.lastIndex = isInside ? endOf(segment, index) : match.index + 1;
    if (pattern.lastIndex >= segment.text.length) return;
  }
}

function pairTest(key: string, value: string): (event: Reading) => boolean {
  const literal = (text: string): string =>
    Buffer.from(text)
      .toString("latin1")
      .replace(/[^\w*]/g, "\\$&");
  const wanted = new RegExp(`^${literal(value).replaceAll("*", ".*")}$`, "is");
  // A pair pasted from a URL or from free text finds itself too.
  const written = new RegExp(`(?<![\\w.-])${literal(`${key}=${value}`).replaceAll("*", "\\S*")}(?![\\w./-])`, "i");
  return (event) => {
    if (written.test(event.record.body)) return true;
    const fields = event.trace ? traceFields(event.trace.fieldText) : event.content.fields;
    return Object.keys(fields).some(
      (name) => name.toLowerCase() === key.toLowerCase() && wanted.test(valueText(fields[name])),
    );
  };
}

export function runProbe(probe: Probe, segment: Probed): Hits {
  const { text, starts } = segment;
  const bits = new Uint8Array((starts.length + 7) >>> 3);
  let count = 0;
  const found = (index: number): void => {
    bits[index >>> 3] |= 1 << (index & 7);
    count++;
  };
  if (probe.kind === "text") scan(segment, probe.source, found);
  else if (probe.kind === "pair") {
    const hasPair = pairTest(probe.key, probe.value);
    scan(segment, probe.source, (index) => hasPair(segment.read(index)) && found(index));
  } else {
    const pattern = new RegExp(probe.source, probe.flags);
    const beyondAscii = /[\x80-\xff]/g;
    let nextBeyond = -1;
    for (let index = 0; index < starts.length; index++) {
      const end = endOf(segment, index);
      if (nextBeyond < starts[index]) {
        beyondAscii.lastIndex = starts[index];
        nextBeyond = beyondAscii.exec(text)?.index ?? text.length;
      }
      const event = eventText(text, starts[index], end);
      if (pattern.test(nextBeyond < end ? fromLatin1(event) : event)) found(index);
    }
  }
  return { count, bits: count ? bits : new Uint8Array(0) };
}

/** Far enough to take in any word that a piece is part of. */
const WORD_REACH = 40;

const isWordCode = (code: number): boolean =>
  (code >= 97 && code <= 122) || (code >= 65 && code <= 90) || code === 45 || code === 95 || code > 127;

/** The distinct words in which the pattern occurs. A word is letters, with any hyphens and underscores. */
export function wordsAround(source: string, text: string): string[] {
  const words = new Set<string>();
  const pattern = new RegExp(source, "g");
  while (pattern.test(text)) {
    const found = pattern.lastIndex;
    let start = found - 1;
    let end = found;
    while (start > found - WORD_REACH && isWordCode(text.charCodeAt(start - 1))) start--;
    while (end < found + WORD_REACH && isWordCode(text.charCodeAt(end))) end++;
    words.add(text.slice(start, end));
    if (end < found + WORD_REACH) pattern.lastIndex = end;
  }
  return Array.from(words, fromLatin1);
}
