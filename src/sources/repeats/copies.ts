// Files whose text is, byte for byte, the start of another's. Finding these needs no decoding.

import { ByteReader } from "../compression/byte-reader.ts";
import { isContainerFile, isFollowable } from "../files/catalogue.ts";
import { type LogFile, readableText } from "../files/content.ts";
import type { Disk } from "../files/disk.ts";
import { mentionsTime } from "../files/layouts.ts";
import { isRotated, uncompressedName } from "../files/rotation.ts";

/** Bounds the work when many different files begin alike. Any copy that is missed is found by its events. */
const MOST_RIVALS = 8;

/** Negative if `a` is the start of `b`, positive if `b` is the start of `a`, and nothing if they differ. */
async function compareText(disk: Disk, a: LogFile, b: LogFile): Promise<number | undefined> {
  const readers = [a, b].map((file) => new ByteReader(readableText(disk, file)));
  try {
    for (;;) {
      const [one, other] = await Promise.all(readers.map((reader) => reader.peek(1)));
      const length = Math.min(one.length, other.length);
      if (length === 0) return one.length - other.length;
      if (!readers[0].take(length).equals(readers[1].take(length))) return undefined;
    }
  } finally {
    for (const reader of readers) reader.close();
  }
}

/** Text with no time in it, such as a banner, is the same in the logs of two pods. */
const mayBeCopies = (a: LogFile, b: LogFile): boolean =>
  mentionsTime(a.sample) || uncompressedName(a.real) === uncompressedName(b.real);

/** The copies among these files. While following, one that may still grow is never among them. */
export async function findCopies(disk: Disk, files: readonly LogFile[], follow: boolean): Promise<Set<LogFile>> {
  const mayGrow = (file: LogFile): boolean => follow && isFollowable(file) && !isRotated(file.real);
  const merits = [mayGrow, isContainerFile, ({ form }: LogFile): boolean => form !== "compressed"];
  const compareMerit = (a: LogFile, b: LogFile): number =>
    merits.map((has) => Number(has(a)) - Number(has(b))).find(Boolean) ?? 1;

  const copies = new Set<LogFile>();
  // In this order, a file comes soon after those whose text it starts with.
  const sorted = files
    .filter(({ sample }) => sample)
    .sort((a, b) => (a.sample < b.sample ? -1 : +(a.sample > b.sample)));
  let rivals: LogFile[] = [];
  for (const file of sorted) {
    rivals = rivals.filter((rival) => !copies.has(rival) && file.sample.startsWith(rival.sample));
    for (const rival of rivals.filter((other) => mayBeCopies(other, file))) {
      const order = await compareText(disk, rival, file);
      if (order === undefined) continue;
      const copy = (order || compareMerit(rival, file)) < 0 ? rival : file;
      if (!mayGrow(copy)) copies.add(copy);
      if (copies.has(file)) break;
    }
    rivals = [...rivals.slice(-MOST_RIVALS), file];
  }
  return copies;
}
