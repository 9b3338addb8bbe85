// What a stored file holds, as UTF-8.

import { type Disk, type FileInfo, type OpenFile, storedBytes, Unreadable } from "./disk.ts";
import { BrokenGzip, gunzip, isGzip } from "./gzip.ts";
import { BINARY, markedEncoding, NOTHING, refusalOf, SAMPLE_BYTES, utf8Converter } from "./text.ts";

export type Content = {
  /** `marked` is UTF-8 that starts with a byte-order mark or a hole. */
  form: "plain" | "marked" | "utf-16" | "gzip";
  /** Its first few thousand characters. */
  sample: string;
};

export async function* toUtf8(pieces: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  const convert = utf8Converter();
  for await (const piece of pieces) {
    const text = convert(piece);
    if (text.length > 0) yield text;
  }
}

export function unpackedBytes(disk: Disk, file: OpenFile): AsyncGenerator<Buffer> {
  return gunzip(storedBytes(disk, file), () => storedBytes(disk, file));
}

/** The text from an offset, which must be 0 for gzip and UTF-16. */
export const textOf = (disk: Disk, file: OpenFile, { form }: Content, from = 0): AsyncGenerator<Buffer> =>
  toUtf8(form === "gzip" ? unpackedBytes(disk, file) : storedBytes(disk, file, from));

async function unpackedHead(head: Buffer): Promise<Buffer> {
  async function* once(): AsyncGenerator<Buffer> {
    yield head;
  }
  try {
    for await (const bytes of gunzip(once(), once)) return bytes;
  } catch (error) {
    if (!(error instanceof BrokenGzip)) throw error;
    throw new Unreadable("is a gzip file that is cut or damaged before its first line: fetch it again");
  }
  return NOTHING;
}

function formOf(head: Buffer): Content["form"] {
  if (isGzip(head)) return "gzip";
  const encoding = markedEncoding(head);
  if (encoding?.startsWith("utf-16")) return "utf-16";
  return encoding || head[0] === 0 ? "marked" : "plain";
}

/** Looks at a file's first bytes, and throws `Unreadable` unless they are text. */
export async function inspect(disk: Disk, info: FileInfo): Promise<Content> {
  const file = disk.open(info);
  try {
    const head = (await file.read(0, SAMPLE_BYTES)) ?? NOTHING;
    const form = formOf(head);
    let text = utf8Converter()(form === "gzip" ? await unpackedHead(head) : head);
    if (text.length === 0 && head[0] === 0) {
      // A hole may be gigabytes long, so the file is judged by its end.
      text = utf8Converter()((await file.read(Math.max(0, info.size - SAMPLE_BYTES), SAMPLE_BYTES)) ?? NOTHING);
      if (text.length === 0) throw new Unreadable(BINARY);
    }
    const refusal = refusalOf(text);
    if (refusal) throw new Unreadable(refusal);
    return { form, sample: text.toString("utf8", 0, SAMPLE_BYTES) };
  } finally {
    file.close();
  }
}
