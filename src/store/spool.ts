// Holds the text that cannot be read again where it came from: a little in memory, the rest in nameless files.
import { closeSync, mkdtempSync, openSync, rmSync, statfsSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { messageOf, UserError } from "../util/errors.ts";
import type { Text } from "./text.ts";

const MEMORY_BYTES = 16 * 2 ** 20;
const MAX_FILE_BYTES = 64 * 2 ** 20;
/** On a node the disk may be etcd's, so this much is always left free, or a tenth of a small disk. */
const RESERVE_BYTES = 2 ** 30;

type SpoolFile = { fd: number; length: number; users: number };

const noRoom = (reason: string): UserError =>
  new UserError(`stopped reading: ${reason}; set TMPDIR to a roomier folder, or read less with --tail or --keep`);

/** The name is gone before any text is written, so the file is private and no exit can leave it behind. */
function namelessFile(): number {
  const folder = mkdtempSync(join(tmpdir(), "kaplore-"));
  const fd = openSync(join(folder, "spool"), "wx+", 0o600);
  rmSync(folder, { recursive: true });
  return fd;
}

function checkRoom(bytes: number): void {
  const { bavail, blocks, bsize } = statfsSync(tmpdir());
  if (bavail * bsize - bytes < Math.min(RESERVE_BYTES, (blocks * bsize) / 10))
    throw noRoom(`${tmpdir()} is nearly full`);
}

export class Spool {
  readonly #fileBytes: number;
  readonly #files = new Map<number, SpoolFile>();
  readonly #inMemory = new WeakSet<Text>();
  #current: SpoolFile | undefined;
  #memoryBytes = 0;

  /** Space comes back a whole file at a time, so files are small beside what is to be kept. */
  constructor(keepBytes: number) {
    this.#fileBytes = Math.min(MAX_FILE_BYTES, keepBytes / 16);
  }

  put(bytes: Buffer): Text {
    if (this.#memoryBytes + bytes.length <= MEMORY_BYTES) {
      const text = { bytes, length: bytes.length };
      this.#memoryBytes += bytes.length;
      this.#inMemory.add(text);
      return text;
    }
    try {
      return this.#write(bytes);
    } catch (error) {
      throw error instanceof UserError ? error : noRoom(`cannot write to ${tmpdir()} (${messageOf(error)})`);
    }
  }

  /** Text that this spool does not hold is ignored. */
  release(text: Text): void {
    if (this.#inMemory.delete(text)) this.#memoryBytes -= text.length;
    const file = "fd" in text ? this.#files.get(text.fd) : undefined;
    if (!file || --file.users > 0) return;
    if (file === this.#current) this.#current = undefined;
    this.#files.delete(file.fd);
    closeSync(file.fd);
  }

  close(): void {
    for (const fd of this.#files.keys()) closeSync(fd);
    this.#files.clear();
  }

  #write(bytes: Buffer): Text {
    checkRoom(bytes.length);
    if (!this.#current || this.#current.length >= this.#fileBytes) {
      this.#current = { fd: namelessFile(), length: 0, users: 0 };
      this.#files.set(this.#current.fd, this.#current);
    }
    const file = this.#current;
    writeFileSync(file.fd, bytes);
    file.users++;
    file.length += bytes.length;
    return { fd: file.fd, offset: file.length - bytes.length, length: bytes.length };
  }
}
