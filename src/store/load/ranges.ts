// Cuts a stream into ranges, which jobs decode at the same time. A job knows nothing of the text before its range, so
// where that text matters, the range and the one before it go through the input's own decoder instead.
import type { Decoder } from "../../decode/decoder.ts";
import { BLOCK_BYTES } from "../../decode/limits.ts";
import { lastCutIn } from "../../decode/range.ts";
import { type DecoderState, stateAfter } from "../../decode/state.ts";
import { NEWLINE } from "../../util/latin1.ts";
import { DECODE_JOB, type DecodeOutput, type IndexedRange } from "../jobs/decode-job.ts";
import type { Loading } from "./loading.ts";
import type { SegmentWriter } from "./segment-writer.ts";
import { Turns } from "./turns.ts";

/** The first rows come sooner from a short first range. */
const FIRST_BYTES = 128 * 1024;
/** After this many ranges in a row that were given to jobs in vain, only one in this many is. */
const MAX_MISSES = 16;

/** The input's own decoder, with what is done round it. */
export type InOrder = {
  decoder: Decoder;
  decode(bytes: Buffer): void;
  /** The text from this line on is no longer known to the decoder, or is again. */
  skipTo(line: number): void;
};

/** A range that is right if the next does not continue it. */
type Candidate = { bytes: Uint8Array; range: IndexedRange; before: DecoderState; after: DecoderState };

const asBuffer = ({ buffer, byteOffset, length }: Uint8Array): Buffer => Buffer.from(buffer, byteOffset, length);

export class Ranges {
  /** When bytes last went on to a job or the decoder. */
  passedAt = performance.now();
  readonly turns = new Turns();
  readonly #loading: Loading;
  readonly #writer: SegmentWriter;
  readonly #inOrder: InOrder;
  readonly #rangeBytes: number;
  #gathered: Buffer;
  #length = 0;
  #candidate: Candidate | undefined;
  #misses = 0;

  constructor(loading: Loading, writer: SegmentWriter, inOrder: InOrder, rangeBytes = BLOCK_BYTES) {
    this.#loading = loading;
    this.#writer = writer;
    this.#inOrder = inOrder;
    this.#rangeBytes = rangeBytes;
    this.#gathered = Buffer.allocUnsafeSlow(Math.min(FIRST_BYTES, rangeBytes));
  }

  write(bytes: Buffer): void {
    for (let at = 0; at < bytes.length; ) {
      const copied = bytes.copy(this.#gathered, this.#length, at);
      at += copied;
      this.#length += copied;
      if (this.#length === this.#gathered.length) this.#pass(lastCutIn(this.#gathered) || this.#length);
    }
  }

  /** Brings the decoder up to the last byte that was written. */
  async drain(): Promise<void> {
    const bytes = Buffer.from(this.#gathered.subarray(0, this.#length));
    this.#length = 0;
    this.passedAt = performance.now();
    this.turns.add(undefined, () => this.#decode(bytes));
    await this.turns.downTo(0);
  }

  /** No more bytes will come, so nothing can continue the last range. */
  async end(): Promise<void> {
    if (this.#isIdle) return this.drain();
    if (this.#length) this.#pass(this.#length);
    await this.turns.downTo(0);
    this.#accept();
  }

  get #isIdle(): boolean {
    return !this.#candidate && this.turns.isIdle;
  }

  #pass(cut: number): void {
    const bytes = this.#gathered.subarray(0, cut);
    const next = Buffer.allocUnsafeSlow(this.#rangeBytes);
    this.#length = this.#gathered.copy(next, 0, cut, this.#length);
    this.#gathered = next;
    this.passedAt = performance.now();
    if (this.#isWorthAJob(bytes)) this.turns.add(this.#startJob(bytes), (output) => this.#judge(output));
    else if (this.#isIdle) this.#decode(bytes);
    else this.turns.add(undefined, () => this.#decode(bytes));
  }

  #isWorthAJob(bytes: Buffer): boolean {
    if (bytes.at(-1) !== NEWLINE || (this.#isIdle && !this.#inOrder.decoder.save())) return false;
    return this.#misses < MAX_MISSES || ++this.#misses % MAX_MISSES < 2;
  }

  #startJob(bytes: Buffer): Promise<DecodeOutput> {
    const { pool, indexOptions, input, signal } = this.#loading;
    pool.expect(bytes.length);
    return pool.run(DECODE_JOB, { ...indexOptions, bytes, programs: input.instances.programs() }, signal);
  }

  #judge({ bytes, range }: DecodeOutput): void {
    const { decoder, skipTo } = this.#inOrder;
    const before = this.#candidate?.after ?? decoder.save();
    const after = before && range && stateAfter(before, range.state);
    if (!after) {
      if (this.#misses < MAX_MISSES) this.#misses++;
      this.#decode(bytes);
      return;
    }
    if (!this.#candidate) {
      this.#writer.write(decoder.suspend());
      skipTo(before.line);
    }
    this.#accept();
    this.#candidate = { bytes, range, before, after };
  }

  #accept(): void {
    if (!this.#candidate) return;
    const { range, before } = this.#candidate;
    this.#candidate = undefined;
    this.#misses = 0;
    for (const text of range.losses) this.#inOrder.decoder.loss(text);
    this.#writer.writeIndexed(range, before.line - 1);
  }

  #decode(bytes: Uint8Array): void {
    const { decoder, decode, skipTo } = this.#inOrder;
    const candidate = this.#candidate;
    this.#candidate = undefined;
    if (candidate) {
      decoder.resume(candidate.before);
      skipTo(candidate.before.line);
      decode(asBuffer(candidate.bytes));
    }
    if (bytes.length) decode(asBuffer(bytes));
  }
}
