// Reading what a log's files already hold, and then handing the newest to the follower.

import { basename } from "node:path";
import { sum } from "../../util/collections.ts";
import { UserError } from "../../util/errors.ts";
import { namingOfPath } from "../names.ts";
import type { Context, SourceDraft } from "../opener.ts";
import type { Arrival } from "../source.ts";
import type { Log, LogFile } from "./catalogue.ts";
import { textOf } from "./content.ts";
import { note, type OpenFile, Unreadable } from "./disk.ts";
import { follow } from "./follower.ts";
import { BrokenGzip, OversizedGzip } from "./gzip.ts";
import { countLines, LastLines, tailOffset } from "./tail.ts";

/** Where reading begins: in which file, and at an offset or, where one cannot seek, with so many last lines. */
type Start = { index: number; offset: number; lines?: number };

async function findTail(log: Log, wanted: number): Promise<Start> {
  for (let index = log.files.length - 1, lines = wanted; ; index--) {
    const member = log.files[index];
    const seekable = member.form !== "gzip" && member.form !== "utf-16";
    if (!seekable && index === 0) return { index, offset: 0, lines };
    const file = log.disk.open(member);
    try {
      if (seekable) {
        const { offset, missing } = await tailOffset(file, member.size, lines);
        if (missing === 0 || index === 0) return { index, offset };
        lines = missing;
      } else {
        let count = 0;
        for await (const arrival of readOnce(log, member, file)) {
          if (arrival.type === "bytes") count += countLines(arrival.bytes);
          if (count >= lines) return { index, offset: 0, lines };
        }
        lines -= count;
      }
    } finally {
      file.close();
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

async function* readOnce(log: Log, member: LogFile, file: OpenFile, offset = 0): AsyncGenerator<Arrival> {
  const name = log.disk.prefix + member.path;
  try {
    for await (const bytes of textOf(log.disk, file, member, offset)) yield { type: "bytes", bytes };
  } catch (error) {
    if (error instanceof OversizedGzip) throw new UserError(`${name} ${error.message}`);
    if (!(error instanceof BrokenGzip || error instanceof Unreadable)) throw error;
    if (error instanceof Unreadable && log.files.length === 1) throw new UserError(`${name} ${error.message}`);
    yield note(`${name} ${error.message}`);
  }
}

const sizeOf = (files: readonly LogFile[]): number => sum(files, ({ size }) => size);

export function draftOf(log: Log, options: Pick<Context, "follow" | "tail">): SourceDraft {
  const { disk, files } = log;
  const newest = files[files.length - 1];
  const follows = options.follow && newest.form !== "gzip";
  const progress = { read: 0, total: sizeOf(files) };

  function open(member: LogFile): OpenFile {
    const file = disk.open({ ...member, path: member.real });
    const before = sizeOf(files.slice(0, files.indexOf(member)));
    return {
      close: file.close,
      async read(offset, length): Promise<Buffer | undefined> {
        const bytes = await file.read(offset, length);
        progress.read = Math.min(progress.total, Math.max(progress.read, before + offset + (bytes?.length ?? 0)));
        return bytes;
      },
    };
  }

  const inPlace = !disk.prefix && files.length === 1 && newest.form === "plain";
  return {
    naming: [...namingOfPath(disk.prefix, log.title), disk.locate?.(log.title) ?? disk.prefix + log.title],
    modified: newest.modified,
    progress,
    path: inPlace && !options.follow && options.tail === undefined ? newest.path : undefined,
    empty: !follows && files.every(({ sample }) => !sample) ? `${disk.prefix}${log.title} is empty` : undefined,
    async *read({ signal, interject, from = 0 }): AsyncGenerator<Arrival> {
      let settled: Arrival = { type: "state", state: "reading" };
      disk.watchConnection?.(
        (detail) => interject(detail ? { type: "state", state: "reconnecting", detail } : settled),
        signal,
      );
      const start = options.tail === undefined ? { index: 0, offset: from } : await findTail(log, options.tail);
      for (const [index, member] of files.slice(start.index).entries()) {
        if (index > 0) yield { type: "file" };
        if (files.length > 1) yield { type: "name", name: basename(member.path) };
        const file = open(member);
        try {
          const { offset = 0, lines }: Partial<Start> = index === 0 ? start : {};
          const isFollowed = follows && member === newest;
          const arrivals = isFollowed ? follow(log, file, offset, signal) : readOnce(log, member, file, offset);
          for await (const arrival of withLastLines(arrivals, lines)) {
            if (arrival.type === "state") settled = arrival;
            yield arrival;
          }
        } finally {
          file.close();
        }
      }
    },
  };
}
