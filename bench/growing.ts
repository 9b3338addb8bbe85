// A log file that a server is writing.

import { appendFileSync, mkdirSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Bench } from "./bench.ts";
import { LogGenerator } from "./logs/generate.ts";
import { emptyTruth } from "./logs/truth.ts";

export const FLOOD_LINES_PER_SECOND = 50_000;
const WRITES_PER_SECOND = 50;
/** Rotation keeps a long soak from filling the disk. */
const ROTATE_AT_BYTES = 200e6;

export class GrowingLog {
  readonly path: string;
  /** Of everything drawn so far. */
  readonly truth = emptyTruth();
  readonly #generator = new LogGenerator({ mix: "mixed", form: "klog", seed: 1 }, this.truth);
  readonly #folder: string;
  #size = 0;

  /** The file starts with one write's worth of events. */
  constructor(bench: Bench) {
    this.#folder = join(bench.work, "live");
    this.path = join(this.#folder, "apiserver.log");
    this[Symbol.dispose]();
    mkdirSync(this.#folder);
    this.#append(this.#batch());
  }

  #batch(): string {
    const lines = this.truth.lines + FLOOD_LINES_PER_SECOND / WRITES_PER_SECOND;
    let text = "";
    while (this.truth.lines < lines) text += this.#generator.nextEvent();
    return text;
  }

  #append(text: string | Buffer): void {
    if (this.#size > ROTATE_AT_BYTES) {
      renameSync(this.path, `${this.path}.1`);
      this.#size = 0;
    }
    appendFileSync(this.path, text);
    this.#size += text.length;
  }

  /** Writes one event that ends in the word. */
  mark(word: string): void {
    this.#append(`${this.#generator.nextEvent().replace(/ \S+\] .*/s, " marker.go:1]")} ${word}\n`);
  }

  /** The writes of so many seconds of flood. Gather them first, if drawing them must not compete for a core. */
  *batches(seconds: number): Generator<Buffer> {
    for (let write = 0; write < seconds * WRITES_PER_SECOND; write++) yield Buffer.from(this.#batch());
  }

  async flood(batches: Iterable<Buffer>): Promise<void> {
    let due = performance.now();
    for (const batch of batches) {
      due += 1000 / WRITES_PER_SECOND;
      await sleep(Math.max(0, due - performance.now()));
      this.#append(batch);
    }
  }

  [Symbol.dispose](): void {
    rmSync(this.#folder, { recursive: true, force: true });
  }
}
