// Finding the last lines of a log.

import { NEWLINE } from "../../util/latin1.ts";
import type { OpenFile } from "./disk.ts";
import { NOTHING } from "./text.ts";

const FIRST_STEP_BYTES = 64 * 1024;
const LONGEST_STEP_BYTES = 4 * 2 ** 20;

export function countLines(bytes: Buffer): number {
  let count = 0;
  for (let at = bytes.indexOf(NEWLINE); at >= 0; at = bytes.indexOf(NEWLINE, at + 1)) count++;
  return count;
}

/** Where the last `wanted` whole lines start, reading backwards, and how many more the file lacks. */
export async function tailOffset(
  file: Pick<OpenFile, "read">,
  size: number,
  wanted: number,
): Promise<{ offset: number; missing: number }> {
  let seen = 0;
  for (let end = size, step = FIRST_STEP_BYTES; end > 0; step = Math.min(step * 4, LONGEST_STEP_BYTES)) {
    const start = Math.max(0, end - step);
    const bytes = (await file.read(start, end - start)) ?? NOTHING;
    for (let at = bytes.length; at > 0; ) {
      at = bytes.lastIndexOf(NEWLINE, at - 1);
      if (at >= 0 && seen++ === wanted) return { offset: start + at + 1, missing: 0 };
    }
    end = start;
  }
  return { offset: 0, missing: wanted - seen };
}

/** Keeps the last lines of text that can only be read forwards. */
export class LastLines {
  private readonly pieces: { bytes: Buffer; lines: number }[] = [];
  private lines = 0;

  constructor(private readonly wanted: number) {}

  add(bytes: Buffer): void {
    const lines = countLines(bytes);
    this.pieces.push({ bytes, lines });
    this.lines += lines;
    while (this.lines - this.pieces[0].lines > this.wanted) this.lines -= this.pieces.shift()?.lines ?? 0;
  }

  async take(): Promise<{ bytes: Buffer; missing: number }> {
    const all = Buffer.concat(this.pieces.map(({ bytes }) => bytes));
    const read = async (start: number, length: number): Promise<Buffer> => all.subarray(start, start + length);
    const { offset, missing } = await tailOffset({ read }, all.length, this.wanted);
    return { bytes: all.subarray(offset), missing };
  }
}
