// gzip (RFC 1952). Node's own gunzip cannot say where a member ends, and drops its last output if anything else
// follows. So the header and the trailer are read here, and zlib is given only what lies between them.

import { crc32, createInflateRaw, type InflateRaw } from "node:zlib";
import { CUT_GZIP, Damaged } from "../files/errors.ts";
import { startsWith, withoutHole } from "../files/text.ts";
import type { ByteReader } from "./byte-reader.ts";

export const GZIP_MAGIC = Buffer.of(0x1f, 0x8b, 0x08);

const FLAGS = { checksum: 2, extra: 4, name: 8, comment: 16 };
const HEADER_BYTES = 10;
const TRAILER_BYTES = 8;
const STEP_BYTES = 64 * 1024;
/** Node drops the output of a step that fails. Within this much of a member's start, it is recovered by a replay. */
const REPLAY_BYTES = 4 * 2 ** 20;

const cutShort = (): Damaged => new Damaged(`${CUT_GZIP}: showing what comes before the cut`);
export const damagedGzip = (): Damaged => new Damaged("is a damaged gzip file: showing what comes before the damage");

async function readExactly(input: ByteReader, length: number): Promise<Buffer> {
  const bytes = await input.read(length);
  if (bytes.length < length) throw cutShort();
  return bytes;
}

async function skipHeader(input: ByteReader): Promise<void> {
  const flags = (await readExactly(input, HEADER_BYTES))[GZIP_MAGIC.length];
  if (flags & FLAGS.extra) await readExactly(input, (await readExactly(input, 2)).readUInt16LE());
  for (const text of [FLAGS.name, FLAGS.comment]) {
    if (flags & text) await readExactly(input, (await input.peek(STEP_BYTES, 0)).indexOf(0) + 1);
  }
  if (flags & FLAGS.checksum) await readExactly(input, 2);
}

/** Gives zlib a piece, and waits until it has been dealt with. Resolves to whether that went well. */
function feed(zlib: InflateRaw, piece: Buffer): Promise<boolean> {
  return new Promise((resolve) => {
    const settle = (error?: Error | null): void => {
      zlib.off("error", settle);
      resolve(!error);
    };
    zlib.on("error", settle).write(piece, settle);
  });
}

/** What the last of these steps gives before it fails, when it is taken a byte at a time. */
async function replay(steps: Buffer[]): Promise<Buffer> {
  const output: Buffer[] = [];
  const zlib = createInflateRaw().on("data", (bytes: Buffer) => output.push(bytes));
  const last = steps[steps.length - 1];
  for (const step of steps.slice(0, -1)) {
    await feed(zlib, step);
    output.length = 0;
  }
  for (let at = 0; at < last.length && (await feed(zlib, last.subarray(at, at + 1))); ) at++;
  zlib.destroy();
  return Buffer.concat(output);
}

async function* inflate(input: ByteReader): AsyncGenerator<Buffer> {
  const output: Buffer[] = [];
  const zlib = createInflateRaw({ chunkSize: 2 ** 20 }).on("data", (bytes: Buffer) => output.push(bytes));
  let steps: Buffer[] | undefined = [];
  try {
    for (;;) {
      const step = (await input.peek(1)).subarray(0, STEP_BYTES);
      if (step.length === 0) throw cutShort();
      const before = zlib.bytesWritten;
      if (before > REPLAY_BYTES) steps = undefined;
      steps?.push(step);
      if (!(await feed(zlib, step))) {
        yield* steps ? [await replay(steps)] : output;
        throw damagedGzip();
      }
      const used = input.take(zlib.bytesWritten - before).length;
      yield* output.splice(0);
      if (used < step.length) return;
    }
  } finally {
    zlib.destroy();
  }
}

/** A tape or a block device pads a file with zeros. */
async function skipPadding(input: ByteReader): Promise<void> {
  for (let bytes = await input.peek(1); bytes[0] === 0; bytes = await input.peek(1)) {
    input.take(bytes.length - withoutHole(bytes).length);
  }
}

/** Unpacks members for as long as one follows another, and leaves the rest in `input`. */
export async function* gunzip(input: ByteReader): AsyncGenerator<Buffer> {
  do {
    await skipHeader(input);
    let checksum = 0;
    for await (const bytes of inflate(input)) {
      checksum = crc32(bytes, checksum);
      if (bytes.length > 0) yield bytes;
    }
    if ((await readExactly(input, TRAILER_BYTES)).readUInt32LE() !== checksum) throw damagedGzip();
    await skipPadding(input);
  } while (startsWith(await input.peek(GZIP_MAGIC.length), GZIP_MAGIC));
}
