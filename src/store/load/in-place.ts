// A plain file is indexed where it lies, by every thread at once, for as long as it is plain.
import { closeSync, openSync } from "node:fs";
import { BLOCK_BYTES } from "../../decode/limits.ts";
import { wrappingOf } from "../../decode/repair/broken-lines.ts";
import { beginsPlainly } from "../../decode/split.ts";
import { mayKeepOpen } from "../../sources/files/descriptors.ts";
import { PROGRAM_SAMPLE_BYTES } from "../instances.ts";
import { INDEX_JOB } from "../jobs/index-job.ts";
import { inOrder } from "../jobs/pool.ts";
import { type FileText, readText, snapshotText } from "../text.ts";
import type { Loading } from "./loading.ts";

/** A smaller file is copied instead: it then needs no descriptor, and cannot change under its reader. */
export const IN_PLACE_BYTES = 2 * BLOCK_BYTES;
/** The first rows come sooner from a short first segment, and a file that is not plain wastes less. */
export const FIRST_BYTES = 128 * 1024;

/** `file` is the file held open, if it could be. */
export type Position = { offset: number; line: number; file?: FileText };

function* ranges(from: number, length: number): Generator<[number, number]> {
  for (let at = from; at < length; at += BLOCK_BYTES) yield [at, at + BLOCK_BYTES];
}

/** Nothing if the file has been rotated away or descriptors are short. The source then reads it, or says why not. */
function holdOpen(path: string, head: Buffer = Buffer.alloc(0)): FileText | undefined {
  let fd: number | undefined;
  try {
    fd = openSync(path, "r");
    const file = snapshotText(fd);
    if (mayKeepOpen(fd) && readText(file, 0, head.length).equals(head)) return file;
  } catch {
    // The source meets the same trouble, and words it.
  }
  if (fd !== undefined) closeSync(fd);
  return undefined;
}

/** Gives the place from which the rest has to be decoded, or nothing if the file was plain to its end. */
export async function loadInPlace(loading: Loading, path: string): Promise<Position | undefined> {
  const { input, pool, signal } = loading;
  const file = holdOpen(path, input.source.head);
  if (!file) return { offset: 0, line: 1 };
  signal.addEventListener("abort", () => closeSync(file.fd));
  pool.expect(file.length);
  const start = readText(file, 0, Math.min(file.length, PROGRAM_SAMPLE_BYTES));
  if (!beginsPlainly(start.toString("latin1")) || wrappingOf(start)) return { offset: 0, line: 1, file };
  input.instances.learn({ bytes: start });
  const options = { ...loading.indexOptions, programs: input.instances.programsOf(undefined) };
  let lineBase = 0;
  for (const batch of [[[0, FIRST_BYTES]], ranges(FIRST_BYTES, file.length)]) {
    for await (const result of inOrder(batch, ([from, to]) =>
      pool.run(INDEX_JOB, { ...options, range: { file, from, to } }, signal),
    )) {
      if (!result.plain) return { offset: input.bytesInPlace, line: lineBase + 1, file };
      const { lineCount, ...found } = result.plain;
      input.bytesInPlace += found.text.length;
      if (lineCount) loading.add({ ...found, lineBase }, result);
      lineBase += lineCount;
      await loading.room();
    }
  }
  return undefined;
}
