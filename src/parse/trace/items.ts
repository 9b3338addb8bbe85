// The steps and spans of a trace, placed where they really ran. Indentation is ignored, as collapsed text has none.

import { MAX_TRACE_DEPTH } from "../../decode/limits.ts";
import { quotedEnd, readDuration, unescaped } from "../../util/go.ts";
import { endOfMatch, lastCodeAt } from "../../util/matching.ts";
import { DAY, MINUTE, SECOND, type TimeRange, timeOfDay } from "../../util/time.ts";
import type { TraceHead } from "./head.ts";

/** Items are listed in the order printed, each after its parent. Times count from the start of the trace. */
export type PlacedItem = {
  kind: "span" | "step";
  name: string;
  fieldText: string;
  depth: number;
  start: number;
  end: number;
  estimated: boolean;
};

const TIMING = /-?\d{1,12}ms \(\d\d:\d\d:\d\d\.\d{3}\)/y;
const OLD_STEP = /^\[([^\] ]+)\] \[([^\] ]+)\] (.*?)(?: ([A-Za-z][\w-]*:.*))?$/s;
/** Clocks and durations are each rounded down to a millisecond. */
const ROUNDING_MS = 2;

function oldStep(line: string): PlacedItem | undefined {
  const [, since = "", took = "", name, fieldText = ""] = OLD_STEP.exec(line) ?? [];
  const end = readDuration(since);
  const start = end - readDuration(took);
  return Number.isNaN(start) ? undefined : { kind: "step", name, fieldText, depth: 0, start, end, estimated: false };
}

/** From 1.19 to 1.21 every step's clock has 00 for its seconds: take the first second at which it can have ended. */
function withLostSeconds(offset: number, earliest: number, head: TraceHead): number {
  const fits = offset >= earliest - ROUNDING_MS && offset <= head.durationMs + ROUNDING_MS;
  const seconds = Math.ceil((earliest - ROUNDING_MS - offset) / SECOND) * SECOND;
  return fits || seconds <= 0 || seconds >= MINUTE ? offset : offset + seconds;
}

/** A trace can cross midnight. */
const sameDay = (offset: number, head: TraceHead): number =>
  offset + DAY * Math.round((head.durationMs / 2 - offset) / DAY);

const [SPACE, CLOSING, OPENING] = [..." ]["].map((character) => character.charCodeAt(0));
/** Up to the quote that opens the name of a span or a step. */
const ITEM_START = /\s*(?:\[|---)(?=")/y;

/** The milliseconds of a timing, whose digits end at `end`. A negative one counts as none. */
function printedMs(body: string, timingAt: number, end: number): number {
  let ms = 0;
  for (let at = timingAt; at < end; at++) ms = ms * 10 + body.charCodeAt(at) - 48;
  return Math.max(0, ms);
}

function readItems(body: string, head: TraceHead): PlacedItem[] {
  const items: PlacedItem[] = [];
  const { label, startClock } = head;
  let depth = 0;
  let lastStepEnd = 0;
  for (let at = body.indexOf(label, head.end), next = 0; at >= 0; at = next) {
    const from = at + label.length;
    next = body.indexOf(label, from);
    let end = next < 0 ? body.length : next;
    while (end > from && body.charCodeAt(end - 1) <= SPACE) end--;
    const quote = endOfMatch(ITEM_START, body, from);
    if (!quote) {
      const step = body.endsWith("] END", end) ? undefined : oldStep(body.slice(from, end).trim());
      if (step) items.push(step);
      continue;
    }
    const isSpan = body.charCodeAt(quote - 1) === OPENING;
    const nameEnd = quotedEnd(body, quote);
    let closed = 0;
    while (body.charCodeAt(end - 1 - closed) === CLOSING) closed++;
    const clockAt = end - closed - "10:15:01.250)".length;
    const timingAt = lastCodeAt(body, clockAt - "ms (".length - 1, quote - 1, SPACE) + 1;
    // Anything after the clock but closing brackets would put the clock elsewhere.
    if (nameEnd < 0 || timingAt < nameEnd || endOfMatch(TIMING, body, timingAt) !== end - closed) continue;
    const printed = printedMs(body, timingAt, clockAt - "ms (".length);
    const clock = timeOfDay(body, clockAt);
    let offset = sameDay(clock - startClock, head);
    if (!isSpan && clock % MINUTE < SECOND)
      offset = withLostSeconds(offset, depth ? printed : lastStepEnd + printed, head);
    if (!isSpan && !depth) lastStepEnd = offset;
    items.push({
      kind: isSpan ? "span" : "step",
      name: unescaped(body.slice(quote + 1, nameEnd - 1)),
      fieldText: body.slice(nameEnd + 1, Math.max(nameEnd + 1, timingAt - 1)),
      depth: Math.min(depth, MAX_TRACE_DEPTH),
      start: Math.max(0, isSpan ? offset : offset - printed),
      end: Math.max(0, isSpan ? offset + printed : offset),
      estimated: isSpan,
    });
    depth = Math.max(0, depth + Number(isSpan) - closed);
  }
  return items;
}

/** Webhooks run inside an update's storage span, and validating ones beside each other, though printed after. */
const runsAlongside = (span: PlacedItem, next: PlacedItem): boolean =>
  next.name.endsWith(" webhook") && (span.name.startsWith("GuaranteedUpdate") || span.name.startsWith("Call valid"));

const FINAL_STEP = /^Txn call|^Request completed/;

/** A span's printed length runs on to the end of the whole request. Its real end is worked out here, inside out. */
function trimSpans(items: PlacedItem[]): void {
  for (let index = items.length - 1; index >= 0; index--) {
    const span = items[index];
    if (span.kind === "step") continue;
    let after = index + 1;
    while (after < items.length && items[after].depth > span.depth) after++;
    const last = items[after - 1];
    const next = items[after];
    if (last !== span) {
      span.end = span.start;
      for (let inner = index + 1; inner < after; inner++) span.end = Math.max(span.end, items[inner].end);
      span.estimated = !FINAL_STEP.test(last.name);
    } else if (next && next.start > span.start + ROUNDING_MS && !runsAlongside(span, next)) {
      span.end = Math.min(span.end, next.start);
    }
  }
}

export function placeItems(body: string, head: TraceHead): PlacedItem[] {
  const items = readItems(body, head);
  trimSpans(items);
  return items;
}

/** How much time some of these ranges cover between them. They overlap, so their lengths must never be added. */
export function coveredMs<Range extends TimeRange>(
  sorted: readonly Range[],
  counts: (range: Range) => boolean,
): number {
  let covered = 0;
  let reached = 0;
  for (const range of sorted) {
    if (!counts(range)) continue;
    covered += Math.max(0, range.end - Math.max(range.start, reached));
    reached = Math.max(reached, range.end);
  }
  return covered;
}
