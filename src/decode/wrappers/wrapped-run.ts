// A run is many lines of one source, whose wrappers differ only in their time. After its first line has been through
// the decoder, the others are unwrapped in bulk.
import { viewOf } from "../../util/latin1.ts";
import { endOfMatch, lastCodeAt, literalPattern } from "../../util/matching.ts";
import type { Stamp } from "../../util/time.ts";
import { formatAt, KLOG_START } from "../header.ts";
import { parseJson } from "../json.ts";
import { mayStandAlone } from "../lines.ts";
import { type Split, splitPlain } from "../split.ts";
import { findLayer } from "./find.ts";
import { hasOctalEscapes, withTabs } from "./syslog.ts";
import { isLaterWrite, readWrapperTime } from "./times.ts";

/** Whole events, without their wrappers. */
export type WrappedRun = {
  length: number;
  split: Split;
  /** Where it ended in the input: at a header, since the last event may go on. */
  end: number;
  /** The wrapper's time on a line, counted from 1. */
  stampOf: ((line: number) => Stamp | undefined) | undefined;
};

/** A run's first line, and what the decoder made of it. */
export type FirstLine = { line: string; text: string; time: string | undefined };

/**
 * Gives the bytes of a text. It is no function in a field: V8 puts those in its old generation, from where they keep all
 * of a job's text alive.
 */
type Stage = { stage(text: string): Buffer };

/** Lines without their wrappers, and for each where it and its time lie in the input. */
type Unwrapped = { text: string; starts: number[]; timeStarts: number[]; timeEnds: number[] };

/** Headers, trace lines and stacks begin with these, and nothing that could make a prefix mean something else does. */
const USUAL_START = String.raw`${KLOG_START} \d|Trace\[|\t|\{"`;
const DOCKER_START = '{"log":"';
const DOCKER_MIDDLE = /\\n","stream":"\w+","time":"(?=[^"]*"\}$)/;
const QUOTE = '"'.charCodeAt(0);

const anyTimeLike = (time: string): string =>
  literalPattern(time).replace(/(?<=\.)\d+|\d/g, (digits) => (digits.length > 1 ? "\\d{1,9}" : "\\d"));

/** What a line holds, if that is just the text after its prefix, with any tabs that journalctl made spaces of. */
function heldText(line: string, text: string): string | undefined {
  const layer = findLayer(line, true);
  return layer && !layer.loss && (layer.text === text || layer.text === withTabs(text)) ? layer.text : undefined;
}

function withoutPrefixes(input: string, from: number, prefix: string, time: string): Unwrapped | undefined {
  const before = prefix.indexOf(time);
  if (before < 0) return undefined;
  const after = prefix.slice(before + time.length);
  const source = literalPattern(prefix.slice(0, before)) + anyTimeLike(time) + literalPattern(after);
  const [anyLine, usualLine] = [new RegExp(source, "y"), new RegExp(`${source}(?=${USUAL_START})`, "y")];
  const lines: Unwrapped = { text: "", starts: [], timeStarts: [], timeEnds: [] };
  for (let at = from; at < input.length; ) {
    const usual = endOfMatch(usualLine, input, at);
    const start = usual || endOfMatch(anyLine, input, at);
    const end = input.indexOf("\n", start);
    if (usual) lines.text += input.slice(start, end + 1);
    else {
      const held = start ? heldText(input.slice(at, end), input.slice(start, end)) : undefined;
      if (held === undefined) break;
      lines.text += `${held}\n`;
    }
    lines.starts.push(at);
    lines.timeStarts.push(at + before);
    lines.timeEnds.push(start - after.length);
    at = end + 1;
  }
  return hasOctalEscapes(lines.text) ? undefined : lines;
}

function countLines(text: string): number {
  let count = 0;
  for (let at = text.indexOf("\n"); at >= 0; at = text.indexOf("\n", at + 1)) count++;
  return count;
}

/** The strings of many records are joined, and parsed as one. `middle` leads from a string's newline to the time. */
function withoutDocker(input: string, from: number, middle: string): Unwrapped | undefined {
  const lines: Unwrapped = { text: "", starts: [], timeStarts: [], timeEnds: [] };
  // From the last character of a record's text to the opening of the next record.
  const closing = new RegExp(
    String.raw`[^\\]${literalPattern(middle)}[\dTZ:.+-]+"\}\n(?:${literalPattern(DOCKER_START)})?`,
    "y",
  );
  let escaped = "";
  for (let at = from, isOpened = true; isOpened; ) {
    const end = input.indexOf("\n", at);
    const timeStart = lastCodeAt(input, end - '"}'.length - 1, at - 1, QUOTE) + 1;
    const newline = timeStart - middle.length;
    const closed = newline < at + DOCKER_START.length ? 0 : endOfMatch(closing, input, newline - 1);
    if (!closed) break;
    isOpened = closed > end + 1;
    escaped += input.slice(at + DOCKER_START.length, newline + "\\n".length);
    lines.starts.push(at);
    lines.timeStarts.push(timeStart);
    lines.timeEnds.push(end - '"}'.length);
    at = end + 1;
  }
  const text = parseJson(`"${escaped}"`);
  return typeof text === "string" && countLines(text) === lines.starts.length ? { ...lines, text } : undefined;
}

function unwrapLike(input: string, from: number, { line, text, time = "" }: FirstLine): Unwrapped | undefined {
  // Backticks have a closing half, which only the decoder takes off.
  if (line.endsWith(text) && line[0] !== "`") return withoutPrefixes(input, from, line.slice(0, -text.length), time);
  const middle = line.startsWith(DOCKER_START) ? DOCKER_MIDDLE.exec(line)?.[0] : undefined;
  return middle === undefined ? undefined : withoutDocker(input, from, middle);
}

function bareRun(input: string, from: number, writer: Stage): WrappedRun | undefined {
  let end = input.length;
  do end = input.lastIndexOf("\n", end - 2) + 1;
  while (end > from && !formatAt(input, end));
  const text = input.slice(from, end);
  if (!formatAt(text, 0)) return undefined;
  const split = splitPlain(text, viewOf(writer.stage(text)));
  return split && { length: text.length, split, end, stampOf: undefined };
}

/** Whether a line that the split joins to the one before is, by its time, an event of its own. */
function hasLaterWrite(input: string, { text, timeStarts, timeEnds }: Unwrapped, split: Split): boolean {
  const timeOn = (line: number): string => input.slice(timeStarts[line - 1], timeEnds[line - 1]);
  return split.lines.some((first, index) => {
    const next = split.lines[index + 1] ?? split.lineCount + 1;
    for (let line = first + 1, at = split.starts[index]; line < next; line++) {
      at = text.indexOf("\n", at) + 1;
      if (mayStandAlone(text, at) && isLaterWrite(timeOn(line - 1), timeOn(line))) return true;
    }
    return false;
  });
}

/** Reads on from a header in whole lines, for as long as they are plain but for a wrapper like the first line's. */
export function readRun(input: string, from: number, first: FirstLine, writer: Stage): WrappedRun | undefined {
  if (first.line === first.text) return bareRun(input, from, writer);
  const lines = unwrapLike(input, from, first);
  const run = lines && bareRun(lines.text, 0, writer);
  if (!run) return undefined;
  if (hasLaterWrite(input, lines, run.split)) return undefined;
  const { starts, timeStarts, timeEnds } = lines;
  const stampOf = (line: number): Stamp | undefined => readWrapperTime(input, timeStarts[line - 1], timeEnds[line - 1]);
  const { length, split } = run;
  return { length, split, end: starts[split.lineCount], stampOf: first.time === undefined ? undefined : stampOf };
}
