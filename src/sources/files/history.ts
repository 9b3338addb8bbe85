// Reading what a log's files already hold, and then handing the newest to the follower.

import { basename } from "node:path";
import { sum } from "../../util/collections.ts";
import { UserError } from "../../util/errors.ts";
import { type Naming, namingOfPath } from "../names.ts";
import type { Context, SourceDraft } from "../opener.ts";
import type { Arrival } from "../source.ts";
import { isFollowable, type Log } from "./catalogue.ts";
import { isSeekable, type LogFile, readableText, textOf } from "./content.ts";
import { type OpenFile, openFile } from "./disk.ts";
import { Damaged, TooLarge, Unreadable } from "./errors.ts";
import { follow } from "./follower.ts";
import { tellingNames } from "./layouts.ts";
import { reopen } from "./reopen.ts";
import { countLines, LastLines, tailOffset } from "./tail.ts";

/** Where reading begins: in which file, and at an offset or, where one cannot seek, with so many last lines. */
type Start = { index: number; offset: number; lines?: number };

const GONE = "was removed or rewritten before it was read";

async function findTail({ disk, files }: Log, wanted: number): Promise<Start> {
  for (let index = files.length - 1, lines = wanted; ; index--) {
    if (isSeekable(files[index])) {
      const file = openFile(disk, files[index]);
      const { offset, missing } = await tailOffset(file, files[index].size, lines).finally(file.close);
      if (missing === 0 || index === 0) return { index, offset };
      lines = missing;
    } else {
      if (index === 0) return { index, offset: 0, lines };
      let count = 0;
      for await (const bytes of readableText(disk, files[index])) {
        count += countLines(bytes);
        if (count >= lines) return { index, offset: 0, lines };
      }
      lines -= count;
    }
  }
}

/** Of the text that comes before any other arrival, keeps only so many last lines. */
async function* withLastLines(arrivals: AsyncIterable<Arrival>, lines: number | undefined): AsyncGenerator<Arrival> {
  let last = lines === undefined ? undefined : new LastLines(lines);
  for await (const arrival of arrivals) {
    if (last && arrival.type === "bytes") {
      last.add(arrival.bytes);
      continue;
    }
    if (last) yield { type: "bytes", bytes: (await last.take()).bytes };
    last = undefined;
    yield arrival;
  }
  if (last) yield { type: "bytes", bytes: (await last.take()).bytes };
}

const sizeOf = (files: readonly LogFile[]): number => sum(files, ({ size }) => size);

/** One reading of a log, from its oldest wanted file on. */
class HistoryReader {
  /** The first file that changed or failed under the reader. Unless it is following, that fails the run. */
  failure: string | undefined;

  constructor(
    private readonly log: Log,
    private readonly follows: boolean,
    private readonly progress: { read: number; total: number },
    private readonly signal: AbortSignal,
  ) {}

  async *read(start: Start): AsyncGenerator<Arrival> {
    const { files } = this.log;
    for (let index = start.index; index < files.length; index++) {
      const isFirst = index === start.index;
      if (!isFirst) yield { type: "file" };
      if (files.length > 1) yield { type: "name", name: basename(files[index].path) };
      yield* withLastLines(this.readFile(index, isFirst ? start.offset : 0), isFirst ? start.lines : undefined);
    }
    if (this.failure) throw new UserError(this.failure);
  }

  private async *readFile(index: number, offset: number): AsyncGenerator<Arrival> {
    const { log, signal } = this;
    const original = log.files[index];
    const isFollowed = this.follows && index === log.files.length - 1;
    let file: OpenFile | undefined;
    try {
      const found = await reopen(log.disk, original);
      if (!found) throw new Unreadable(GONE);
      file = this.counting(found.file, sizeOf(log.files.slice(0, index)));
      if (isFollowed) yield* follow(log, found.info, file, offset, signal);
      else for await (const bytes of textOf(log.disk, file, offset)) yield { type: "bytes", bytes };
    } catch (error) {
      if (!(error instanceof Unreadable || error instanceof TooLarge)) throw error;
      const text = `${log.disk.prefix}${original.path} ${error.message}`;
      if (error instanceof TooLarge) throw new UserError(text);
      if (error instanceof Damaged || this.follows) yield { type: "loss", text };
      else this.failure ??= text;
      if (isFollowed) yield* follow(log, original, undefined, 0, signal);
    } finally {
      file?.close();
    }
  }

  private counting(file: OpenFile, before: number): OpenFile {
    const { progress } = this;
    return {
      close: file.close,
      async read(offset, length): Promise<Buffer | undefined> {
        const bytes = await file.read(offset, length);
        progress.read = Math.min(progress.total, Math.max(progress.read, before + offset + (bytes?.length ?? 0)));
        return bytes;
      },
    };
  }
}

function namingOf({ disk, title, files }: Log): Naming {
  const host = disk.prefix.replace(/^.*@/, "");
  const telling = files[files.length - 1].named ? [] : tellingNames(title).map((name) => host + name);
  return [...telling, ...namingOfPath(disk.prefix, title), disk.locate?.(title) ?? disk.prefix + title];
}

export function draftOf(log: Log, options: Pick<Context, "follow" | "tail">): SourceDraft {
  const { disk, files } = log;
  const newest = files[files.length - 1];
  const follows = options.follow && isFollowable(newest);
  const progress = { read: 0, total: sizeOf(files) };
  const isLoneAndLocal = (!disk.prefix || newest.extracted !== undefined) && files.length === 1;
  const isReadAsItIs = !options.follow && options.tail === undefined && !log.filter.isActive;
  const isInPlace = isLoneAndLocal && newest.form === "plain" && isReadAsItIs;
  return {
    naming: namingOf(log),
    modified: newest.modified,
    progress,
    // A followed log may get a copy later.
    withoutRepeats: options.follow || log.filter.isActive ? (block) => log.filter.apply(block) : undefined,
    ...(isInPlace && (newest.extracted ? { place: newest.extracted.place } : { path: newest.path, head: newest.head })),
    empty: !follows && files.every(({ sample }) => !sample) ? disk.prefix + log.title : undefined,
    async *read({ signal, interject, from = 0 }): AsyncGenerator<Arrival> {
      let settled: Arrival = { type: "state", state: "reading" };
      disk.watchConnection?.(
        (detail) => interject(detail ? { type: "state", state: "reconnecting", detail } : settled),
        signal,
      );
      const start = options.tail === undefined ? { index: 0, offset: from } : await findTail(log, options.tail);
      for await (const arrival of new HistoryReader(log, follows, progress, signal).read(start)) {
        if (arrival.type === "state") settled = arrival;
        yield arrival;
      }
    },
  };
}
