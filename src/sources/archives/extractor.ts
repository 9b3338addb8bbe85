// Opens archives as directories. The members that may be logs are copied, one after another, into a single file that
// has no name. So no member is written under its own name, and any number of them take one descriptor.

import { closeSync, readSync } from "node:fs";
import { posix } from "node:path";
import { appendToTempFile, openTempFile } from "../../util/temp-file.ts";
import { ByteReader } from "../compression/byte-reader.ts";
import { type ArchiveFormat, archiveFormatOf, checkUnpackedSize, isCompressed } from "../compression/decompress.ts";
import type { FoundFile } from "../files/disk.ts";
import { TooLarge, Unreadable } from "../files/errors.ts";
import { isRuledOutByPath, seemsALog } from "../files/layouts.ts";
import type { Omissions } from "../files/omissions.ts";
import { SAMPLE_BYTES, utf8Converter } from "../files/text.ts";
import type { Member } from "./member.ts";
import { tarMembers } from "./tar.ts";
import { zipMembers } from "./zip.ts";

const MAX_MEMBERS = 500_000;
const MAX_NESTING = 4;

const READERS = { tar: tarMembers, zip: zipMembers };

/** Hidden files, and what git and macOS add. Other hidden folders, such as `.minikube`, were packed on purpose. */
const HIDDEN = /(^|\/)(\.[^/]*$|\.git\/|__MACOSX\/)/;

export type Archive = {
  path: string;
  format: ArchiveFormat;
  /** With any compression taken off. */
  bytes: AsyncIterable<Buffer>;
  /** How many archives it lies in. */
  nesting: number;
  /** The stored size of the outermost of them, or as much of it as has arrived. */
  packedSize(): number;
};

const mayHoldLogs = (path: string, head: Buffer): boolean =>
  isCompressed(head) ||
  archiveFormatOf(head) !== undefined ||
  seemsALog(path, utf8Converter()(head).toString("latin1", 0, SAMPLE_BYTES));

export class Extractor {
  readonly #fd = openTempFile();
  readonly #omissions: Omissions;
  #length = 0;
  #memberCount = 0;
  /** What `#length` was when the present outermost archive was begun. */
  #outermostStart = 0;

  constructor(omissions: Omissions, signal: AbortSignal) {
    this.#omissions = omissions;
    signal.addEventListener("abort", () => closeSync(this.#fd));
  }

  /** Takes one archive at a time. Damage after the first member is a loss; before it, `Unreadable` is thrown. */
  async extract(archive: Archive): Promise<FoundFile[]> {
    if (archive.nesting >= MAX_NESTING) throw new TooLarge(`lies in ${MAX_NESTING} other archives: unpack them first`);
    if (archive.nesting === 0) this.#outermostStart = this.#length;
    const files: FoundFile[] = [];
    const countBefore = this.#memberCount;
    try {
      for await (const member of READERS[archive.format](archive.bytes)) {
        if (++this.#memberCount > MAX_MEMBERS) throw new TooLarge("has over 500,000 members: unpack it first");
        const name = posix.normalize(`/${member.name}`);
        if (!HIDDEN.test(name)) files.push(...(await this.#copy(archive, archive.path + name, member)));
      }
    } catch (error) {
      if (!(error instanceof Unreadable) || this.#memberCount === countBefore) throw error;
      this.#omissions.lose(archive.path, error.message);
    }
    return files.sort((a, b) => (a.path < b.path ? -1 : 1));
  }

  async #copy(archive: Archive, path: string, member: Member): Promise<FoundFile[]> {
    const start = this.#length;
    const content = new ByteReader(member.read());
    try {
      if (isRuledOutByPath(path) || !mayHoldLogs(path, await content.peek(SAMPLE_BYTES))) {
        this.#omissions.skip(path);
        return [];
      }
      for await (const bytes of content) {
        checkUnpackedSize(this.#length + bytes.length - this.#outermostStart, archive.packedSize());
        appendToTempFile(this.#fd, bytes);
        this.#length += bytes.length;
      }
    } catch (error) {
      if (!(error instanceof Unreadable)) throw error;
      this.#omissions.lose(path, error.message);
      if (this.#length === start) return [];
    } finally {
      content.close();
    }
    const size = this.#length - start;
    const id = `member ${this.#memberCount}`;
    return [
      { path, real: path, id, size, modified: member.modified, named: false, extracted: this.#open(start, size) },
    ];
  }

  #open(start: number, size: number): FoundFile["extracted"] {
    return {
      place: { fd: this.#fd, offset: start, length: size },
      read: async (offset, length): Promise<Buffer> => {
        const bytes = Buffer.allocUnsafe(Math.max(0, Math.min(length, size - offset)));
        return bytes.subarray(0, readSync(this.#fd, bytes, 0, bytes.length, start + offset));
      },
      close(): void {},
    };
  }
}
