// Holds the text that cannot be read again where it came from: a little in memory, the rest in nameless files.
import { closeSync } from "node:fs";
import { appendToTempFile, openTempFile } from "../util/temp-file.ts";
import { inMemory, type Text } from "./text.ts";

const MEMORY_BYTES = 16 * 2 ** 20;
const MAX_FILE_BYTES = 64 * 2 ** 20;

type SpoolFile = { fd: number; length: number; users: number };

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
      const text = inMemory(bytes);
      this.#memoryBytes += bytes.length;
      this.#inMemory.add(text);
      return text;
    }
    return this.#write(bytes);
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
    if (!this.#current || this.#current.length >= this.#fileBytes) {
      this.#current = { fd: openTempFile(), length: 0, users: 0 };
      this.#files.set(this.#current.fd, this.#current);
    }
    const file = this.#current;
    appendToTempFile(file.fd, bytes);
    file.users++;
    file.length += bytes.length;
    return { fd: file.fd, offset: file.length - bytes.length, length: bytes.length };
  }
}
