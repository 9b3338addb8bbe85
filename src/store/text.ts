import { readSync } from "node:fs";
import { UserError } from "../util/errors.ts";

/** Where a segment's text lies: in an open file, which every thread can read, or in memory. */
export type Text = { length: number } & ({ fd: number; offset: number } | { bytes: Uint8Array });

export class TextGoneError extends UserError {
  constructor() {
    super("the log was truncated after it was opened; open it again, with -f if it is still being written");
  }
}

function readInto(allocate: (length: number) => Buffer, text: Text, from: number, to: number): Buffer {
  const length = to - from;
  if ("bytes" in text) return Buffer.from(text.bytes.buffer, text.bytes.byteOffset + from, length);
  const buffer = allocate(length);
  if (readSync(text.fd, buffer, 0, length, text.offset + from) < length) throw new TextGoneError();
  return buffer;
}

export const readText = (text: Text, from = 0, to = text.length): Buffer =>
  readInto(Buffer.allocUnsafe, text, from, to);

/** Buffers that no call of `withText` is using. A new megabyte for each job would pile up between collections. */
const spareBuffers: Buffer[] = [];

/** Reads all of a text into a pooled buffer, which `use` must not keep. Calls may nest. */
export function withText<Result>(text: Text, use: (bytes: Buffer) => Result): Result {
  if ("bytes" in text) return use(readText(text));
  const spare = spareBuffers.pop();
  const buffer = spare && spare.length >= text.length ? spare : Buffer.allocUnsafeSlow(Math.ceil(text.length * 1.25));
  try {
    return use(readInto((length) => buffer.subarray(0, length), text, 0, text.length));
  } finally {
    spareBuffers.push(buffer);
  }
}

let scratch = Buffer.allocUnsafeSlow(0);

function scratchOf(length: number): Buffer {
  if (scratch.length < length) scratch = Buffer.allocUnsafeSlow(Math.ceil(length * 1.25));
  return scratch.subarray(0, length);
}

/** The buffer is valid only until the next call. Use `withText`. */
export const borrowText = (text: Text, from = 0, to = text.length): Buffer => readInto(scratchOf, text, from, to);

/** How much of the text before a segment counts as the surroundings of its first events. */
const LEAD_IN_BYTES = 32 * 1024;

export function leadInFrom(text: Text): Text {
  const length = Math.min(text.length, LEAD_IN_BYTES);
  const from = text.length - length;
  if ("fd" in text) return { fd: text.fd, offset: text.offset + from, length };
  return { bytes: new Uint8Array(text.bytes.subarray(from)), length };
}

const isBlank = (code: number): boolean => code === 10 || code === 32 || code === 9;

/** Where an event ends, less its final newline and any white space before that. */
export function trimmedEnd(text: string, start: number, end: number): number {
  let last = end;
  while (last > start && isBlank(text.charCodeAt(last - 1))) last--;
  return last;
}

/** An event's bytes, decoded and trimmed. */
export function eventText(bytes: Buffer, start = 0, end = bytes.length): string {
  const whole = bytes.toString("utf8", start, end);
  return whole.slice(0, trimmedEnd(whole, 0, whole.length));
}
