// Gives whole lines to the decoder one by one, but takes a run of them in bulk wherever it can.
import type { BlockWriter } from "./block-writer.ts";
import { formatAt, lineEnd } from "./header.ts";
import type { EventQueue } from "./queue.ts";
import { readRun } from "./wrappers/wrapped-run.ts";

/** Small enough for V8 to keep the text among its short-lived objects. */
export const SLICE_BYTES = 56 * 1024;
/** Looking for a run costs more than a line does, so it is done only once in this much text. */
const RETRY_BYTES = 8 * 1024;

export class LineReader {
  constructor(
    /** The number of the next line. */
    public line: number,
    private readonly accept: (text: string, line: number) => void,
    private readonly queue: EventQueue,
    private readonly writer: BlockWriter,
  ) {}

  /** Takes clean lines, each with its newline. */
  read(text: string): void {
    let nextTry = 0;
    for (let at = 0; at < text.length; this.line++) {
      const end = lineEnd(text, at);
      const line = text.slice(at, end);
      const since = this.queue.clock;
      this.accept(line, this.line);
      const event = at >= nextTry ? this.queue.onlyBegun(since) : undefined;
      if (event?.line !== this.line || !formatAt(event.text, 0)) {
        at = end + 1;
        continue;
      }
      const run = readRun(text, at, { line, text: event.text.slice(0, -1), time: event.time }, this.writer);
      nextTry = at + RETRY_BYTES;
      at = run?.end ?? end + 1;
      if (!run) continue;
      this.queue.withdraw(event);
      this.writer.addRun(run, this.line, event.origin);
      this.line += run.split.lineCount - 1;
      this.queue.clock += run.split.lineCount - 1;
    }
  }
}
