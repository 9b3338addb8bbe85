// Another machine's disk, through a shell there.

import { posix } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { UserError } from "../../util/errors.ts";
import type { Disk, FileInfo, Listing, OpenFile } from "../files/disk.ts";
import { Unreadable } from "../files/errors.ts";
import type { Context } from "../opener.ts";
import {
  explainFindError,
  heldPath,
  PERMISSION_DENIED,
  PRELUDE,
  parseRecords,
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

/** Ends on a multiple of the interval, so that the polls of many logs fall into one batch. */
function pollDelay(idleMs: number): number {
  const interval = POLL_INTERVALS_MS.findLast((ms) => ms <= idleMs / 4) ?? POLL_INTERVALS_MS[0];
  return interval - (Date.now() % interval);
}

const describe = async (shell: RemoteShell, words: string): Promise<FileInfo[]> =>
  parseRecords((await shell.run(`describe ${words}`)).output).files;

const list = (shell: RemoteShell, directory: string, start: string): Promise<FileInfo[]> =>
  describe(shell, `${quotePath(directory === "." ? start : `${directory.replace(/\/$/, "")}/${start}`)}*`);

async function find(shell: RemoteShell, host: string, input: string): Promise<Listing> {
  const literal = quotePath(input);
  const command = `if [ -e ${literal} ]; then search ${literal}; else search ${quoteGlob(input)}; fi`;
  const { files, named, targets, errors } = parseRecords((await shell.run(command)).output);
  const isHidden = (path: string): boolean => path.slice(input.length - 1).includes("/.");
  return {
    files: files
      .filter(({ path }) => named.has(path) || !isHidden(path))
      .map((file) => ({ ...file, real: targets.get(file.path) || file.path, named: named.has(file.path) }))
      .sort((a, b) => (a.path < b.path ? -1 : 1)),
    problems: errors.map((line) => explainFindError(line, host)),
  };
}

function batchedStat(shell: RemoteShell): Disk["stat"] {
  let batch: { paths: string[]; files: Promise<FileInfo[]> } | undefined;
  return async (path) => {
    if (!batch || batch.paths.length === BATCH_PATHS) {
      const paths: string[] = [];
      const files = sleep(BATCH_MS).then(() => {
        if (batch?.paths === paths) batch = undefined;
        return describe(shell, paths.map(quotePath).join(" "));
      });
      batch = { paths, files };
    }
    batch.paths.push(path);
    return (await batch.files).find((file) => file.path === path);
  };
}

/**
 * A file is known by its inode, as a descriptor does not survive a reconnection. Given the name of a shell variable as
 * its `holder`, it is also held open, so that it can be read to its end if it is removed.
 */
function open(shell: RemoteShell, { path, id }: FileInfo, holder?: string): OpenFile {
  let currentPath = path;
  const hold = (): string => (holder ? `hold ${holder} ${quotePath(currentPath)} ${id}` : ":");
  // These fail only once the shell has gone for good, and then nothing is held.
  const runUnawaited = (command: string): void => void shell.run(command).catch(() => {});

  async function read(offset: number, length: number): Promise<Buffer | undefined> {
    const range = (word: string): string => `range ${word} ${id} ${offset} ${length}`;
    const { output, status } = await shell.run(`${hold()}; ${range(quotePath(currentPath))}`);
    if (status === RANGE_STATUS.read) return output;
    if (status === RANGE_STATUS.denied) throw new Unreadable(PERMISSION_DENIED);
    if (status === RANGE_STATUS.failed) throw new Unreadable("cannot be read: dd failed on it");
    const renamed = (await list(shell, posix.dirname(currentPath), "")).find((file) => file.id === id);
    if (renamed && renamed.path !== currentPath) {
      currentPath = renamed.path;
      return read(offset, length);
    }
    const held = holder ? await shell.run(range(heldPath(holder))) : undefined;
    return held?.status === RANGE_STATUS.read ? held.output : undefined;
  }
  function close(): void {
    if (holder) runUnawaited(`release ${holder}`);
    holder = undefined;
  }
  if (holder) runUnawaited(hold());
  return { read, close };
}

export async function connectDisk(host: string, context: Context): Promise<Disk> {
  const shell = new RemoteShell(host.replace(/\[(.*)\]$/, "$1"), PRELUDE, context);
  const [home, stat] = await Promise.all([shell.run('printf %s "$PWD"'), shell.run("describe /")]);
  if (stat.output.length === 0) {
    throw new UserError(`${host} has no GNU or BusyBox stat: pipe the log in with "ssh ${host} cat FILE"`);
  }
  let holders = 0;
  return {
    prefix: `${host}:`,
    locate: (path) => `${host.replace(/^.*@/, "")}:${posix.resolve(home.output.toString(), path)}`,
    pollMs: POLL_INTERVALS_MS[0],
    pollDelay,
    readBytes: 8 * 2 ** 20,
    find: (input) => find(shell, host, input),
    list: (directory, start) => list(shell, directory, start),
    stat: batchedStat(shell),
    open: (file) => open(shell, file, context.follow ? `holder${holders++}` : undefined),
    watchConnection: (listener, signal) => shell.watch(listener, signal),
  };
}
