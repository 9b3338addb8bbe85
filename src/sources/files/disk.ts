// The little that reading and following need of a file system. The local disk and ssh both supply it.

import type { Arrival, Source } from "../source.ts";
import { Unreadable } from "./errors.ts";
import { NOTHING, startsWith } from "./text.ts";

export type FileInfo = {
  path: string;
  /** Device and inode: the same after a rename, and through any link. */
  id: string;
  size: number;
  /** Milliseconds since 1970. */
  modified: number;
  /** Set for a member of an archive, which is read from here and not from the disk. */
  extracted?: OpenFile & { place: FilePlace };
};

export type FoundFile = FileInfo & {
  /** The path with its symbolic links resolved, which is where its rotated files are. */
  real: string;
  /** The user named it, rather than a directory that holds it. */
  named: boolean;
};

/** Bytes in an open file. */
export type FilePlace = { fd: number; offset: number; length: number };

/** A member of an archive has, in place of a `path`, the `place` to which it has been unpacked. */
export type FileSource = Source & { place?: FilePlace };

/** Stays with its file through a rename. */
export type OpenFile = {
  /** Fewer bytes than asked means the end of the file; `undefined`, that it can no longer be reached. */
  read(offset: number, length: number): Promise<Buffer | undefined>;
  close(): void;
};

/** What an input names, at any depth. */
export type Listing = {
  files: FoundFile[];
  /** A line on each place that could not be searched. */
  problems: string[];
  /** The paths of what is no file, such as a socket or a link to nothing. */
  skipped?: string[];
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
  find(input: string): Promise<Listing>;
  /** The files of one directory whose names start so. */
  list(directory: string, start: string): Promise<FileInfo[]>;
  stat(path: string): Promise<FileInfo | undefined>;
  /** Opening and reading throw `Unreadable` when the file is there but refuses. */
  open(file: FileInfo): OpenFile;
  /** Tells of a connection that is lost, and of its return with `undefined`, until the signal aborts. */
  watchConnection?(listener: (trouble: string | undefined) => void, signal: AbortSignal): void;
};

export const openFile = (disk: Disk, info: FileInfo): OpenFile => info.extracted ?? disk.open(info);

export const note = (text: string): Arrival => ({ type: "note", text });

const FIRST_READ_BYTES = 256 * 1024;

/** Reads start small, so that the first rows come at once on a slow link, and grow to the disk's best size. */
export const nextReadSize = (disk: Disk, last = 0): number =>
  Math.min(disk.readBytes, Math.max(FIRST_READ_BYTES, last * 4));

/** Each read asks again for this much of the last. Several lines, so that other text cannot pass for them. */
export const MARK_BYTES = 1024;

/** A file's stored bytes from an offset to its end. It never joins the text of a file to that of its rewrite. */
export async function* storedBytes(disk: Disk, file: OpenFile, from = 0): AsyncGenerator<Buffer> {
  let mark = NOTHING;
  for (let offset = from, length = nextReadSize(disk); ; length = nextReadSize(disk, length)) {
    const bytes = await file.read(offset - mark.length, mark.length + length);
    if (!bytes) throw new Unreadable("was removed while it was being read");
    if (!startsWith(bytes, mark)) throw new Unreadable("was truncated or rewritten while it was being read");
    const fresh = bytes.subarray(mark.length);
    mark = Buffer.from(fresh.subarray(-MARK_BYTES));
    if (fresh.length > 0) yield fresh;
    if (fresh.length < length) return;
    offset += length;
  }
}
