// Gathers events for standard output, as the log's own text or as JSON Lines.
import { isUtf8 } from "node:buffer";
import { printable } from "../printable.ts";
import { eventAt } from "../store/read-event.ts";
import { eventBytes, eventEnd, type Segment } from "../store/segment.ts";
import { borrowText } from "../store/text.ts";
import { safeJson, write } from "./output.ts";

const BATCH_BYTES = 256 * 1024;
/** Events that follow this closely are cheaper to cut from one read than to read one by one. */
const WINDOW_BYTES = 64 * 1024;
const NEWLINE = Buffer.from("\n");
/** The bytes that `printable` changes, as Latin-1. Without them, text can go out undecoded. */
const MAYBE_UNSAFE = /[\x00-\x08\x0b-\x1f\x7f]|\xc2[\x80-\x9f]|\xe2[\x80\x81][\xa6-\xae]/;

type Window = { segment: Segment; from: number; bytes: Buffer };

export class EventWriter {
  readonly #isJson: boolean;
  readonly #isScattered: boolean;
  /** One for each input, as merged inputs take turns. */
  readonly #windows: Window[] = [];
  #lines: string[] = [];
  #pieces: Buffer[] = [];
  #run: { window: Window; start: number; end: number } | undefined;
  #bytes = 0;

  /** Sorted events are `scattered`: one says nothing of where the next will be. */
  constructor(format: "text" | "json", { scattered = false } = {}) {
    this.#isJson = format === "json";
    this.#isScattered = scattered;
  }

  get isFull(): boolean {
    return this.#bytes >= BATCH_BYTES;
  }

  add(segment: Segment, index: number): void {
    const window = this.#windowOn(segment, index);
    const start = segment.starts[index] - window.from;
    const end = eventEnd(segment, index) - window.from;
    this.#bytes += end - start;
    if (this.#isJson) {
      this.#lines.push(JSON.stringify(eventAt(segment, index, window.bytes.toString("utf8", start, end)).event));
    } else if (this.#run?.window === window && this.#run.end === start) this.#run.end = end;
    else {
      this.#endRun();
      this.#run = { window, start, end };
    }
  }

  /** Marks a gap between events that are shown with their context. JSON has no place for it. */
  addGap(): void {
    this.#endRun();
    if (!this.#isJson) this.#pieces.push(Buffer.from("--\n"));
  }

  async flush(): Promise<void> {
    this.#endRun();
    const [lines, bytes] = [this.#lines, Buffer.concat(this.#pieces)];
    this.#lines = [];
    this.#pieces = [];
    this.#bytes = 0;
    if (lines.length) return write(safeJson(`${lines.join("\n")}\n`));
    const isSafe = isUtf8(bytes) && !MAYBE_UNSAFE.test(bytes.toString("latin1"));
    return write(isSafe ? bytes : printable(bytes.toString()));
  }

  #endRun(): void {
    if (!this.#run) return;
    const { window, start, end } = this.#run;
    this.#pieces.push(window.bytes.subarray(start, end));
    if (window.bytes[end - 1] !== NEWLINE[0]) this.#pieces.push(NEWLINE);
    this.#run = undefined;
  }

  #windowOn(segment: Segment, index: number): Window {
    const from = segment.starts[index];
    if (this.#isScattered) return { segment, from, bytes: Buffer.from(eventBytes(segment, index)) };
    const end = eventEnd(segment, index);
    const window = this.#windows[segment.input.index];
    if (window?.segment === segment && from >= window.from && end <= window.from + window.bytes.length) return window;
    const to = Math.min(segment.text.length, Math.max(end, from + WINDOW_BYTES));
    this.#windows[segment.input.index] = { segment, from, bytes: Buffer.from(borrowText(segment.text, from, to)) };
    return this.#windows[segment.input.index];
  }
}
