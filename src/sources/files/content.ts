// What a stored file holds, as UTF-8.

import { ByteReader } from "../compression/byte-reader.ts";
import { type ArchiveFormat, archiveFormatOf, decompress, isCompressed } from "../compression/decompress.ts";
import { type Disk, type FileInfo, type FoundFile, MARK_BYTES, type OpenFile, openFile, storedBytes } from "./disk.ts";
import { Damaged, ignoreUnreadable, NotText, Unreadable } from "./errors.ts";
import { BINARY, markedEncoding, NOTHING, refusalOf, SAMPLE_BYTES, utf8Converter } from "./text.ts";

export type Content = {
  /** `marked` is UTF-8 that starts with a byte-order mark or a hole. */
  form: "plain" | "marked" | "utf-16" | "compressed";
  /** Its first stored bytes, which show later whether it is still the same file. */
  head: Buffer;
  /** The first few thousand bytes of its text, read as Latin-1. */
  sample: string;
  /** Set if it holds other files, and no text of its own. */
  archive?: ArchiveFormat;
};

export type LogFile = FoundFile & Content;

/** Whether its text can be read from any offset. */
export const isSeekable = ({ form }: Content): boolean => form === "plain" || form === "marked";

export async function* toUtf8(pieces: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  const convert = utf8Converter();
  for await (const piece of pieces) {
    const text = convert(piece);
    if (text.length > 0) yield text;
  }
}

/** The text from an offset, which must be 0 unless the file is seekable. */
export const textOf = (disk: Disk, file: OpenFile, from = 0): AsyncGenerator<Buffer> =>
  toUtf8(decompress(storedBytes(disk, file, from)));

/** A file's text up to where it cannot be read, for comparing it with another. Reading it in earnest reports that. */
export async function* readableText(disk: Disk, info: FileInfo, from = 0): AsyncGenerator<Buffer> {
  let file: OpenFile | undefined;
  try {
    file = openFile(disk, info);
    yield* textOf(disk, file, from);
  } catch (error) {
    ignoreUnreadable(error);
  } finally {
    file?.close();
  }
}

async function decompressedStart(disk: Disk, file: OpenFile, start: Buffer): Promise<Buffer> {
  async function* stored(): AsyncGenerator<Buffer> {
    yield start;
    yield* storedBytes(disk, file, start.length);
  }
  const plain = new ByteReader(decompress(stored()));
  try {
    return await plain.peek(SAMPLE_BYTES);
  } catch (error) {
    if (!(error instanceof Damaged)) throw error;
    const readable = plain.take(Infinity);
    if (readable.length > 0) return readable;
    throw new Damaged("is compressed, and cut or damaged before its first line: fetch it again");
  } finally {
    plain.close();
  }
}

function formOf(start: Buffer): Content["form"] {
  if (isCompressed(start)) return "compressed";
  const encoding = markedEncoding(start);
  if (encoding?.startsWith("utf-16")) return "utf-16";
  return encoding || start[0] === 0 ? "marked" : "plain";
}

/** Looks at a file's first bytes, and throws `Unreadable` unless they are text or an archive. */
export async function inspect(disk: Disk, info: FileInfo): Promise<Content> {
  const file = openFile(disk, info);
  try {
    const start = await file.read(0, SAMPLE_BYTES);
    if (!start) throw new Unreadable("was removed before it could be read");
    const form = formOf(start);
    const head = Buffer.from(start.subarray(0, MARK_BYTES));
    const plain = form === "compressed" ? await decompressedStart(disk, file, start) : start;
    const archive = archiveFormatOf(plain);
    if (archive) return { form, head, sample: "", archive };
    let text = utf8Converter()(plain);
    if (text.length === 0 && start[0] === 0) {
      // A hole may be gigabytes long, so the file is judged by its end.
      text = utf8Converter()((await file.read(Math.max(0, info.size - SAMPLE_BYTES), SAMPLE_BYTES)) ?? NOTHING);
      if (text.length === 0) throw new NotText(BINARY);
    }
    const refusal = refusalOf(text);
    if (refusal) throw new NotText(refusal);
    return { form, head, sample: text.toString("latin1", 0, SAMPLE_BYTES) };
  } finally {
    file.close();
  }
}
