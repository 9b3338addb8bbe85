// Tells lines that a terminal, `fold` or PowerShell broke at its width. Text here is UTF-8 read as Latin-1.
import { formatAt, lineEnd } from "../header.ts";
import { isTraceLine } from "../lines.ts";
import { findLayer } from "../wrappers/find.ts";

/** `isTrimmed` says that spaces at a break were dropped. Breaks between words cannot be told from real line ends. */
export type Wrapping = { width: number; isTrimmed: boolean; isBetweenWords: boolean };

export const SAMPLE_BYTES = 256 * 1024;
export const WIDTHS = { least: 60, most: 400 };
/** A break between words leaves a line up to about this much short of the width. */
const LONGEST_WORD = 20;
/** A message of several lines goes on in the same way each time, where broken lines go on anyhow. */
const CONVINCING_STARTS = 5;

/** Of the lines that fill the width, nearly all go on if they were broken there, and fewer if they were cut off. */
const CONVINCING_SHARE = 0.8;

export const widthOf = (line: string): number => line.replace(/[\x80-\xbf]/g, "").length;

/** A terminal counts characters, and `fold` bytes. */
export const shortOf = (width: number, line: string, lineWidth = widthOf(line)): number =>
  line.length === width ? 0 : width - lineWidth;

/** Lines that a message has of its own: an indented value, a health check's result, and a stack's heading. */
const OWN_LINE = /^(?:\t|\[[+-]\]\w|goroutine \d+ \[)/;

export const mayBeRemainder = (line: string): boolean =>
  widthOf(line) > 0 && !OWN_LINE.test(line) && !formatAt(line, 0) && !isTraceLine(line) && !findLayer(line, true);

export const withoutCr = (line: string): string => (line.endsWith("\r") ? line.slice(0, -1) : line);

/** Nearly every log has one early on, which spares it the rest. */
function hasWiderLine(text: string): boolean {
  for (let at = 0, end = 0; at < text.length; at = end + 1) {
    end = lineEnd(text, at);
    if (end - at - Number(text[end - 1] === "\r") > WIDTHS.most) return true;
  }
  return false;
}

/** Judges by the start of a log. */
export function wrappingOf(start: Buffer): Wrapping | undefined {
  const text = start.toString("latin1", 0, SAMPLE_BYTES);
  if (hasWiderLine(text)) return undefined;
  const lines = text.split("\n").map(withoutCr);
  lines.pop();
  const longest = lines.reduce((most, { length }) => Math.max(most, length), 0);
  if (longest < WIDTHS.least) return undefined;
  const widths = lines.map(widthOf);
  const widest = widths.reduce((most, each) => Math.max(most, each), 0);
  const shortfallsAt = (width: number): number[] => lines.map((line, at) => shortOf(width, line, widths[at]));
  const filling = (width: number): number => shortfallsAt(width).filter((short) => short === 0).length;
  const width = filling(longest) > filling(widest) ? longest : widest;
  const shortfalls = shortfallsAt(width);
  const breaks = [...lines.keys()].filter((at) => shortfalls[at] < LONGEST_WORD && mayBeRemainder(lines[at + 1] ?? ""));
  const starts = breaks.flatMap((at) => lines[at + 1].match(/^\w./) ?? []);
  if (new Set(starts).size < CONVINCING_STARTS) return undefined;
  // Prose and encoded data have lines of one width too.
  if (!lines.some((line) => formatAt(line, 0) || findLayer(line, false))) return undefined;
  const isBetweenWords = breaks.filter((at) => shortfalls[at] > 1).length > breaks.length / 3;
  const continued = breaks.filter((at) => shortfalls[at] === 0).length;
  if (!isBetweenWords && continued < filling(width) * CONVINCING_SHARE) return undefined;
  return { width, isTrimmed: !breaks.some((at) => lines[at].endsWith(" ")), isBetweenWords };
}

export const noteOn = ({ width, isBetweenWords }: Wrapping): string =>
  isBetweenWords
    ? `its lines were broken between words at ${width} columns, so fields and traces may be misread; save it again without wrapping`
    : `its lines were broken at ${width} columns, and have been joined again`;
