// Cutting a plain file into segments with no pass over it first: each job finds its own two ends.
import { formatAt } from "../../decode/header.ts";
import { type FileText, readText } from "../text.ts";

/** The events that begin between two offsets of a file. */
export type ByteRange = { file: FileText; from: number; to: number };

const FIRST_LOOK = 4 * 1024;
/** A file that goes this far without a header is left to the decoder. */
const FURTHEST_LOOK = 1024 * 1024;

function nextEventStart(file: FileText, from: number): number | undefined {
  if (from === 0 || from >= file.length) return Math.min(from, file.length);
  for (let look = FIRST_LOOK; look <= FURTHEST_LOOK; look *= 16) {
    const to = Math.min(from + look, file.length);
    const text = readText(file, from - 1, to).toString("latin1");
    const wholeLines = to === file.length ? text.length : text.lastIndexOf("\n");
    for (let at = text.indexOf("\n") + 1; at > 0 && at < wholeLines; at = text.indexOf("\n", at) + 1) {
      if (formatAt(text, at)) return from - 1 + at;
    }
    if (to === file.length) return to;
  }
  return undefined;
}

export function textOfRange({ file, from, to }: ByteRange): FileText | undefined {
  const start = nextEventStart(file, from);
  const end = start === undefined ? undefined : nextEventStart(file, to);
  return start === undefined || end === undefined
    ? undefined
    : { ...file, offset: file.offset + start, length: end - start };
}
