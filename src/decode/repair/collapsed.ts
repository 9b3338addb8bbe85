// Text in which every run of white space became one space, so that a whole log is one line.

import { quotedEnd } from "../../util/go.ts";
import { matchesAt } from "../../util/matching.ts";
import { GO_STAMP, KLOG_COLUMNS, KLOG_HEADER, KLOG_STAMP } from "../header.ts";

const RECORD_STARTS = [
  KLOG_HEADER.source,
  /Trace\[\d+\]: /.source,
  /\{"(?:level":"[a-z]+","ts"|ts":\d|kind":"Event","apiVersion":"audit)/.source,
  `${GO_STAMP} `,
  /http2: server: /.source,
  /time="[^" ]{1,60}" level=/.source,
  /Flag --[\w-]{1,80} has been deprecated|Log file created at: /.source,
];
const BOUNDARY = new RegExp(` (?:${RECORD_STARTS.join("|")})`, "g");
const SQUEEZED_HEADER = new RegExp(String.raw`${KLOG_STAMP} \d{1,6} `);
const SQUEEZED_START = new RegExp(SQUEEZED_HEADER.source, "y");
const HEADER = new RegExp(`${KLOG_HEADER.source}|${GO_STAMP}`, "y");
/** The date that follows this is no record of Go's log. */
const PREAMBLE = "Log file created at: ";
const TRACE_ID = / Trace\[\d+\]: /y;

const LONG_LINE = 4096;
/** A message may quote a header or two. This many make a log. */
export const CONVINCING_RECORDS = 3;

/** `to`, or the end of the quoted string in which it lies. `from` is outside quotes. */
function pastQuotes(text: string, from: number, to: number): number {
  const before = text.slice(0, to);
  let at = from;
  for (let quote = before.indexOf('"', at); quote >= 0; quote = before.indexOf('"', at)) {
    at = quotedEnd(text, quote);
    if (at < 0) return text.length;
  }
  return Math.max(at, to);
}

/** Calls `visit` with the end of each line but the last, until it returns true. */
function eachLineEnd(text: string, visit: (end: number) => boolean | undefined): void {
  let message = -1;
  let traceId: string | undefined;
  // JSON and logrus quote all their text. In such a record, this is how far it is known to be outside quotes.
  let unquoted = -1;
  const beginRecord = (at: number): void => {
    message = matchesAt(HEADER, text, at) ? HEADER.lastIndex : -1;
    unquoted = text[at] === "{" || text.startsWith('time="', at) ? at : -1;
    traceId = message >= 0 && matchesAt(TRACE_ID, text, message) ? text.slice(message, TRACE_ID.lastIndex) : undefined;
  };
  beginRecord(0);
  for (let from = 0; ; ) {
    BOUNDARY.lastIndex = from;
    const space = BOUNDARY.exec(text)?.index;
    if (space === undefined) return;
    if (unquoted >= 0) unquoted = pastQuotes(text, unquoted, space);
    from = Math.max(space + 1, unquoted);
    if (unquoted > space) continue;
    if (space === message || text.endsWith(PREAMBLE, from)) continue;
    if (text[from] !== "T") beginRecord(from);
    // Before any header, the text may have been cut in the middle of a trace.
    else if (message >= 0 && !(traceId && text.startsWith(traceId, space))) continue;
    if (visit(space)) return;
  }
}

/** A test cheap enough for every line: false for nearly all intact ones. */
export function mayBeCollapsed(text: string, at: number, end: number): boolean {
  return end - at > LONG_LINE || (text.charCodeAt(at + KLOG_COLUMNS.pid) !== 32 && matchesAt(SQUEEZED_START, text, at));
}

const hasSingleSpaces = (line: string): boolean => !line.includes("  ") && !line.includes("\t");

/** Whether a header has lost the padding of its process id, and the rest of the line any other. */
export const looksSqueezed = (line: string): boolean => hasSingleSpaces(line) && SQUEEZED_HEADER.test(line);

const secondOf = (text: string, header: number): string => text.slice(header + 1, header + KLOG_COLUMNS.point);

/** Whether the record at `at` is more likely the log's own than a quotation. Messages quote dates, and what is past. */
function showsCollapse(line: string, at: number): boolean {
  if (!matchesAt(KLOG_HEADER, line, at)) return !/\d/.test(line[at]);
  return !matchesAt(KLOG_HEADER, line, 0) || secondOf(line, at) >= secondOf(line, 0);
}

/** Less is asked of a line that no record came before, as a collapsed log usually has no other. */
export function isCollapsed(line: string, isFirst: boolean): boolean {
  if (!isFirst && !mayBeCollapsed(line, 0, line.length)) return false;
  let records = 0;
  eachLineEnd(line, (end) => showsCollapse(line, end + 1) && ++records >= CONVINCING_RECORDS);
  if (records === 0) return false;
  return records >= CONVINCING_RECORDS ? isFirst || hasSingleSpaces(line) : isFirst && looksSqueezed(line);
}

/** The lines that collapsed text had, as far as they can be told: one for each record and each line of a trace. */
export function uncollapse(text: string): string[] {
  const lines: string[] = [];
  let start = 0;
  eachLineEnd(text, (end) => {
    if (end > start) lines.push(text.slice(start, end));
    start = end + 1;
    return false;
  });
  lines.push(text.slice(start));
  return lines;
}
