// Any saved form of a log in, blocks of whole events out. On their way, lines pass through:
//   decoder    bytes to clean, whole lines; plain runs skip the rest
//   router     exports (JSON, YAML, CSV, the journal's), a tool's notices, newest-first order
//   channel    wrappers (prefixes, envelopes), fragments, collapsed text; one for each source
//   assembler  lines to events
//   queue      events of all sources, back in one order, into blocks
// Text is UTF-8 read as Latin-1 throughout, so that a character is a byte and input may be cut anywhere.

import { cutPoint, type Output, tooLong } from "./assembler.ts";
import type { Block } from "./block.ts";
import { BlockWriter } from "./block-writer.ts";
import { LONG_LINE_BYTES, MAX_EVENT_BYTES } from "./limits.ts";
import { LineReader, SLICE_BYTES } from "./line-reader.ts";
import { EventQueue } from "./queue.ts";
import { clean } from "./repair/clean.ts";
import { type Joined, Rejoiner } from "./repair/rejoiner.ts";
import { Router } from "./router.ts";
import type { DecoderState } from "./state.ts";
import type { Saved } from "./wrappers/layer.ts";

/** After a quiet this long, an unfinished event is not going to be finished. */
export const GIVE_UP_MS = 30_000;
const MAX_NOTES = 5;

export type DecoderOptions = {
  firstLine?: number;
  /** Blocks get no stamps. */
  untimed?: boolean;
  note(text: string): void;
  /** Told when the input shows that lines were left out of it. Without this, they get a note. */
  loss?(text: string): void;
  /** Told who wrote an origin's events, where the input states it, before the first of them. */
  instance?(origin: string, instance: Pick<Saved, "program" | "host">): void;
};

export class Decoder {
  private readonly writer: BlockWriter;
  private readonly queue: EventQueue;
  private readonly router: Router;
  private readonly notes = new Set<string>();
  private readonly losses = new Set<string>();
  private readonly lines: LineReader;
  private halfLine = "";
  private offerAt = LONG_LINE_BYTES;
  /** Lines end with a carriage return alone. */
  private endsLinesWithCr = false;
  private rejoiner: Rejoiner;

  constructor(private readonly options: DecoderOptions) {
    this.writer = new BlockWriter(!options.untimed);
    this.queue = new EventQueue(this.writer);
    const accept = (text: string, line: number): void => this.router.line(text, line);
    this.lines = new LineReader(options.firstLine ?? 1, accept, this.queue, this.writer);
    this.rejoiner = this.newRejoiner();
    const output: Output = {
      queue: this.queue,
      note: (text) => this.note(text),
      loss: (text) => this.loss(text),
      instance: (origin, { program, host }) => options.instance?.(origin, { program, host }),
    };
    this.router = new Router(output, this.lines.line === 1, (date) => {
      this.writer.dateHint = date;
    });
  }

  /** Events that have begun, and are in no block yet. */
  get heldCount(): number {
    return this.queue.size;
  }

  /** Takes UTF-8 that is cut anywhere, and gives the events that are known to be whole. */
  write(bytes: Buffer): Block[] {
    this.writer.expect(bytes.length);
    for (let at = 0; at < bytes.length; at += SLICE_BYTES) {
      this.readJoined(this.rejoiner.write(bytes.toString("latin1", at, at + SLICE_BYTES)));
    }
    return this.writer.take();
  }

  /** A live source has been quiet for this long. Gives every event that looks whole. */
  idle(quietMs: number): Block[] {
    const { order } = this.router;
    this.readJoined(this.rejoiner.stopWaiting());
    if (quietMs >= GIVE_UP_MS || !this.rejoiner.isMidLine) this.readJoined(this.rejoiner.flush());
    order.assumeForwards();
    if (quietMs < GIVE_UP_MS) this.queue.releaseWhole();
    else {
      if (order.isHolding) order.reset();
      this.queue.releaseAll();
    }
    return this.writer.take();
  }

  /** For a live source that is never quiet, about ten times a second. Gives the events of silent sources. */
  tick(): Block[] {
    this.readJoined(this.rejoiner.stopWaiting());
    this.router.order.assumeForwards();
    this.queue.releaseSilent();
    return this.writer.take();
  }

  /** What follows is the next file of a rotation, in which a trace or a run of fragments may go on. */
  endFile(): Block[] {
    this.endLine();
    this.router.endFile();
    this.lines.line = 1;
    this.rejoiner = this.newRejoiner();
    return this.writer.take();
  }

  end(): Block[] {
    this.endLine();
    this.router.end();
    this.queue.releaseAll();
    return this.writer.take();
  }

  /** What it knows, if it stands between two lines and could let go of every event there. */
  save(): DecoderState | undefined {
    const isBetweenLines = this.halfLine === "" && !this.endsLinesWithCr && this.rejoiner.passesThrough;
    const state = isBetweenLines && this.queue.looksWhole ? this.router.save() : undefined;
    return state && { ...state, line: this.lines.line };
  }

  /** Gives the events that it holds, as the text that follows is decoded elsewhere. */
  suspend(): Block[] {
    this.queue.releaseAll();
    return this.writer.take();
  }

  /** Goes on from the state that such text led to. */
  resume({ line, root }: DecoderState): void {
    this.lines.line = line;
    this.router.restore(root);
  }

  /** Reports a loss, unless it has been already. */
  loss(text: string): void {
    if (this.losses.has(text)) return;
    this.losses.add(text);
    (this.options.loss ?? this.options.note)(text);
  }

  private note(text: string): void {
    if (this.notes.has(text) || this.notes.size >= MAX_NOTES) return;
    this.notes.add(text);
    this.options.note(text);
  }

  private newRejoiner(): Rejoiner {
    return new Rejoiner(this.lines.line === 1, (text) => this.note(text));
  }

  private readJoined(pieces: readonly Joined[]): void {
    for (const { text, breaks } of pieces) {
      for (let at = 0; at < text.length; at += SLICE_BYTES) this.read(text.slice(at, at + SLICE_BYTES));
      this.lines.line += breaks;
    }
  }

  private read(slice: string): void {
    const text = this.endsLinesWithCr ? slice.replaceAll("\r", "\n") : slice;
    const first = text.indexOf("\n");
    this.extendLine(first < 0 ? text : text.slice(0, first));
    if (first >= 0) {
      const last = text.lastIndexOf("\n");
      this.lines.read(clean(`${this.halfLine}\n`));
      this.lines.read(clean(text.slice(first + 1, last + 1)));
      this.halfLine = text.slice(last + 1);
      this.offerAt = LONG_LINE_BYTES;
    }
    this.router.flush();
  }

  /** Parts are cut at fixed lengths, so that they do not depend on how the bytes arrived. */
  private extendLine(text: string): void {
    this.halfLine += text;
    while (this.halfLine.length > this.offerAt && !this.rereadWithCrLines(this.offerAt)) {
      const atLimit = this.offerAt >= MAX_EVENT_BYTES;
      const cut = atLimit ? cutPoint(this.halfLine) : this.offerAt;
      let rest = this.router.lineStart(clean(this.halfLine.slice(0, cut)), this.lines.line);
      if (atLimit && rest.length > MAX_EVENT_BYTES / 2) {
        this.note(tooLong(this.lines.line));
        this.router.line(rest, this.lines.line);
        rest = "";
      }
      this.halfLine = rest + this.halfLine.slice(cut);
      this.offerAt = Math.min(MAX_EVENT_BYTES, LONG_LINE_BYTES + 4 * rest.length);
    }
  }

  /** A first line that has carriage returns inside it, and no newline in sight, is many lines. */
  private rereadWithCrLines(length: number): boolean {
    if (this.lines.line !== 1 || this.endsLinesWithCr) return false;
    const start = this.halfLine.slice(0, length);
    if (!start.includes("\r") || !/\r[^\r]/.test(start)) return false;
    const text = this.halfLine;
    this.endsLinesWithCr = true;
    this.halfLine = "";
    this.read(text);
    return true;
  }

  private endLine(): void {
    this.readJoined(this.rejoiner.end());
    this.rereadWithCrLines(this.halfLine.length);
    if (this.halfLine !== "") this.read("\n");
    this.endsLinesWithCr = false;
  }
}
