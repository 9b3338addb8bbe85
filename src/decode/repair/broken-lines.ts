// Lines that a terminal, `fold` or PowerShell broke at its width. Text here is UTF-8 read as Latin-1.
import { formatAt } from "../header.ts";
import { MAX_EVENT_BYTES } from "../limits.ts";
import { isTraceLine } from "../lines.ts";
import { findLayer } from "../wrappers/find.ts";

/** `isTrimmed` says that spaces at a break were dropped. Breaks between words cannot be told from real line ends. */
export type Wrapping = { width: number; isTrimmed: boolean; isBetweenWords: boolean };

export const SAMPLE_BYTES = 256 * 1024;
const WIDTHS = { least: 60, most: 400 };
/** A break between words leaves a line up to about this much short of the width. */
const LONGEST_WORD = 20;
/** A message of several lines goes on in the same way each time, where broken lines go on anyhow. */
const CONVINCING_STARTS = 5;

const widthOf = (line: string): number => line.replace(/[\x80-\xbf]/g, "").length;

/** A terminal counts characters, and `fold` bytes. */
const shortOf = (width: number, line: string): number => (line.length === width ? 0 : width - widthOf(line));

const mayBeRemainder = (line: string): boolean =>
  widthOf(line) > 0 && line[0] !== "\t" && !formatAt(line, 0) && !isTraceLine(line) && !findLayer(line, true);

/** Judges by the start of a log. */
export function wrappingOf(start: Buffer): Wrapping | undefined {
  const lines = start.toString("latin1", 0, SAMPLE_BYTES).split(/\r?\n/).slice(0, -1);
  const longest = lines.reduce((most, { length }) => Math.max(most, length), 0);
  if (longest < WIDTHS.least || longest > WIDTHS.most) return undefined;
  const widest = lines.reduce((most, line) => Math.max(most, widthOf(line)), 0);
  const filling = (width: number): number => lines.filter((line) => shortOf(width, line) === 0).length;
  const width = filling(longest) > filling(widest) ? longest : widest;
  const shortfalls = lines.map((line) => shortOf(width, line));
  const breaks = [...lines.keys()].filter((at) => shortfalls[at] < LONGEST_WORD && mayBeRemainder(lines[at + 1] ?? ""));
  const starts = breaks.flatMap((at) => lines[at + 1].match(/^\w./) ?? []);
  if (new Set(starts).size < CONVINCING_STARTS) return undefined;
  // Prose and encoded data have lines of one width too.
  if (!lines.some((line) => formatAt(line, 0) || findLayer(line, false))) return undefined;
  return {
    width,
    isTrimmed: !breaks.some((at) => lines[at].endsWith(" ")),
    isBetweenWords: breaks.filter((at) => shortfalls[at] > 1).length > breaks.length / 3,
  };
}

export const noteOn = ({ width, isBetweenWords }: Wrapping): string =>
  isBetweenWords
    ? `its lines were broken between words at ${width} columns, so fields and traces may be misread; save it again without wrapping`
    : `its lines were broken at ${width} columns, and have been joined again`;

export class Rejoiner {
  /** The last whole line with what has been joined to it, and how far its last part fell short of the width. */
  private held: string | undefined;
  private short = 0;
  private halfLine = "";

  constructor(private readonly wrapping: Wrapping) {}

  /** Takes text that is cut anywhere, and gives the lines that are known to be whole. */
  write(text: string): string {
    const lines = (this.halfLine + text).split("\n");
    this.halfLine = lines.pop() ?? "";
    const whole = lines.map((line) => this.take(line.replace(/\r$/, ""))).join("");
    return this.halfLine.length > MAX_EVENT_BYTES ? whole + this.flush() : whole;
  }

  /** More of a line is likely to come. */
  get isMidLine(): boolean {
    return this.halfLine !== "" || (this.held !== undefined && this.short === 0);
  }

  flush(): string {
    const whole = this.halfLine ? this.take(this.halfLine) : "";
    const last = this.held === undefined ? "" : this.held + (this.halfLine ? "" : "\n");
    this.held = undefined;
    this.halfLine = "";
    return whole + last;
  }

  private take(line: string): string {
    const { held, short, wrapping } = this;
    const isFull = short === 0 || (short === 1 && wrapping.isTrimmed);
    const joins = held !== undefined && isFull && held.length < MAX_EVENT_BYTES && mayBeRemainder(line);
    this.held = joins ? held + " ".repeat(short) + line : line;
    this.short = shortOf(wrapping.width, line);
    return joins || held === undefined ? "" : `${held}\n`;
  }
}
