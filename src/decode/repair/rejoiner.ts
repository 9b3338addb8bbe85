// Joins lines again that were broken at a terminal's width. Text here is UTF-8 read as Latin-1.
import { MAX_EVENT_BYTES } from "../limits.ts";
import {
  mayBeRemainder,
  noteOn,
  SAMPLE_BYTES,
  shortOf,
  WIDTHS,
  type Wrapping,
  widthOf,
  withoutCr,
  wrappingOf,
} from "./broken-lines.ts";

/** Text, and how many line breaks were taken out of it. */
export type Joined = { text: string; breaks: number };

/** The start of a file, while it is too short to judge. It gives out the lines that no verdict could change. */
class Sample {
  private text = "";
  private readonly lines: { line: string; end: number }[] = [];
  private longest = 0;
  private widest = 0;
  private givenLines = 0;
  private givenBytes = 0;

  /** More text would not change the verdict. */
  get isComplete(): boolean {
    const halfLine = this.text.length - (this.lines.at(-1)?.end ?? 0);
    return this.text.length >= SAMPLE_BYTES || this.longest > WIDTHS.most || halfLine > WIDTHS.most + 1;
  }

  get isHolding(): boolean {
    return this.givenLines < this.lines.length;
  }

  add(text: string): void {
    this.text += text;
    for (let start = this.lines.at(-1)?.end ?? 0; this.longest <= WIDTHS.most; ) {
      const end = this.text.indexOf("\n", start) + 1;
      if (end === 0) break;
      const line = withoutCr(this.text.slice(start, end - 1));
      this.lines.push({ line, end });
      this.longest = Math.max(this.longest, line.length);
      this.widest = Math.max(this.widest, widthOf(line));
      start = end;
    }
  }

  verdict(): Wrapping | undefined {
    return wrappingOf(Buffer.from(this.text, "latin1"));
  }

  /** The lines up to the first that may have been broken, or with `all` every whole line. */
  takeLines(all: boolean): string {
    while (this.isHolding && (all || !this.mayBeBroken(this.givenLines))) this.givenLines++;
    const from = this.givenBytes;
    this.givenBytes = this.lines[this.givenLines - 1]?.end ?? 0;
    return this.text.slice(from, this.givenBytes);
  }

  takeRest(): string {
    return this.text.slice(this.givenBytes);
  }

  private mayBeBroken(index: number): boolean {
    const { line } = this.lines[index];
    const next = this.lines[index + 1];
    // A space at the break may have been dropped.
    const isFull = line.length + 1 >= this.longest || widthOf(line) + 1 >= this.widest;
    return isFull && line.length + 1 >= WIDTHS.least && (!next || mayBeRemainder(next.line));
  }
}

/** Takes a file's text, cut anywhere. What it gives does not depend on the cuts. */
export class Rejoiner {
  private sample: Sample | undefined;
  /** Set once the lines are known to be broken. */
  private wrapping: Wrapping | undefined;
  /** The last whole line with what has been joined to it, and how far its last part fell short of the width. */
  private held: Joined | undefined;
  private short = 0;
  private halfLine = "";

  /** Only the start of a file is judged. */
  constructor(
    atStart: boolean,
    private readonly note: (text: string) => void,
  ) {
    this.sample = atStart ? new Sample() : undefined;
  }

  /** More of a line is likely to come. */
  get isMidLine(): boolean {
    return this.halfLine !== "" || (this.held !== undefined && this.short === 0);
  }

  /** The start has been judged, and its lines were not broken. */
  get passesThrough(): boolean {
    return !this.sample && !this.wrapping;
  }

  write(text: string): Joined[] {
    const { sample, wrapping } = this;
    if (!sample) return wrapping ? this.join(text, wrapping) : [{ text, breaks: 0 }];
    sample.add(text);
    return sample.isComplete ? this.settle(sample) : [{ text: sample.takeLines(false), breaks: 0 }];
  }

  /** A live log cannot wait for a full sample, so it is judged by what has come. */
  stopWaiting(): Joined[] {
    const { sample } = this;
    if (!sample?.isHolding) return [];
    return sample.verdict() ? this.settle(sample) : [{ text: sample.takeLines(true), breaks: 0 }];
  }

  /** Gives the line that is being joined, as far as it has come. */
  flush(): Joined[] {
    const { wrapping, halfLine } = this;
    const whole = wrapping && halfLine ? this.take(halfLine, wrapping) : [];
    if (this.held) whole.push({ ...this.held, text: this.held.text + (halfLine ? "" : "\n") });
    this.held = undefined;
    this.halfLine = "";
    return whole;
  }

  end(): Joined[] {
    return [...(this.sample ? this.settle(this.sample) : []), ...this.flush()];
  }

  private settle(sample: Sample): Joined[] {
    const wrapping = sample.verdict();
    if (wrapping) this.note(noteOn(wrapping));
    this.sample = undefined;
    this.wrapping = wrapping?.isBetweenWords ? undefined : wrapping;
    return this.write(sample.takeRest());
  }

  private join(text: string, wrapping: Wrapping): Joined[] {
    const lines = (this.halfLine + text).split("\n");
    this.halfLine = lines.pop() ?? "";
    const whole = lines.flatMap((line) => this.take(withoutCr(line), wrapping));
    return this.halfLine.length > MAX_EVENT_BYTES ? [...whole, ...this.flush()] : whole;
  }

  private take(line: string, { width, isTrimmed }: Wrapping): Joined[] {
    const { held, short } = this;
    const isFull = short === 0 || (short === 1 && isTrimmed);
    const joins = held !== undefined && isFull && held.text.length < MAX_EVENT_BYTES && mayBeRemainder(line);
    this.held = joins
      ? { text: held.text + " ".repeat(short) + line, breaks: held.breaks + 1 }
      : { text: line, breaks: 0 };
    this.short = shortOf(width, line);
    return joins || !held ? [] : [{ ...held, text: `${held.text}\n` }];
  }
}
