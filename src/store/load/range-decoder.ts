// Has an input's ranges decoded by jobs, at the same time. A job knows nothing of the text before its range, so where
// that text matters, the range and the one before it go through the input's own decoder instead.
import type { Decoder } from "../../decode/decoder.ts";
import { type DecoderState, stateAfter } from "../../decode/state.ts";
import { DECODE_JOB, type DecodeOutput, type IndexedRange, mayHoldGzip } from "../jobs/decode-job.ts";
import { readText, type Text } from "../text.ts";
import type { Loading } from "./loading.ts";
import type { SegmentWriter } from "./segment-writer.ts";
import { Turns } from "./turns.ts";

/** After this many ranges in a row that went to jobs in vain, only two in this many do. */
const MAX_MISSES = 16;

/** The input's own decoder, which reads in order. */
export type OwnDecoder = {
  decoder: Decoder;
  decode(bytes: Buffer): void;
  /** Told when the next bytes to be decoded will not follow the last. */
  skipTo(line: number): void;
};

/** A job's result, which stands unless the next range continues it. */
type PendingRange = { text: Text; range: IndexedRange; before: DecoderState; after: DecoderState };

export class RangeDecoder {
  readonly turns = new Turns();
  /** From this offset on, a file has to be unpacked, so its ranges have been left undecoded. */
  packedFrom: number | undefined;
  readonly #loading: Loading;
  readonly #writer: SegmentWriter;
  readonly #own: OwnDecoder;
  #candidate: PendingRange | undefined;
  #misses = 0;

  constructor(loading: Loading, writer: SegmentWriter, own: OwnDecoder) {
    this.#loading = loading;
    this.#writer = writer;
    this.#own = own;
  }

  add(text: Text): void {
    if (this.#isWorthAJob()) this.turns.add(this.#startJob(text), (output) => this.#judge(output));
    else this.addInOrder(text);
  }

  /** Brings the input's own decoder up to the end of this text, which may be anywhere. */
  addInOrder(text: Text): void {
    if (this.turns.isIdle) this.#decode(text);
    else this.turns.add(undefined, () => this.#decode(text));
  }

  /** No more text will come, so nothing can continue the last range. */
  async end(): Promise<void> {
    await this.turns.downTo(0);
    this.#accept();
  }

  #isWorthAJob(): boolean {
    if (this.turns.isIdle && !this.#candidate && !this.#own.decoder.save()) return false;
    return this.#misses < MAX_MISSES || ++this.#misses % MAX_MISSES < 2;
  }

  #startJob(text: Text): Promise<DecodeOutput> {
    const { pool, indexOptions, input, signal } = this.#loading;
    pool.expect(text.length);
    return pool.run(DECODE_JOB, { ...indexOptions, text, programs: input.instances.programs() }, signal);
  }

  #judge({ text, range }: DecodeOutput): void {
    if (this.#isPacked(text)) return;
    const { decoder, skipTo } = this.#own;
    const before = this.#candidate?.after ?? decoder.save();
    const after = before && range && stateAfter(before, range.state);
    if (!after) {
      if (this.#misses < MAX_MISSES) this.#misses++;
      this.#decode(text);
      return;
    }
    if (!this.#candidate) {
      this.#writer.write(decoder.suspend());
      skipTo(before.line);
    }
    this.#accept();
    this.#candidate = { text, range, before, after };
  }

  #isPacked(text: Text): boolean {
    return "fd" in text && this.packedFrom !== undefined;
  }

  #accept(): void {
    if (!this.#candidate) return;
    const { range, before } = this.#candidate;
    this.#candidate = undefined;
    this.#misses = 0;
    for (const loss of range.losses) this.#own.decoder.loss(loss);
    this.#writer.writeIndexed(range, before.line - 1);
  }

  #decode(text: Text): void {
    if (this.#isPacked(text)) return;
    const { decoder, decode, skipTo } = this.#own;
    const candidate = this.#candidate;
    this.#candidate = undefined;
    if (candidate) {
      decoder.resume(candidate.before);
      skipTo(candidate.before.line);
      decode(readText(candidate.text));
    }
    const bytes = readText(text);
    if ("fd" in text && mayHoldGzip(bytes)) this.packedFrom = text.offset;
    else if (bytes.length) decode(bytes);
  }
}
