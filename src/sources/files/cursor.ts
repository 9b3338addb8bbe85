// A place in one file's text, which it can recognise in a copy of that file.

import { NEWLINE } from "../../util/latin1.ts";
import { decompress } from "../compression/decompress.ts";
import { type Disk, type FileInfo, MARK_BYTES, nextReadSize, type OpenFile, storedBytes } from "./disk.ts";
import { Damaged } from "./errors.ts";
import { uncompressedName } from "./rotation.ts";
import { NOTHING, startsWith, utf8Converter, withoutHole } from "./text.ts";

/** Lets a rotated file that has been compressed be read like any other, though only forwards. */
function unpacking(disk: Disk, file: OpenFile): OpenFile {
  const pieces = decompress(storedBytes(disk, file));
  let held = NOTHING;
  let heldFrom = 0;
  return {
    async read(offset, length): Promise<Buffer> {
      try {
        for (;;) {
          const passed = Math.max(0, Math.min(held.length, offset - heldFrom));
          held = held.subarray(passed);
          heldFrom += passed;
          if (held.length >= length) break;
          const { done, value } = await pieces.next();
          if (done) break;
          held = Buffer.concat([held, value]);
        }
      } catch (error) {
        if (!(error instanceof Damaged)) throw error;
      }
      return held.subarray(0, length);
    },
    close(): void {
      pieces.return(undefined).catch(() => {});
      file.close();
    },
  };
}

export const openRotated = (disk: Disk, info: FileInfo): OpenFile =>
  uncompressedName(info.path) !== info.path ? unpacking(disk, disk.open(info)) : disk.open(info);

export class Cursor {
  /** The file no longer holds what was read from it: it was truncated, or is out of reach. */
  lost = false;
  /** The last read stopped short of the file's end. */
  behind = false;
  midLine = false;
  /** The first bytes that were read. A copy has them even when it was made before the last ones were written. */
  private first?: { offset: number; bytes: Buffer };
  /** The bytes before `offset`. Each read asks for them again, which shows a truncation however far it has regrown. */
  private last = NOTHING;
  private readSize = 0;
  private readonly convert = utf8Converter();

  constructor(
    private readonly disk: Disk,
    public info: FileInfo,
    private file: OpenFile,
    private offset = 0,
  ) {}

  get started(): boolean {
    return this.last.length > 0;
  }

  /** Reads the bytes before its offset, by which it will know its file, when it does not start at the beginning. */
  async loadMark(): Promise<void> {
    const offset = Math.max(0, this.offset - MARK_BYTES);
    if (this.offset > 0) this.remember(offset, (await this.file.read(offset, this.offset - offset)) ?? NOTHING);
  }

  /** The next piece of text, which may be empty. */
  async read(): Promise<Buffer> {
    this.readSize = nextReadSize(this.disk, this.readSize);
    const bytes = await this.file.read(this.offset - this.last.length, this.last.length + this.readSize);
    this.lost = !bytes || !startsWith(bytes, this.last);
    const fresh = bytes && !this.lost ? bytes.subarray(this.last.length) : NOTHING;
    this.behind = fresh.length === this.readSize;
    if (!bytes || fresh.length === 0) return NOTHING;
    this.remember(this.offset - this.last.length, bytes);
    this.offset += fresh.length;
    const text = this.convert(fresh);
    if (text.length > 0) this.midLine = text[text.length - 1] !== NEWLINE;
    return text;
  }

  /** Whether a file holds its text; if it has more to give, the cursor moves there. A `partial` copy need only start alike. */
  async recognise(info: FileInfo, partial: boolean): Promise<boolean> {
    const mark = partial ? this.first : { offset: this.offset - this.last.length, bytes: this.last };
    if (!mark || !this.started) return false;
    const file = openRotated(this.disk, info);
    const found = (await file.read(mark.offset, mark.bytes.length)) ?? NOTHING;
    const same = found.length > 0 && (partial ? startsWith(mark.bytes, found) : found.equals(mark.bytes));
    const elsewhere = info.id !== this.info.id || info.path !== this.info.path;
    const moves = same && elsewhere && (this.lost || !partial);
    (moves ? this.file : file).close();
    if (moves) [this.info, this.file, this.lost] = [info, file, false];
    return same;
  }

  close(): void {
    this.file.close();
  }

  private remember(offset: number, bytes: Buffer): void {
    // Copies, so that a large read is not kept alive for the sake of its two ends.
    this.last = Buffer.from(bytes.subarray(-MARK_BYTES));
    if (this.first) return;
    const text = withoutHole(bytes);
    if (text.length === 0) return;
    this.first = { offset: offset + bytes.length - text.length, bytes: Buffer.from(text.subarray(0, MARK_BYTES)) };
  }
}
