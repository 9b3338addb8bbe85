// The quick way through text that needs no decoding. Wherever it gives events, the decoder gives the same.
import { needsCleaning } from "./decode/clean.ts";
import { isCollapsed, mayBeCollapsed } from "./decode/collapsed.ts";
import { beginsDocument } from "./decode/document.ts";
import { isBlank, isStray, isTraceLine, singleSpaced } from "./decode/lines.ts";
import { findNotice } from "./decode/notices.ts";
import { readHeading } from "./decode/table.ts";
import { findLayer } from "./decode/wrappers.ts";
import { formatAt, lineEnd } from "./header.ts";
import { MAX_EVENT_BYTES } from "./limits.ts";

export type Split = { starts: Uint32Array; lines: Uint32Array; lineCount: number };

/** Longer than any piece of a trace or a stack that a cut could leave, and well within what the decoder joins. */
const MAX_LEAD_IN_LINES = 500;

/** Whether the text reaches its first header with nothing that the decoder would treat specially. */
function beginsPlainly(text: string): boolean {
  for (let at = 0, count = 0; at < text.length && count < MAX_LEAD_IN_LINES; count++) {
    const line = text.slice(at, lineEnd(text, at));
    if (line.includes("\r") || isCollapsed(line, true)) return false;
    if (formatAt(line, 0)) return true;
    if (isBlank(line) || findNotice(line) || findLayer(line, false)) return false;
    if (beginsDocument(`${line}\n`) || readHeading(`${line}\n`)) return false;
    at += line.length + 1;
  }
  return false;
}

function justContinues(line: string): boolean {
  return !findNotice(line) && !findLayer(line, true) && !isStray(line);
}

function isDoubleSpaced(text: string, start: number, end: number): boolean {
  const event = text.slice(start, end);
  return singleSpaced(event) !== event;
}

/**
 * Finds the events of text that begins with one. Lines are numbered from 1.
 * Gives nothing if the text is not plain, and so has to go through the decoder.
 */
export function splitPlain(text: string): Split | undefined {
  if (!beginsPlainly(text) || needsCleaning(text)) return undefined;
  const starts: number[] = [];
  const lines: number[] = [];
  let line = 0;
  let start = 0;
  let hasBlank = false;
  for (let at = 0, end = 0; at < text.length; at = end + 1) {
    line++;
    end = lineEnd(text, at);
    if (mayBeCollapsed(text, at, end) && isCollapsed(text.slice(at, end), false)) return undefined;
    if (formatAt(text, at) || at === 0) {
      if (hasBlank && isDoubleSpaced(text, start, at)) return undefined;
      hasBlank = false;
      start = at;
      starts.push(at);
      lines.push(line);
    } else if (at === end) hasBlank = true;
    else if (text[at] !== "\t" && !isTraceLine(text, at) && !justContinues(text.slice(at, end))) return undefined;
    if (end - start >= MAX_EVENT_BYTES) return undefined;
  }
  if (hasBlank && isDoubleSpaced(text, start, text.length)) return undefined;
  return { starts: new Uint32Array(starts), lines: new Uint32Array(lines), lineCount: line };
}
