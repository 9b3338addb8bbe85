// Writes events out, as the log's own text or as JSON Lines, in a form that is safe for a terminal.
import type { EventContext } from "../parse/describe.ts";
import { JOBS_AT_ONCE, type Pool } from "../store/jobs/pool.ts";
import { contextOf } from "../store/read-event.ts";
import { eventEnd, type Segment } from "../store/segment.ts";
import { readText } from "../store/text.ts";
import { NEWLINE } from "../util/latin1.ts";
import { JSON_JOB } from "./json-job.ts";
import { printableBytes } from "./printable-bytes.ts";

/** Writing a byte as JSON takes as long as indexing this many. */
const JSON_EFFORT = 10;
const BATCH_BYTES = 256 * 1024;
/** Events that follow this closely are cheaper to cut from one read than to read one by one. */
const WINDOW_BYTES = 64 * 1024;

type Window = { segment: Segment; from: number; bytes: Buffer };

export type Writing = {
  format: "text" | "json";
  pool: Pool;
  /** Resolves when there is room for more. */
  write(bytes: Uint8Array): Promise<unknown>;
  /** Sorted events are scattered: one says nothing of where the next will be. */
  isScattered?: boolean;
};

export class EventWriter {
  readonly #writing: Writing;
  /** One for each lane of each input, as they take turns when merged. */
  readonly #windows: Window[][] = [];
  /** For each batch that is on its way, in order. */
  readonly #writes: Promise<unknown>[] = [];
  #pieces: Buffer[] = [];
  #run: { window: Window; start: number; end: number } | undefined;
  #lengths: number[] = [];
  #contexts: EventContext[] = [];
  #bytes = 0;

  constructor(writing: Writing) {
    this.#writing = writing;
  }

  get isFull(): boolean {
    return this.#bytes >= BATCH_BYTES;
  }

  add(segment: Segment, index: number): void {
    const window = this.#windowOn(segment, index);
    const start = segment.starts[index] - window.from;
    const end = eventEnd(segment, index) - window.from;
    this.#bytes += end - start;
    if (this.#run?.window === window && this.#run.end === start) this.#run.end = end;
    else {
      this.#endRun();
      this.#run = { window, start, end };
    }
    if (this.#writing.format !== "json") return;
    this.#lengths.push(end - start + Number(window.bytes[end - 1] !== NEWLINE));
    this.#contexts.push(contextOf(segment, index));
  }

  /** Marks a gap between events that are shown with their context. JSON has no place for it. */
  addGap(): void {
    this.#endRun();
    if (this.#writing.format !== "json") this.#pieces.push(Buffer.from("--\n"));
  }

  /** Sends off what has been added. Resolves when there is room for more. */
  async send(): Promise<void> {
    this.#endRun();
    if (!this.#pieces.length) return;
    const { format, pool, write } = this.#writing;
    const bytes = Buffer.concat(this.#pieces.splice(0));
    const [lengths, contexts] = [this.#lengths.splice(0), this.#contexts.splice(0)];
    this.#bytes = 0;
    if (format === "json") pool.expect(bytes.length * JSON_EFFORT);
    const batch = format === "json" ? pool.run(JSON_JOB, { bytes, lengths, contexts }) : printableBytes(bytes);
    const written = Promise.all([batch, this.#writes.at(-1)]).then(([ready]) => write(ready));
    // A failure stays in the list, and is reported by whoever next waits.
    written.catch(() => {});
    if (this.#writes.push(written) >= (format === "json" ? JOBS_AT_ONCE : 1)) await this.#writes.shift();
  }

  async end(): Promise<void> {
    await this.send();
    await this.#writes.at(-1);
  }

  #endRun(): void {
    if (!this.#run) return;
    const { window, start, end } = this.#run;
    this.#pieces.push(window.bytes.subarray(start, end));
    if (window.bytes[end - 1] !== NEWLINE) this.#pieces.push(Buffer.of(NEWLINE));
    this.#run = undefined;
  }

  #windowOn(segment: Segment, index: number): Window {
    const from = segment.starts[index];
    const end = eventEnd(segment, index);
    this.#windows[segment.input.index] ??= [];
    const [windows, lane] = [this.#windows[segment.input.index], segment.timing?.lanes.ids?.[index] ?? 0];
    const window = windows[lane];
    if (window?.segment === segment && from >= window.from && end <= window.from + window.bytes.length) return window;
    const to = this.#writing.isScattered ? end : Math.min(segment.text.length, Math.max(end, from + WINDOW_BYTES));
    windows[lane] = { segment, from, bytes: readText(segment.text, from, to) };
    return windows[lane];
  }
}
