// Reads logs ahead of the store, to compare them.

import type { Block } from "../../decode/block.ts";
import { Decoder } from "../../decode/decoder.ts";
import { sum } from "../../util/collections.ts";
import { NEWLINE } from "../../util/latin1.ts";
import type { Log } from "../files/catalogue.ts";
import { isSeekable, type LogFile, readableText } from "../files/content.ts";
import { NOTHING } from "../files/text.ts";
import { type Fingerprint, fingerprintsOf } from "./fingerprint.ts";

/** Logs shrink at least this much. */
const USUAL_RATIO = 10;
/** The end of a compressed file is reached only through all the rest. */
const MOST_COMPRESSED_BYTES = 16 * 2 ** 20;
/** What klog puts at the top of each file in --log-dir. It is no record, and differs between the files. */
const PREAMBLE = "Log file created at: ";

export type Survey = {
  events: Fingerprint[];
  /** The pods, and the units of hosts, that its lines name. */
  origins: Set<string>;
  /** False if only its two ends were read. */
  isWhole: boolean;
  /** It ends in the middle of a line. */
  isCut: boolean;
};

export const estimatedBytes = ({ files }: Log): number =>
  sum(files, ({ size, form }) => (form === "compressed" ? size * USUAL_RATIO : size));

const isPreamble = ({ bytes, starts }: Block, index: number): boolean =>
  bytes[starts[index]] === PREAMBLE.charCodeAt(0) &&
  bytes.toString("latin1", starts[index], starts[index] + PREAMBLE.length) === PREAMBLE;

async function survey(parts: (AsyncIterable<Buffer> | Buffer[])[], isWhole: boolean): Promise<Survey> {
  const result: Survey = { events: [], origins: new Set(), isWhole, isCut: false };
  const decoder = new Decoder({ note(): void {} });
  function add(blocks: Block[]): void {
    for (const block of blocks) {
      for (const [index, event] of fingerprintsOf(block).entries())
        if (!isPreamble(block, index)) result.events.push(event);
      for (const origin of block.origins?.names ?? []) if (origin) result.origins.add(origin);
    }
  }
  for (const part of parts) {
    if (part !== parts[0]) add(decoder.endFile());
    for await (const bytes of part) {
      add(decoder.write(bytes));
      if (bytes.length > 0) result.isCut = bytes[bytes.length - 1] !== NEWLINE;
    }
  }
  add(decoder.end());
  return result;
}

export const surveyWhole = ({ disk, files }: Log): Promise<Survey> =>
  survey(
    files.map((file) => readableText(disk, file)),
    true,
  );

async function firstLines({ disk }: Log, file: LogFile, length: number): Promise<Buffer> {
  for await (const bytes of readableText({ ...disk, readBytes: length }, file)) {
    return bytes.subarray(0, bytes.lastIndexOf(NEWLINE, length) + 1);
  }
  return NOTHING;
}

async function lastLines({ disk }: Log, file: LogFile, length: number): Promise<Buffer> {
  const isLocal = !disk.prefix || file.extracted;
  if (!isSeekable(file) && !(isLocal && file.size <= MOST_COMPRESSED_BYTES)) return NOTHING;
  let last = NOTHING;
  for await (const bytes of readableText(disk, file, isSeekable(file) ? Math.max(0, file.size - length) : 0)) {
    last = Buffer.concat([last, bytes.subarray(-length)]).subarray(-length);
  }
  return last.subarray(last.indexOf(NEWLINE) + 1);
}

/** Reads about `length` bytes at the start of each file, and at the end of the last. */
export async function surveyEnds(log: Log, length: number): Promise<Survey> {
  if (estimatedBytes(log) <= 2 * length) return surveyWhole(log);
  const ends: Buffer[] = [];
  for (const file of log.files) ends.push(await firstLines(log, file, length));
  ends.push(await lastLines(log, log.files[log.files.length - 1], length));
  return survey(
    ends.map((bytes) => [bytes]),
    false,
  );
}
