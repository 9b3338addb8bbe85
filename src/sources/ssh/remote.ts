// Another machine's disk, through a shell there.

import { posix } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { UserError } from "../../util/errors.ts";
import type { Disk, FileInfo, FoundFile, OpenFile } from "../files/disk.ts";
import { Unreadable } from "../files/errors.ts";
import type { Context } from "../opener.ts";
import {
  explainFindError,
  heldPath,
  PERMISSION_DENIED,
  PRELUDE,
  parseListing,
  quoteGlob,
  quotePath,
  RANGE_STATUS,
} from "./script.ts";
import { RemoteShell } from "./shell.ts";

/** The intervals between polls. A log gets the longest that is within a quarter of the time that it has been idle. */
const POLL_INTERVALS_MS = [100, 200, 400, 800, 1600];
/** Calls to `stat` within this time share one command, up to a number that fits any command line. */
const BATCH_MS = 3;
const BATCH_PATHS = 250;

class RemoteDisk implements Disk {
  readonly prefix: string;
  readonly pollMs = POLL_INTERVALS_MS[0];
  readonly readBytes = 8 * 2 ** 20;
  private batch?: { paths: string[]; files: Promise<FileInfo[]> };
  private openCount = 0;

  constructor(
    private readonly host: string,
    private readonly home: string,
    private readonly shell: RemoteShell,
    private readonly follows: boolean,
  ) {
    this.prefix = `${host}:`;
  }

  locate(path: string): string {
    return this.prefix.replace(/^.*@/, "") + posix.resolve(this.home, path);
  }

  /** Ends on a multiple of the interval, so that the polls of many logs fall into one batch. */
  pollDelay(idleMs: number): number {
    const interval = POLL_INTERVALS_MS.findLast((ms) => ms <= idleMs / 4) ?? POLL_INTERVALS_MS[0];
    return interval - (Date.now() % interval);
  }

  async find(input: string): Promise<{ files: FoundFile[]; problems: string[] }> {
    const literal = quotePath(input);
    const command = `if [ -e ${literal} ]; then search ${literal}; else search ${quoteGlob(input)}; fi`;
    const { files, named, targets, errors } = parseListing((await this.shell.run(command)).output);
    const isHidden = (path: string): boolean => path.slice(input.length - 1).includes("/.");
    return {
      files: files
        .filter(({ path }) => named.has(path) || !isHidden(path))
        .map((file) => ({ ...file, real: targets.get(file.path) || file.path, named: named.has(file.path) }))
        .sort((a, b) => (a.path < b.path ? -1 : 1)),
      problems: errors.map((line) => explainFindError(line, this.host)),
    };
  }

  list(directory: string, start: string): Promise<FileInfo[]> {
    return this.describe(`${quotePath(directory === "." ? start : `${directory.replace(/\/$/, "")}/${start}`)}*`);
  }

  async stat(path: string): Promise<FileInfo | undefined> {
    if (!this.batch || this.batch.paths.length === BATCH_PATHS) {
      const paths: string[] = [];
      const files = sleep(BATCH_MS).then(() => {
        if (this.batch?.paths === paths) this.batch = undefined;
        return this.describe(paths.map(quotePath).join(" "));
      });
      this.batch = { paths, files };
    }
    this.batch.paths.push(path);
    return (await this.batch.files).find((file) => file.path === path);
  }

  /**
   * A file is known by its inode, as a descriptor does not survive a reconnection. When following, it is also held
   * open, so that it can be read to its end if it is removed.
   */
  open({ path, id }: FileInfo): OpenFile {
    const { shell } = this;
    const holder = `holder${this.openCount++}`;
    let currentPath = path;
    let isHeld = this.follows;
    const hold = (): string => (isHeld ? `hold ${holder} ${quotePath(currentPath)} ${id}` : ":");
    // These fail only once the shell has gone for good, and then nothing is held.
    const runUnawaited = (command: string): void => void shell.run(command).catch(() => {});

    const read = async (offset: number, length: number): Promise<Buffer | undefined> => {
      const range = (word: string): string => `range ${word} ${id} ${offset} ${length}`;
      const { output, status } = await shell.run(`${hold()}; ${range(quotePath(currentPath))}`);
      if (status === RANGE_STATUS.read) return output;
      if (status === RANGE_STATUS.denied) throw new Unreadable(PERMISSION_DENIED);
      if (status === RANGE_STATUS.failed) throw new Unreadable("cannot be read: dd failed on it");
      const renamed = (await this.list(posix.dirname(currentPath), "")).find((file) => file.id === id);
      if (renamed && renamed.path !== currentPath) {
        currentPath = renamed.path;
        return read(offset, length);
      }
      const held = isHeld ? await shell.run(range(heldPath(holder))) : undefined;
      return held?.status === RANGE_STATUS.read ? held.output : undefined;
    };
    function close(): void {
      if (isHeld) runUnawaited(`release ${holder}`);
      isHeld = false;
    }
    if (isHeld) runUnawaited(hold());
    return { read, close };
  }

  watchConnection(listener: (trouble: string | undefined) => void, signal: AbortSignal): void {
    this.shell.watch(listener, signal);
  }

  private async describe(words: string): Promise<FileInfo[]> {
    return parseListing((await this.shell.run(`describe ${words}`)).output).files;
  }
}

export async function connectDisk(host: string, context: Context): Promise<Disk> {
  const shell = new RemoteShell(host.replace(/\[(.*)\]$/, "$1"), PRELUDE, context);
  const [home, stat] = await Promise.all([shell.run('printf %s "$PWD"'), shell.run("describe /")]);
  if (stat.output.length === 0) {
    throw new UserError(`${host} has no GNU or BusyBox stat: pipe the log in with "ssh ${host} cat FILE"`);
  }
  return new RemoteDisk(host, home.output.toString(), shell, context.follow);
}
