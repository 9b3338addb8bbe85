// Takes an input's text to its decoder or, where it can, to the jobs.
import { JOBS_AT_ONCE } from "../jobs/pool.ts";
import { type FileText, inMemory } from "../text.ts";
import type { Loading } from "./loading.ts";
import { type OwnDecoder, RangeDecoder } from "./range-decoder.ts";
import { Gatherer, rangesOfFile } from "./ranges.ts";
import type { SegmentWriter } from "./segment-writer.ts";

export class Feeder {
  /** When bytes last went on to be decoded. */
  fedAt = performance.now();
  readonly #loading: Loading;
  readonly #writer: SegmentWriter;
  readonly #ranges: RangeDecoder;
  readonly #gatherer: Gatherer;
  readonly #usesJobs: boolean;

  constructor(loading: Loading, writer: SegmentWriter, own: OwnDecoder, gatherer = new Gatherer()) {
    this.#loading = loading;
    this.#writer = writer;
    this.#ranges = new RangeDecoder(loading, writer, own);
    this.#gatherer = gatherer;
    // A job can neither wait for a live log, nor take out repeats before it indexes.
    this.#usesJobs = !loading.follow && !loading.input.source.withoutRepeats;
  }

  /** Jobs read a file where it lies. Gives the offset from which its source has to read on. */
  async feedFile(file: FileText, from: number): Promise<number> {
    const { input, signal } = this.#loading;
    for (const range of rangesOfFile(file, from)) {
      if (signal.aborted || this.#ranges.packedFrom !== undefined) break;
      this.#ranges.add(range);
      input.bytesInPlace = range.offset - file.offset;
      await this.#room();
    }
    await this.#ranges.turns.downTo(0);
    this.fedAt = performance.now();
    const { packedFrom } = this.#ranges;
    return packedFrom === undefined ? file.length : packedFrom - file.offset;
  }

  /** Resolves once there is room for more. */
  async feed(bytes: Buffer): Promise<void> {
    if (!this.#usesJobs) this.#ranges.addInOrder(inMemory(bytes));
    else {
      for (const range of this.#gatherer.write(bytes)) {
        this.#ranges.add(inMemory(range));
        this.fedAt = performance.now();
      }
    }
    await this.#room();
  }

  /** Brings the decoder up to the last byte that was fed. */
  async drain(): Promise<void> {
    this.fedAt = performance.now();
    this.#ranges.addInOrder(inMemory(this.#gatherer.takeRest()));
    await this.#ranges.turns.downTo(0);
  }

  async end(): Promise<void> {
    const rest = this.#gatherer.takeRest();
    if (rest.length) this.#ranges.add(inMemory(rest));
    await this.#ranges.end();
  }

  async #room(): Promise<void> {
    await this.#ranges.turns.downTo(JOBS_AT_ONCE / 2);
    await this.#writer.turns.downTo(JOBS_AT_ONCE / 2);
    await this.#loading.room();
  }
}
