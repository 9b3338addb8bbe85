// Scales up a real klog recording by repeating it, each copy later than the one before.

import { tz } from "@date-fns/tz";
import { addMinutes, differenceInMinutes, format, parse } from "date-fns";
import type { Severity } from "../../src/decode/format.ts";
import type { Message } from "./entry.ts";
import { countLines, type Truth, tally } from "./truth.ts";

const IN_UTC = { in: tz("UTC") };
/** A header has no year, so it is read in one that has every date. */
const LEAP_YEAR = new Date("2024-01-01T00:00:00Z");

/** Copies move by whole minutes, so only the part of a time down to its minute is rewritten. */
const HEADER = { pattern: /(?<=^[IWEF])\d{4} \d\d:\d\d/gm, layout: "MMdd HH:mm" };
const STAMPS = [
  HEADER,
  { pattern: /\d\d-[A-Z][a-z]{2}-\d{4} \d\d:\d\d/g, layout: "dd-MMM-yyyy HH:mm" },
  { pattern: /\d{4}-\d\d-\d\d \d\d:\d\d/g, layout: "yyyy-MM-dd HH:mm" },
  { pattern: /\d{4}-\d\d-\d\dT\d\d:\d\d/g, layout: "yyyy-MM-dd'T'HH:mm" },
  { pattern: /(?<=ms \()\d\d:\d\d/g, layout: "HH:mm" },
];
const RECORD_START = /\n(?=[IWEF]\d{4} |\{"level":")/;

const read = (stamp: string, layout: string): Date => parse(stamp, layout, LEAP_YEAR, IN_UTC);

function shifted(text: string, minutes: number): string {
  return STAMPS.reduce((partly, { pattern, layout }) => {
    const moved: Record<string, string> = {};
    return partly.replace(pattern, (stamp) => {
      moved[stamp] ??= format(addMinutes(read(stamp, layout), minutes), layout, IN_UTC);
      return moved[stamp];
    });
  }, text);
}

/** All that can be said of a real record without parsing it. */
function messageOf(record: string): Message {
  let severity: Severity = "info";
  if (/^(W|\{"level":"warn")/.test(record)) severity = "warning";
  if (/^(E|\{"level":"error")/.test(record)) severity = "error";
  return { severity, source: "", text: record, isTrace: /^\S+ \S+ +\d+ trace\.go:\d+\] Trace\[/.test(record) };
}

/** Adds the copies' severities, traces and words to `truth`. Their namespaces and durations stay unknown. */
export function* repeated(recording: string, length: number, truth: Truth): Generator<string> {
  const headers = recording.match(HEADER.pattern);
  if (!headers) throw new Error("--from needs a plain klog file, whose lines start like I0302 09:00:00.");
  const [first, last] = [headers[0], headers[headers.length - 1]].map((stamp) => read(stamp, HEADER.layout));
  const minutesPerCopy = differenceInMinutes(last, first) + 1;
  const whole = `${recording.trimEnd()}\n`;
  const records = recording.trimEnd().split(RECORD_START);
  for (let copy = 0; copy * whole.length < length; copy++) {
    for (const record of records) tally(truth, { at: 0, message: messageOf(record) }, record);
    truth.lines += countLines(whole);
    yield shifted(whole, copy * minutesPerCopy);
  }
}
