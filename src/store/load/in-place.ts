// A plain file needs no decoder. It is indexed where it lies, by every thread at once, for as long as it is plain.
import { closeSync, openSync } from "node:fs";
import { BLOCK_BYTES } from "../../decode/limits.ts";
import { wrappingOf } from "../../decode/repair/broken-lines.ts";
import { beginsPlainly } from "../../decode/split.ts";
import { mayKeepOpen } from "../../sources/files/descriptors.ts";
import type { FileSource } from "../../sources/files/disk.ts";
import { PROGRAM_SAMPLE_BYTES } from "../instances.ts";
import { INDEX_JOB, type IndexTask } from "../jobs/index-job.ts";
import { inOrder } from "../jobs/pool.ts";
import { type FileText, inMemory, readText, snapshotText } from "../text.ts";
import type { Loading } from "./loading.ts";

/** A smaller file is copied instead: it then needs no descriptor, and cannot change under its reader. */
const IN_PLACE_BYTES = 2 * BLOCK_BYTES;
/** The first rows come sooner from a short first segment, and a file that is not plain wastes less. */
export const FIRST_BYTES = 48 * 1024;

/** `file` is the file held open, if it could be. */
export type Position = { offset: number; line: number; file?: FileText };

const START: Position = { offset: 0, line: 1 };

function* ranges(from: number, length: number): Generator<[number, number]> {
  for (let at = from; at < length; at += BLOCK_BYTES) yield [at, at + BLOCK_BYTES];
}

/** Nothing if the file has been rotated away or cannot be opened. The source then reads it, or says why not. */
function openText(path: string, head: Buffer = Buffer.alloc(0)): FileText | undefined {
  let fd: number | undefined;
  try {
    fd = openSync(path, "r");
    const file = snapshotText(fd);
    if (readText(file, 0, head.length).equals(head)) return file;
  } catch {
    // The source meets the same trouble, and words it.
  }
  if (fd !== undefined) closeSync(fd);
  return undefined;
}

/** The options for indexing a file that begins so, if it may be plain. */
function plainOptions({ input, indexOptions }: Loading, start: Buffer): IndexTask | undefined {
  if (!beginsPlainly(start.toString("latin1")) || wrappingOf(start)) return undefined;
  input.instances.learn({ bytes: start });
  return { ...indexOptions, programs: input.instances.programsOf(undefined) };
}

async function loadCopy(loading: Loading, bytes: Buffer): Promise<Position | undefined> {
  const { input, pool, spool, signal } = loading;
  const options = plainOptions(loading, bytes.subarray(0, PROGRAM_SAMPLE_BYTES));
  if (!options) return START;
  pool.expect(bytes.length);
  const result = await pool.run(INDEX_JOB, { ...options, range: inMemory(bytes) }, signal);
  if (!result.plain) return START;
  loading.add({ text: spool.put(bytes), starts: result.plain.starts, lineBase: 0 }, result);
  input.bytesInPlace = bytes.length;
  await loading.room();
  return undefined;
}

async function loadRanges(loading: Loading, file: FileText): Promise<Position | undefined> {
  const { input, pool, signal } = loading;
  pool.expect(file.length);
  const options = plainOptions(loading, readText(file, 0, Math.min(file.length, PROGRAM_SAMPLE_BYTES)));
  if (!options) return { ...START, file };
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

/**
 * Gives the place from which the rest has to be decoded, or nothing if the file was plain to its end.
 * `loadingOf` is told whether the text will stay in the file.
 */
export async function loadPlain(
  { path, head, place }: FileSource,
  loadingOf: (isInPlace: boolean) => Loading,
): Promise<Position | undefined> {
  if (place) {
    return place.length < IN_PLACE_BYTES
      ? loadCopy(loadingOf(false), readText(place))
      : loadRanges(loadingOf(true), place);
  }
  const file = path === undefined ? undefined : openText(path, head);
  if (!file) return START;
  if (file.length >= IN_PLACE_BYTES && mayKeepOpen(file.fd)) {
    const loading = loadingOf(true);
    loading.signal.addEventListener("abort", () => closeSync(file.fd));
    return loadRanges(loading, file);
  }
  try {
    return file.length < IN_PLACE_BYTES ? loadCopy(loadingOf(false), readText(file)) : START;
  } catch {
    return START;
  } finally {
    closeSync(file.fd);
  }
}
