import { fstatSync, readSync } from "node:fs";
import { crc32 } from "node:zlib";
import type { FilePlace } from "../sources/files/disk.ts";
import { UserError } from "../util/errors.ts";

/** A user's file as it was when opened. `ends` is a checksum of its first and last bytes. */
export type Snapshot = { size: number; modified: number; ends: number };

/** Text in an open file, which every thread can read. The spool's own files never change, and have no snapshot. */
export type FileText = FilePlace & { snapshot?: Snapshot };

/** Where a segment's text lies: in a file or in memory. */
export type Text = FileText | { bytes: Uint8Array; length: number };

export const inMemory = (bytes: Uint8Array): Text => ({ bytes, length: bytes.length });

export class TextGoneError extends UserError {
  constructor() {
    super(
      "the log was truncated or rewritten after it was opened; open it again, with -f if it is still being written",
    );
  }
}

const END_BYTES = 2048;

function checksumOfEnds(fd: number, size: number): number {
  const ends = Buffer.alloc(2 * END_BYTES);
  const length = Math.min(size, END_BYTES);
  readSync(fd, ends, 0, length, 0);
  readSync(fd, ends, END_BYTES, length, size - length);
  return crc32(ends);
}

/** All that an open file holds now. Reading it later gives this text, or throws `TextGoneError`. */
export function snapshotText(fd: number): FileText {
  const { size, mtimeMs } = fstatSync(fd);
  return { fd, offset: 0, length: size, snapshot: { size, modified: mtimeMs, ends: checksumOfEnds(fd, size) } };
}

/** Whether the file is as it was, or has only been added to. */
function isIntact(fd: number, { size, modified, ends }: Snapshot): boolean {
  const now = fstatSync(fd);
  if (now.size === size && now.mtimeMs === modified) return true;
  // An append sets the time before the size, so the size is asked for again.
  return checksumOfEnds(fd, size) === ends && fstatSync(fd).size > size;
}

function readInto(allocate: (length: number) => Buffer, text: Text, from: number, to: number): Buffer {
  const length = to - from;
  if ("bytes" in text) return Buffer.from(text.bytes.buffer, text.bytes.byteOffset + from, length);
  const buffer = allocate(length);
  const count = readSync(text.fd, buffer, 0, length, text.offset + from);
  if (count < length || (text.snapshot && !isIntact(text.fd, text.snapshot))) throw new TextGoneError();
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
