// Takes the compression off a stream of bytes. Its kind is told by content, and may change within the stream.

import { NEWLINE } from "../../util/latin1.ts";
import { Damaged, TooLarge } from "../files/errors.ts";
import { refusalOf, startsWith } from "../files/text.ts";
import { ByteReader } from "./byte-reader.ts";
import { damagedGzip, GZIP_MAGIC, gunzip } from "./gzip.ts";

const MAX_UNPACKED_BYTES = 64 * 2 ** 30;
/** Logs shrink 10 to 50 times. Only filler comes near gzip's best, which is about 1,030. */
const MAX_RATIO = 500;
const ANY_RATIO_BYTES = 2 ** 30;
const MAX_LAYERS = 4;
/** Enough for tar's signature, which lies furthest in. */
const SIGNATURE_BYTES = 512;

/** Signatures are matched against Latin-1. All but gzip are the names of programs that take `-dc`. */
const COMPRESSIONS = [
  { name: "gzip", signature: /^\x1f\x8b/ },
  { name: "xz", signature: /^\xfd7zXZ/ },
  { name: "zstd", signature: /^(\x28\xb5\x2f\xfd|\x50\x2a\x4d\x18)/ },
  { name: "bzip2", signature: /^BZh\d(1AY&SY|\x17rE8P)/ },
  { name: "lz4", signature: /^\x04\x22\x4d\x18/ },
] as const;

const ARCHIVES = [
  { name: "zip", signature: /^PK(\x03\x04|\x05\x06)/ },
  { name: "tar", signature: /^.{257}ustar(\x0000| {2}\x00)/s },
] as const;

export type ArchiveFormat = (typeof ARCHIVES)[number]["name"];

function nameIn<Name>(formats: readonly { name: Name; signature: RegExp }[], head: Buffer): Name | undefined {
  const text = head.toString("latin1", 0, SIGNATURE_BYTES);
  return formats.find(({ signature }) => signature.test(text))?.name;
}

export const isCompressed = (head: Buffer): boolean => nameIn(COMPRESSIONS, head) !== undefined;
export const archiveFormatOf = (head: Buffer): ArchiveFormat | undefined => nameIn(ARCHIVES, head);

/** Enough to tell the format. No signature has a newline before it, so a live pipe's first line is not held back. */
export const peekSignature = (input: ByteReader): Promise<Buffer> => input.peek(SIGNATURE_BYTES, NEWLINE);

export function checkUnpackedSize(unpacked: number, packed: number): void {
  if (unpacked <= Math.min(MAX_UNPACKED_BYTES, Math.max(ANY_RATIO_BYTES, packed * MAX_RATIO))) return;
  throw new TooLarge(`unpacks to more than 64 GiB, or to over ${MAX_RATIO} times its size: unpack it first`);
}

/** Whether gzip's magic begins a real member, and is not just three bytes of rubbish in a log. */
async function beginsGzip(bytes: Buffer): Promise<boolean> {
  async function* once(): AsyncGenerator<Buffer> {
    yield bytes;
  }
  try {
    const { value } = await gunzip(new ByteReader(once())).next();
    return !value || !refusalOf(value) || isCompressed(value);
  } catch (error) {
    if (error instanceof Damaged) return false;
    throw error;
  }
}

/** Passes text on up to a gzip member, as `cat api.log api.log.2.gz` gives. UTF-8 never holds gzip's magic. */
async function* textBeforeGzip(input: ByteReader): AsyncGenerator<Buffer> {
  for (let bytes = await input.peek(1); bytes.length > 0; bytes = await input.peek(1)) {
    if (bytes[0] === GZIP_MAGIC[0]) {
      const isMagic = startsWith(await input.peek(GZIP_MAGIC.length), GZIP_MAGIC);
      if (isMagic && (await beginsGzip(await input.peek(SIGNATURE_BYTES)))) return;
    }
    const whole = bytes.indexOf(GZIP_MAGIC, 1);
    const next = whole >= 0 ? whole : bytes.indexOf(GZIP_MAGIC[0], Math.max(1, bytes.length - GZIP_MAGIC.length + 1));
    yield input.take(next < 0 ? bytes.length : next);
  }
}

async function* decompressPart(input: ByteReader, head: Buffer, layer: number): AsyncGenerator<Buffer> {
  const name = nameIn(COMPRESSIONS, head);
  if (!name) return yield* archiveFormatOf(head) ? input : textBeforeGzip(input);
  if (layer === MAX_LAYERS) throw new TooLarge(`is compressed more than ${MAX_LAYERS} times over: unpack it first`);
  yield* decompress(
    name === "gzip" ? gunzip(input) : (await import("./programs.ts")).decompressWith(name, input),
    layer + 1,
  );
}

/** The plain bytes of a stream. A part that follows another starts on a line of its own. */
export async function* decompress(stream: AsyncIterable<Buffer>, layer = 0): AsyncGenerator<Buffer> {
  const input = new ByteReader(stream);
  let unpacked = 0;
  let lastByte = NEWLINE;
  try {
    for (let head = await peekSignature(input); head.length > 0; head = await peekSignature(input)) {
      if (unpacked > 0 && !isCompressed(head) && refusalOf(head)) throw damagedGzip();
      if (lastByte !== NEWLINE) yield Buffer.of(NEWLINE);
      for await (const bytes of decompressPart(input, head, layer)) {
        unpacked += bytes.length;
        if (unpacked > input.pulled) checkUnpackedSize(unpacked, input.pulled);
        lastByte = bytes[bytes.length - 1];
        yield bytes;
      }
    }
  } finally {
    input.close();
  }
}
