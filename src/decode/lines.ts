// Tests of an event's lines: whether one is blank, belongs to a trace, or shows that more will follow.

import { readDuration } from "../util/go.ts";
import { matchesAt } from "../util/matching.ts";
import { KLOG_START, lineEnd } from "./header.ts";

const SPACE = " ".charCodeAt(0);
const TRACE_LINE = /Trace\[\d+\]: /y;
const CUT_HEADER = new RegExp(String.raw`${KLOG_START}(?: [\d:.]{0,15}(?: {1,7}\d{0,7}(?: [^ \]]{0,200})?)?)?$`, "y");
const PROMPT_OR_FENCE = /\[?[\w.-]{1,40}@[\w.-]{1,64}[: ][^$#]{0,200}[$#](?: |$)|(?:[$%]|```\w{0,12}) ?$/y;

export const isTraceLine = (text: string, at = 0): boolean => matchesAt(TRACE_LINE, text, at);

export const isBlank = (line: string): boolean => !/[^ \t]/.test(line);

/** Whether the line at `at` could be a message of its own: it is not empty, indented or part of a trace. */
export const mayStandAlone = (text: string, at: number): boolean =>
  text.charCodeAt(at) > SPACE && !isTraceLine(text, at);

/** An event past this length is taken to have finished any quotation. */
const MAX_QUOTING_BYTES = 16 * 1024;

/** Whether the event's first line ends as `the server said:` does. */
export const announcesQuotation = (event: string): boolean =>
  event.length < MAX_QUOTING_BYTES && /^[^\n]*[a-z]: ?\n/.test(event);

/** A line without a header that is plainly no part of the record above it. */
export const isStray = (line: string): boolean => matchesAt(CUT_HEADER, line, 0) || matchesAt(PROMPT_OR_FENCE, line, 0);

/** Whether every second line of the event is blank. */
export function isDoubleSpaced(event: string): boolean {
  if (event[event.indexOf("\n") + 1] !== "\n") return false;
  return event.split("\n").every((line, index) => index % 2 === 0 || line === "");
}

export const singleSpaced = (event: string): string => event.replaceAll("\n\n", "\n");

const TRACE_TOTAL = /\(total time: ([^ )]{1,30})\): ?$/;
const OLD_STEP = /^Trace\[\d+\]: \[(\d[^ \]]{0,30})\] \[/;
/** Before 1.19, END is printed only if the time after the last step is above a share of the threshold: this at most. */
const OLD_UNREPORTED_MS = 250;

function isTraceUnfinished(firstLine: string, lastLine: string): boolean {
  const total = TRACE_TOTAL.exec(firstLine)?.[1];
  if (total === undefined && !isTraceLine(firstLine)) return false;
  if (lastLine.trimEnd().endsWith("] END")) return false;
  const reached = OLD_STEP.exec(lastLine)?.[1];
  if (reached === undefined) return true;
  return total !== undefined && readDuration(total) - readDuration(reached) > OLD_UNREPORTED_MS;
}

/** Whether more lines are sure to follow: no line marks the end of an event as such. */
export function isUnfinished(event: string): boolean {
  if (event.lastIndexOf("=<\n") > event.lastIndexOf("\n >")) return true;
  const lastLine = event.slice(event.lastIndexOf("\n", event.length - 2) + 1);
  return isTraceUnfinished(event.slice(0, lineEnd(event, 0)), lastLine);
}
