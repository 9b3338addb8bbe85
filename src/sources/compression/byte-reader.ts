import { NOTHING } from "../files/text.ts";

/** A stream of bytes that can be looked into and put back. Leaving a loop over it does not end the stream. */
export class ByteReader {
  /** How many bytes have been taken from the stream. */
  pulled = 0;
  readonly #pieces: AsyncIterator<Buffer>;
  #held = NOTHING;

  constructor(pieces: AsyncIterable<Buffer>) {
    this.#pieces = pieces[Symbol.asyncIterator]();
  }

  /** The next bytes, left in place: at least `length` of them, unless the stream ends or they hold `orUntil`. */
  async peek(length: number, orUntil?: number): Promise<Buffer> {
    while (this.#held.length < length && (orUntil === undefined || !this.#held.includes(orUntil))) {
      const { done, value } = await this.#pieces.next();
      if (done) break;
      this.pulled += value.length;
      this.#held = this.#held.length > 0 ? Buffer.concat([this.#held, value]) : value;
    }
    return this.#held;
  }

  /** Takes up to `length` of the bytes that `peek` has shown. */
  take(length: number): Buffer {
    const bytes = this.#held.subarray(0, length);
    this.#held = this.#held.subarray(length);
    return bytes;
  }

  /** Takes exactly so many bytes, or fewer at the end of the stream. */
  async read(length: number): Promise<Buffer> {
    await this.peek(length);
    return this.take(length);
  }

  async *[Symbol.asyncIterator](): AsyncGenerator<Buffer> {
    while ((await this.peek(1)).length > 0) yield this.take(Infinity);
  }

  /** Ends the stream. It does not wait, since a pipe may be in the middle of a read that never finishes. */
  close(): void {
    this.#pieces.return?.().catch(() => {});
  }
}
