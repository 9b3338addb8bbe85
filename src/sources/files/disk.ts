// The little that reading and following need of a file system. The local disk and ssh both supply it.

import type { Arrival } from "../source.ts";

export type FileInfo = {
  path: string;
  /** Device and inode: the same after a rename, and through any link. */
  id: string;
  size: number;
  /** Milliseconds since 1970. */
  modified: number;
};

export type FoundFile = FileInfo & {
  /** The path with its symbolic links resolved, which is where its rotated files are. */
  real: string;
  /** The user named it, rather than a directory that holds it. */
  named: boolean;
};

/** Stays with its file through a rename. */
export type OpenFile = {
  /** Fewer bytes than asked means the end of the file; `undefined`, that it can no longer be reached. */
  read(offset: number, length: number): Promise<Buffer | undefined>;
  close(): void;
};

export type Disk = {
  /** What goes before a path in a message: nothing, or `host:`. */
  prefix: string;
  /** A path's place in full, as `host:/path`. Without it, the prefix and the path. */
  locate?(path: string): string;
  pollMs: number;
  /** How long to wait before the next poll of a log that last changed so long ago. Without it, `pollMs`. */
  pollDelay?(idleMs: number): number;
  /** The most that is worth asking for in one read. */
  readBytes: number;
  /** The files that an input names, at any depth, and a line on each place that could not be searched. */
  find(input: string): Promise<{ files: FoundFile[]; problems: string[] }>;
  /** The files of one directory whose names start so. */
  list(directory: string, start: string): Promise<FileInfo[]>;
  stat(path: string): Promise<FileInfo | undefined>;
  /** Opening and reading throw `Unreadable` when the file is there but refuses. */
  open(file: FileInfo): OpenFile;
  /** Tells of a connection that is lost, and of its return with `undefined`, until the signal aborts. */
  watchConnection?(listener: (trouble: string | undefined) => void, signal: AbortSignal): void;
};

/** Its message completes a sentence that starts with the file's name. */
export class Unreadable extends Error {}

export const note = (text: string): Arrival => ({ type: "note", text });

const FIRST_READ_BYTES = 256 * 1024;

/** Reads start small, so that the first rows come at once on a slow link, and grow to the disk's best size. */
export const nextReadSize = (disk: Disk, last = 0): number =>
  Math.min(disk.readBytes, Math.max(FIRST_READ_BYTES, last * 4));

/** A file's stored bytes from an offset to its end. */
export async function* storedBytes(disk: Disk, file: OpenFile, from = 0): AsyncGenerator<Buffer> {
  for (let offset = from, length = nextReadSize(disk); ; length = nextReadSize(disk, length)) {
    const bytes = await file.read(offset, length);
    if (!bytes) throw new Unreadable("was removed while it was being read");
    if (bytes.length > 0) yield bytes;
    if (bytes.length < length) return;
    offset += length;
  }
}
