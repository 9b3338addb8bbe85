// The local disk. Small operations are synchronous: a trip through the thread pool costs more than they do.

import fs from "node:fs";
import { dirname, join } from "node:path";
import { getSystemErrorMap, promisify } from "node:util";
import { messageOf } from "../../util/errors.ts";
import { mayKeepOpen } from "./descriptors.ts";
import type { Disk, FileInfo, FoundFile, Listing, OpenFile } from "./disk.ts";
import { Unreadable } from "./errors.ts";

const SMALL_READ_BYTES = 64 * 1024;
const LINK_TO_NOTHING: unknown[] = ["ENOENT", "ELOOP"];
const readInBackground = promisify(fs.read);

export function cannotBeRead(error: unknown): string {
  const { code, errno } = error as NodeJS.ErrnoException;
  if (code === "ENOENT") return "does not exist: check the path";
  if (code === "EACCES") return "cannot be read: permission denied; run kaplore as a user who may read it";
  return `cannot be read: ${getSystemErrorMap().get(errno ?? 0)?.[1] ?? messageOf(error)}`;
}

// An inode can pass 2^53 on overlay and network file systems.
const statOf = (path: string): fs.BigIntStats => fs.statSync(path, { bigint: true });
const idOf = (stats: fs.BigIntStats): string => `${stats.dev}:${stats.ino}`;
const infoOf = (path: string, stats: fs.BigIntStats): FileInfo => ({
  path,
  id: idOf(stats),
  size: Number(stats.size),
  modified: Number(stats.mtimeMs),
});

function fileAt(path: string): FileInfo | undefined {
  try {
    const stats = statOf(path);
    return stats.isFile() ? infoOf(path, stats) : undefined;
  } catch {
    return undefined;
  }
}

function find(input: string): Listing {
  const files: FoundFile[] = [];
  const problems: string[] = [];
  const skipped: string[] = [];
  const visited = new Set<string>();
  function visit(path: string): void {
    try {
      const stats = statOf(path);
      if (stats.isFile()) {
        files.push({ ...infoOf(path, stats), real: fs.realpathSync.native(path), named: path === input });
      } else if (!stats.isDirectory()) {
        if (path === input) problems.push(`${path} is a device, a socket or a pipe, not a file`);
        else skipped.push(path);
      } else if (!visited.has(idOf(stats))) {
        visited.add(idOf(stats));
        for (const name of fs.readdirSync(path).sort()) if (!name.startsWith(".")) visit(join(path, name));
      }
    } catch (error) {
      if (path !== input && LINK_TO_NOTHING.includes((error as NodeJS.ErrnoException).code)) skipped.push(path);
      else problems.push(`${path} ${cannotBeRead(error)}`);
    }
  }
  visit(input);
  return { files, problems, skipped };
}

function list(directory: string, start: string): FileInfo[] {
  try {
    const names = fs.readdirSync(directory).filter((name) => name.startsWith(start));
    return names.flatMap((name) => fileAt(join(directory, name)) ?? []);
  } catch {
    return [];
  }
}

/** Opens a file that may have been renamed within its directory since it was listed. */
function descriptorOf(file: FileInfo): number | undefined {
  const { path, id } = file;
  const now = fileAt(path)?.id === id ? path : list(dirname(path), "").find((other) => other.id === id)?.path;
  if (now === undefined) return undefined;
  try {
    const descriptor = fs.openSync(now, "r");
    if (idOf(fs.fstatSync(descriptor, { bigint: true })) === id) return descriptor;
    fs.closeSync(descriptor);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "ENOENT") throw new Unreadable(cannotBeRead(error));
  }
  return descriptorOf(file);
}

/** A long read runs in the background only if the descriptor is kept: many at once would use them all up. */
async function readFrom(fd: number, offset: number, length: number, isKept: boolean): Promise<Buffer> {
  try {
    const bytes = Buffer.allocUnsafe(Math.max(0, Math.min(length, fs.fstatSync(fd).size - offset)));
    const count =
      isKept && bytes.length > SMALL_READ_BYTES
        ? (await readInBackground(fd, bytes, 0, bytes.length, offset)).bytesRead
        : fs.readSync(fd, bytes, 0, bytes.length, offset);
    return bytes.subarray(0, count);
  } catch (error) {
    throw new Unreadable(cannotBeRead(error));
  } finally {
    if (!isKept) fs.closeSync(fd);
  }
}

/** The file is held open, so that it can be read after its removal. Short of descriptors, each read opens it again. */
function open(file: FileInfo): OpenFile {
  let kept = descriptorOf(file);
  const reopens = kept !== undefined && !mayKeepOpen(kept);
  function close(): void {
    if (kept !== undefined) fs.closeSync(kept);
    kept = undefined;
  }
  if (reopens) close();
  return {
    async read(offset, length): Promise<Buffer | undefined> {
      const fd = reopens ? descriptorOf(file) : kept;
      return fd === undefined ? undefined : readFrom(fd, offset, length, !reopens);
    },
    close,
  };
}

export const localDisk: Disk = {
  prefix: "",
  pollMs: 50,
  readBytes: 2 ** 20,
  find: async (input) => find(input),
  list: async (directory, start) => list(directory, start),
  stat: async (path) => fileAt(path),
  open,
};
