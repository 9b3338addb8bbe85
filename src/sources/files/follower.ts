// Follows a log by its name, through any kind of rotation, on any disk.
//
// The log's files have an order, and the cursor is in one of them: what lies after it is unread, and the rest is not.
// When its file is truncated or compressed, the cursor finds its text again in the copy. It leaves a file only once
// a later one has text, because until then the writer may still be using the old one.

import { setTimeout as sleep } from "node:timers/promises";
import type { Arrival } from "../source.ts";
import type { Log } from "./catalogue.ts";
import { Cursor, openRotated } from "./cursor.ts";
import { type FileInfo, note, type OpenFile } from "./disk.ts";
import { Unreadable } from "./errors.ts";
import { Family, versionOf } from "./family.ts";
import { LingeringFiles } from "./lingering.ts";
import { isRotated, uncompressedName, writtenAs } from "./rotation.ts";
import { SAMPLE_BYTES } from "./text.ts";

/** Once in so many polls the files are looked at even though the name shows no change. */
const POLLS_PER_LISTING = 5;
/** How long a writer is given to finish its line in a file that it is leaving. */
const POLLS_FOR_HALF_LINE = 10;
const KEPT_BEGINNINGS = 16;

const layoutOf = (files: FileInfo[]): string => files.map(({ id, path, size }) => [id, path, size > 0]).join();

class Follower {
  private readonly family: Family;
  private readonly lingering = new LingeringFiles();
  private lastChange = Date.now();

  constructor(
    private readonly log: Log,
    private cursor: Cursor,
    private readonly signal: AbortSignal,
  ) {
    this.family = new Family(log);
  }

  async *run(): AsyncGenerator<Arrival> {
    try {
      await Promise.all([this.family.startAt(this.cursor.info), this.cursor.loadMark()]);
      let seen = "";
      let reported: string | undefined = "";
      for (let poll = 0; ; poll++) {
        const named = await this.log.disk.stat(this.family.path);
        const isListingDue = poll % POLLS_PER_LISTING === 0;
        if (isListingDue || versionOf(named) !== seen || named?.id !== this.cursor.info.id) {
          const trouble = yield* this.catchUp(named, isListingDue || versionOf(named) !== seen, isListingDue);
          const detail = trouble && `${this.log.disk.prefix}${this.family.path} ${trouble}`;
          if (detail !== reported) yield { type: "state", state: "live", detail };
          reported = detail;
        }
        if (versionOf(named) !== seen) this.lastChange = Date.now();
        seen = versionOf(named);
        await this.pause(this.log.disk.pollDelay?.(Date.now() - this.lastChange));
      }
    } finally {
      this.cursor.close();
      this.lingering.close();
    }
  }

  private pause(ms = this.log.disk.pollMs): Promise<void> {
    return sleep(ms, undefined, { signal: this.signal });
  }

  /** Delivers all that is new. Returns what stands in the way of more, if anything does. */
  private async *catchUp(
    named: FileInfo | undefined,
    mayList: boolean,
    isListingDue: boolean,
  ): AsyncGenerator<Arrival, string | undefined> {
    try {
      // Late lines go between whole lines.
      if (!this.cursor.midLine) yield* this.lingering.lateLines();
      if (this.cursor.started || this.cursor.info.size > 0) yield* this.drain();
      const { lost, started, info } = this.cursor;
      const mayHaveRotated = lost || named?.id !== info.id || (!started && named.size > 0);
      if (mayHaveRotated ? mayList : isListingDue && this.log.restarts) while (yield* this.advance());
      else if (!mayHaveRotated && started) this.cursor.info = named;
      return named || this.cursor.info !== info ? undefined : "is gone: waiting for it to return";
    } catch (error) {
      if (error instanceof Unreadable) return error.message;
      throw error;
    }
  }

  private async *drain(): AsyncGenerator<Arrival> {
    do {
      const isFirst = !this.cursor.started;
      const bytes = await this.cursor.read();
      if (bytes.length === 0) continue;
      this.lastChange = Date.now();
      if (isFirst) this.remember(bytes);
      yield { type: "bytes", bytes };
    } while (this.cursor.behind);
  }

  /** Keeps how a file began, so that a copy of it is not taken for a new log. */
  private remember(beginning: Buffer): void {
    this.log.beginnings = [
      ...this.log.beginnings.slice(-KEPT_BEGINNINGS),
      beginning.toString("latin1", 0, SAMPLE_BYTES),
    ];
  }

  private mayBeUnread(file: FileInfo): boolean {
    if (!this.family.hasNewText(file)) return false;
    if (!isRotated(file.path) || file.path === this.family.path) return true;
    return file.modified >= this.cursor.info.modified && !this.lingering.has(file.id);
  }

  /** The id of the file that holds the cursor's text, if one does. */
  private async locate(files: FileInfo[]): Promise<string | undefined> {
    const { cursor } = this;
    if (!cursor.lost && files.some(({ id }) => id === cursor.info.id))
      return cursor.started ? cursor.info.id : undefined;
    for (const file of files) {
      if (this.family.isPassed(file)) continue;
      if (await cursor.recognise(file, isRotated(file.path))) return file.id;
    }
    return undefined;
  }

  private successor(files: FileInfo[], holder: string | undefined): FileInfo | undefined {
    if (holder === undefined) return files.find((file) => this.mayBeUnread(file));
    const index = files.findIndex(({ id }) => id === holder);
    return index < 0 ? undefined : files.slice(index + 1).find((file) => this.family.hasNewText(file));
  }

  /** Moves on to the next file with text. Returns whether it is worth trying again at once. */
  private async *advance(): AsyncGenerator<Arrival, boolean> {
    const files = await this.family.list();
    const old = this.cursor;
    const place = files.findIndex(({ id }) => id === old.info.id);
    // A file that was never seen to have text is read in its turn, or from its copy, unless it was moved out of the log's files.
    const movedAway = place < 0 && !files.some((file) => isRotated(file.path) && this.mayBeUnread(file));
    if (!old.lost && (old.started || movedAway)) yield* this.drain();
    const mayHaveMoved = old.lost || place < 0;
    const holder = await this.locate(files);
    if (holder !== undefined && mayHaveMoved) yield* this.drain();
    const next = this.successor(files, holder);
    if (!next) return false;
    if (old.lost && holder === undefined && (await this.family.findRenamedCopy(old))) return true;
    // A copy's original still has the same text until it is truncated.
    if (isRotated(old.info.path) && !isRotated(next.path) && (await old.recognise(next, false))) {
      this.log.entered.push(next.id);
      yield* this.drain();
      return true;
    }

    const cursor = new Cursor(this.log.disk, next, openRotated(this.log.disk, next));
    try {
      const bytes = await cursor.read();
      const { lost, started } = old;
      if (!lost && (started || movedAway)) yield* this.finishLine();
      // Another rotation may have come between the listing and the reading.
      const now = await this.family.list();
      if (!cursor.started) {
        // An empty file still has a size once it is compressed.
        if (uncompressedName(next.path) !== next.path && !cursor.lost) this.family.pass(next);
        return this.family.isPassed(next);
      }
      if (old.lost !== lost || old.started !== started || layoutOf(now) !== layoutOf(files)) return true;

      const mayGrow = started || movedAway || (place >= 0 && place < files.indexOf(next));
      if (lost || !mayGrow) old.close();
      else this.lingering.add(old);
      this.cursor = cursor;
      this.remember(bytes);
      this.log.entered.push(next.id);
      this.family.passOnly(files.slice(0, files.indexOf(next)));
      if (this.log.restarts) this.family.path = writtenAs(next.path);
      if (old.lost && holder === undefined) {
        yield note(`${this.log.disk.prefix}${this.family.path} was truncated or replaced: reading it from its start`);
      }
      if (old.started) yield { type: "file" };
      if (bytes.length > 0) yield { type: "bytes", bytes };
      if (cursor.behind) yield* this.drain();
      return true;
    } finally {
      if (this.cursor !== cursor) cursor.close();
    }
  }

  private async *finishLine(): AsyncGenerator<Arrival> {
    yield* this.drain();
    for (let poll = 0; poll < POLLS_FOR_HALF_LINE && this.cursor.midLine && !this.cursor.lost; poll++) {
      await this.pause();
      yield* this.drain();
    }
  }
}

/** Stands for a file whose text is gone. */
const LOST_FILE: OpenFile = { read: async () => undefined, close(): void {} };

/** Delivers one of the log's files from an offset, says `live`, and goes on until the signal aborts. */
export function follow(
  log: Log,
  info: FileInfo,
  file: OpenFile | undefined,
  offset: number,
  signal: AbortSignal,
): AsyncGenerator<Arrival> {
  return new Follower(log, new Cursor(log.disk, info, file ?? LOST_FILE, offset), signal).run();
}
