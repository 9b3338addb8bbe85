// Follows a log by its name, through any kind of rotation, on any disk.
//
// The log's files have an order, and the cursor is in one of them: what lies after it is unread, and the rest is not.
// When its file is truncated or compressed, the cursor finds its text again in the copy. It leaves a file only once
// a later one has text, because until then the writer may still be using the old one.

import { basename, dirname } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { NEWLINE } from "../../util/latin1.ts";
import type { Arrival } from "../source.ts";
import type { Log } from "./catalogue.ts";
import { Cursor, openRotated } from "./cursor.ts";
import { type FileInfo, note, type OpenFile } from "./disk.ts";
import { ignoreUnreadable, Unreadable } from "./errors.ts";
import {
  compareAge,
  familyPrefix,
  isRotated,
  oldestFirst,
  restartOf,
  rotationOf,
  uncompressedName,
  writtenAs,
} from "./rotation.ts";
import { NOTHING, SAMPLE_BYTES } from "./text.ts";

/** Once in so many polls the files are looked at even though the name shows no change. */
const POLLS_PER_LISTING = 5;
/** How long a writer is given to finish its line in a file that it is leaving. */
const POLLS_FOR_HALF_LINE = 10;
/** How long a file that was left is still watched, after it last grew. */
const LINGER_MS = 60_000;
const KEPT_BEGINNINGS = 16;

const versionOf = (file?: FileInfo): string => `${file?.id} ${file?.size} ${file?.modified}`;

const layoutOf = (files: FileInfo[]): string => files.map(({ id, path, size }) => [id, path, size > 0]).join();

class Follower {
  /** The name that is followed. It changes only when a container restarts. */
  private path: string;
  private readonly real: string;
  /** The versions of the files that lay behind the cursor when it entered its file. */
  private passed = new Set<string>();
  /** Files that were there at the start, later than the cursor's, and not asked for. */
  private unwanted = new Set<string>();
  private lastChange = Date.now();
  private previous: { cursor: Cursor; half: Buffer; until: number }[] = [];

  constructor(
    private readonly log: Log,
    private cursor: Cursor,
    private readonly signal: AbortSignal,
  ) {
    ({ path: this.path, real: this.real } = log.files[log.files.length - 1]);
  }

  async *run(): AsyncGenerator<Arrival> {
    try {
      await this.classifyFiles();
      let seen = "";
      let reported: string | undefined = "";
      for (let poll = 0; ; poll++) {
        const named = await this.log.disk.stat(this.path);
        const sweep = poll % POLLS_PER_LISTING === 0;
        if (sweep || versionOf(named) !== seen || named?.id !== this.cursor.info.id) {
          const trouble = yield* this.catchUp(named, sweep || versionOf(named) !== seen, sweep);
          const detail = trouble && `${this.log.disk.prefix}${this.path} ${trouble}`;
          if (detail !== reported) yield { type: "state", state: "live", detail };
          reported = detail;
        }
        if (versionOf(named) !== seen) this.lastChange = Date.now();
        seen = versionOf(named);
        await this.pause(this.log.disk.pollDelay?.(Date.now() - this.lastChange));
      }
    } finally {
      for (const { cursor } of [{ cursor: this.cursor }, ...this.previous]) cursor.close();
    }
  }

  private pause(ms = this.log.disk.pollMs): Promise<void> {
    return sleep(ms, undefined, { signal: this.signal });
  }

  private async classifyFiles(): Promise<void> {
    const [files] = await Promise.all([this.files(), this.cursor.loadMark()]);
    const { id, modified } = this.cursor.info;
    const others = files.filter((file) => file.id !== id);
    const later = others.filter(({ path }) => compareAge(path, this.real) > 0);
    this.unwanted = new Set(later.map(({ path }) => rotationOf(path).stem));
    const read = new Set(this.log.files.map(versionOf));
    // The log may have been rotated since it was found, and a compressed copy is younger than the file after it.
    const place = files.findIndex((file) => file.id === id);
    const before = place < 0 ? others.filter(({ path }) => path !== this.real) : files.slice(0, place);
    const older = before.filter((file) => file.modified <= modified || read.has(versionOf(file)));
    this.passed = new Set(older.map(versionOf));
  }

  /** Delivers all that is new. Returns what stands in the way of more, if anything does. */
  private async *catchUp(
    named: FileInfo | undefined,
    mayList: boolean,
    sweep: boolean,
  ): AsyncGenerator<Arrival, string | undefined> {
    try {
      yield* this.lateLines();
      if (this.cursor.started || this.cursor.info.size > 0) yield* this.drain();
      const { lost, started, info } = this.cursor;
      const mayHaveRotated = lost || named?.id !== info.id || (!started && named.size > 0);
      if (mayHaveRotated ? mayList : sweep && this.log.restarts) while (yield* this.advance());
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

  /** The log's files as they are now, oldest first. */
  private async files(): Promise<FileInfo[]> {
    const { disk, restarts } = this.log;
    // Someone who names api.log.1 does not mean api.log, so the name is not traced back.
    const stem = basename(this.real);
    const start = restarts ? "" : familyPrefix(stem);
    const [listed, named] = await Promise.all([disk.list(dirname(this.real), start), disk.stat(this.path)]);
    const files = listed.filter(({ path }) => {
      const other = rotationOf(path).stem;
      return restarts ? restartOf(path) !== undefined && !this.unwanted.has(other) : other === stem;
    });
    const ordered = oldestFirst(files);
    // The name may itself look rotated, or be a symbolic link that has been pointed elsewhere.
    return named && !ordered.some(({ id }) => id === named.id) ? [...ordered, named] : ordered;
  }

  private hasText(file: FileInfo): boolean {
    return file.size > 0 && !this.passed.has(versionOf(file));
  }

  private mayBeUnread(file: FileInfo): boolean {
    if (!this.hasText(file)) return false;
    if (!isRotated(file.path) || file.path === this.path) return true;
    return (
      file.modified >= this.cursor.info.modified && !this.previous.some(({ cursor }) => cursor.info.id === file.id)
    );
  }

  /** The id of the file that holds the cursor's text, if one does. */
  private async locate(files: FileInfo[]): Promise<string | undefined> {
    const { cursor } = this;
    if (!cursor.lost && files.some(({ id }) => id === cursor.info.id))
      return cursor.started ? cursor.info.id : undefined;
    for (const file of files) {
      if (this.passed.has(versionOf(file))) continue;
      if (await cursor.recognise(file, isRotated(file.path))) return file.id;
    }
    return undefined;
  }

  /** Moves the cursor to a copy of its file that has a name of no known rotation, such as api.log.old. */
  private async findRenamedCopy(): Promise<boolean> {
    const { cursor, log } = this;
    for (const file of await log.disk.list(dirname(this.real), "")) {
      if (file.modified >= cursor.info.modified && (await cursor.recognise(file, false).catch(ignoreUnreadable))) break;
    }
    return !cursor.lost;
  }

  private successor(files: FileInfo[], holder: string | undefined): FileInfo | undefined {
    if (holder === undefined) return files.find((file) => this.mayBeUnread(file));
    const index = files.findIndex(({ id }) => id === holder);
    return index < 0 ? undefined : files.slice(index + 1).find((file) => this.hasText(file));
  }

  /** Moves on to the next file with text. Returns whether it is worth trying again at once. */
  private async *advance(): AsyncGenerator<Arrival, boolean> {
    const files = await this.files();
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
    if (old.lost && holder === undefined && (await this.findRenamedCopy())) return true;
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
      const now = await this.files();
      if (!cursor.started) {
        // An empty file still has a size once it is compressed.
        if (uncompressedName(next.path) !== next.path && !cursor.lost) this.passed.add(versionOf(next));
        return this.passed.has(versionOf(next));
      }
      if (old.lost !== lost || old.started !== started || layoutOf(now) !== layoutOf(files)) return true;

      const mayGrow = started || movedAway || (place >= 0 && place < files.indexOf(next));
      if (lost || !mayGrow) old.close();
      else this.previous.push({ cursor: old, half: NOTHING, until: Date.now() + LINGER_MS });
      this.cursor = cursor;
      this.remember(bytes);
      this.log.entered.push(next.id);
      this.passed = new Set(files.slice(0, files.indexOf(next)).map(versionOf));
      if (this.log.restarts) this.path = writtenAs(next.path);
      if (old.lost && holder === undefined) {
        yield note(`${this.log.disk.prefix}${this.path} was truncated or replaced: reading it from its start`);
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

  /** What a second writer has added to the files that were left: whole lines, put between whole lines. */
  private async *lateLines(): AsyncGenerator<Arrival> {
    if (this.cursor.midLine) return;
    for (const file of [...this.previous]) {
      const fresh = await file.cursor.read();
      if (fresh.length > 0) file.until = Date.now() + LINGER_MS;
      const text = Buffer.concat([file.half, fresh]);
      const over = file.cursor.lost || Date.now() > file.until;
      const whole = over ? text.length : text.lastIndexOf(NEWLINE) + 1;
      file.half = text.subarray(whole);
      if (whole > 0) yield { type: "bytes", bytes: text.subarray(0, whole) };
      if (!over) continue;
      if (whole > 0) yield { type: "file" };
      file.cursor.close();
      this.previous = this.previous.filter((other) => other !== file);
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
