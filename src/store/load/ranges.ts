// Cuts an input into ranges of whole lines, each about a segment long.
import { BLOCK_BYTES } from "../../decode/limits.ts";
import { CUT_SEARCH_BYTES, lastCutIn } from "../../decode/range.ts";
import { type FileText, readText } from "../text.ts";
import { FIRST_BYTES } from "./in-place.ts";

/** The ranges of a file from an offset on. Only the end of each is read. */
export function* rangesOfFile(file: FileText, from: number): Generator<FileText> {
  for (let offset = from, most = FIRST_BYTES; offset < file.length; most = BLOCK_BYTES) {
    let end = Math.min(offset + most, file.length);
    if (end < file.length)
      end += (lastCutIn(readText(file, end - CUT_SEARCH_BYTES, end)) || CUT_SEARCH_BYTES) - CUT_SEARCH_BYTES;
    yield { ...file, offset: file.offset + offset, length: end - offset };
    offset = end;
  }
}

/** Makes ranges of bytes that arrive in any pieces. Each has its memory to itself, so it can move to another thread. */
export class Gatherer {
  readonly #rangeBytes: number;
  #buffer = Buffer.alloc(0);
  #length = 0;

  constructor(rangeBytes = BLOCK_BYTES) {
    this.#rangeBytes = rangeBytes;
  }

  /** Gives the ranges that these bytes complete. */
  write(bytes: Buffer): Buffer[] {
    if (!this.#buffer.length) this.#buffer = Buffer.allocUnsafeSlow(Math.min(FIRST_BYTES, this.#rangeBytes));
    const ranges: Buffer[] = [];
    for (let at = 0; at < bytes.length; ) {
      const copied = bytes.copy(this.#buffer, this.#length, at);
      at += copied;
      this.#length += copied;
      if (this.#length < this.#buffer.length) break;
      const full = this.#buffer;
      const cut = lastCutIn(full) || full.length;
      this.#buffer = Buffer.allocUnsafeSlow(this.#rangeBytes);
      this.#length = full.copy(this.#buffer, 0, cut);
      ranges.push(full.subarray(0, cut));
    }
    return ranges;
  }

  /** Gives the bytes that are in no range yet. */
  takeRest(): Buffer {
    const rest = Buffer.allocUnsafeSlow(this.#length);
    this.#buffer.copy(rest);
    this.#length = 0;
    return rest;
  }
}
