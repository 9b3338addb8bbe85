// Finds the events of plain text, which has no wrapper and needs no repair. The decoder gives the same events for it.

import { latin1View } from "../util/latin1.ts";
import { Lasting } from "../util/recent.ts";
import { exportKindOf } from "./exports/starts.ts";
import type { Format } from "./format.ts";
import { formatAt, lineEnd } from "./header.ts";
import { type KlogHeader, klogHeaderAt } from "./klog.ts";
import { LONG_LINE_BYTES, MAX_EVENT_BYTES } from "./limits.ts";
import { isBlank, isDoubleSpaced, isStray, isTraceLine } from "./lines.ts";
import { findNotice } from "./notices.ts";
import { needsCleaning } from "./repair/clean.ts";
import { isCollapsed, mayBeCollapsed } from "./repair/collapsed.ts";
import { hasSecondJsonRecord } from "./repair/joined-json.ts";
import { findLayer, findLayerInRecord } from "./wrappers/find.ts";

/** Where each event of a text starts, and on which line. */
export type Split = {
  starts: number[];
  lines: number[];
  lineCount: number;
  /** Each event's klog header or, if it is JSON, its format. That saves reading it a second time. */
  headers: (KlogHeader | Format | undefined)[];
};

/** Longer than any piece of a trace or a stack that a cut could leave, and well within what the decoder joins. */
const MAX_LEAD_IN_LINES = 500;

/** Whether the text reaches its first header with nothing that the decoder would treat specially. */
export function beginsPlainly(text: string): boolean {
  for (let at = 0, count = 0; at < text.length && count < MAX_LEAD_IN_LINES; count++) {
    const line = text.slice(at, lineEnd(text, at));
    if (line.includes("\r") || isCollapsed(line, true)) return false;
    if (formatAt(line, 0)) return true;
    if (isBlank(line) || findNotice(line) || findLayer(line, false)) return false;
    if (exportKindOf(`${line}\n`)) return false;
    at += line.length + 1;
  }
  return false;
}

const isOneRecord = (line: string, format: Format): boolean =>
  !findLayerInRecord(line, format) && !hasSecondJsonRecord(line);

const justContinues = (line: string): boolean =>
  !findNotice(line) && !findLayer(line, false) && !isStray(line) && !hasSecondJsonRecord(line);

/** A cache, as a goroutine dump repeats its lines many times. */
const continuations = new Lasting<boolean>();

function continuesPlainly(text: string, at: number, end: number): boolean {
  if (text[at] === "\t" || (text[at] === "T" && isTraceLine(text, at))) return true;
  return continuations.get(text.slice(at, end), justContinues);
}

const SHORT_EVENT = 128;
const BRACE = "{".charCodeAt(0);

function findEvents(text: string, bytes: DataView): Split | undefined {
  // Growing them an event at a time would take a fifth as long as finding the events.
  const room = Math.ceil(text.length / SHORT_EVENT);
  const starts = new Array<number>(room);
  const lines = new Array<number>(room);
  const headers: Split["headers"] = new Array(room);
  let count = 0;
  let line = 0;
  let start = 0;
  let hasBlank = false;
  for (let at = 0, end = 0; at < text.length; at = end + 1) {
    line++;
    end = lineEnd(text, at);
    if (end - at > LONG_LINE_BYTES) return undefined;
    if (mayBeCollapsed(text, at, end) && isCollapsed(text.slice(at, end), false)) return undefined;
    const header = klogHeaderAt(text, bytes, at);
    const format = header ? undefined : formatAt(text, at);
    if (format && !isOneRecord(text.slice(at, end), format)) return undefined;
    if (header || format || at === 0) {
      if (hasBlank && isDoubleSpaced(text.slice(start, at))) return undefined;
      hasBlank = false;
      start = at;
      starts[count] = at;
      lines[count] = line;
      headers[count++] = header ?? (text.charCodeAt(at) === BRACE ? format : undefined);
    } else if (at === end) hasBlank = true;
    else if (!continuesPlainly(text, at, end)) return undefined;
    if (end - start >= MAX_EVENT_BYTES) return undefined;
  }
  if (hasBlank && isDoubleSpaced(text.slice(start))) return undefined;
  starts.length = lines.length = headers.length = count;
  return { starts, lines, headers, lineCount: line };
}

/**
 * Finds the events of text that begins with one. Lines are numbered from 1.
 * Gives nothing if the text is not plain, and so has to go through the decoder.
 */
export function splitPlain(text: string, bytes = latin1View(text)): Split | undefined {
  return beginsPlainly(text) && !needsCleaning(text) ? findEvents(text, bytes) : undefined;
}
