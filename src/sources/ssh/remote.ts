// Another machine's disk, through a POSIX shell with GNU or BusyBox `stat`, `find`, `readlink` and `dd`.

import { randomUUID } from "node:crypto";
import { dirname } from "node:path";
import { UserError } from "../../util/errors.ts";
import { shellWord } from "../../util/shell.ts";
import { type Disk, type FileInfo, type FoundFile, type OpenFile, Unreadable } from "../files/disk.ts";
import type { Context } from "../opener.ts";
import { RemoteShell } from "./shell.ts";

/** Encloses each record of a listing, since a file's name may hold any character. */
const DELIMITER = randomUUID();
const REGULAR_FILE = /^8...$/;
const [GONE, DENIED, FAILED] = [1, 2, 3];
const PERMISSION_DENIED = "cannot be read: permission denied; add --sudo, or log in as a user who may read it";

/** All that a POSIX shell can name, beyond the standard three. */
const DESCRIPTORS = [3, 4, 5, 6, 7, 8, 9];

const PRELUDE = `
export LC_ALL=C
exec ${DESCRIPTORS.map((descriptor) => `${descriptor}<&-`).join(" ")}
format='${DELIMITER}%f %d:%i %s %Y %n${DELIMITER}'
describe() { stat -L -c "$format" "$@"; :; }
search() {
  describe "$@" | sed 's/${DELIMITER}\\([0-9a-f]* [0-9]*:\\)/${DELIMITER}named \\1/'
  find -L "$@" -type f -exec stat -L -c "$format" {} + 2>&1
  find "$@" -type l -exec sh -c 'for link; do printf "${DELIMITER}link %s\\0%s${DELIMITER}" "$link" "$(readlink -f "$link")"; done' sh {} +
  :
}
range() (
  [ -f "$1" ] || exit ${GONE}
  [ -r "$1" ] || exit ${DENIED}
  exec <"$1"
  [ "$(stat -L -c %d:%i /dev/stdin)" = "$2" ] || exit ${GONE}
  dd bs=1 skip="$3" count=0
  dd bs="$4" count=1 || exit ${FAILED}
)`;

/** A relative path gets a dot in front, so that no utility takes it for an option. */
const anchored = (path: string): string => (path.startsWith("/") ? path : `./${path}`);
const argument = (path: string): string => shellWord(anchored(path));
const pattern = (path: string): string =>
  anchored(path)
    .split(/([*?]|\[!?[\w.-]+\])/)
    .map((part, index) => (index % 2 === 1 || part === "" ? part : shellWord(part)))
    .join("");
const unanchored = (path: string): string => path.replace(/^\.\//, "");

const parseRecords = (output: Buffer): string[] =>
  output
    .toString()
    .split(DELIMITER)
    .filter((_, index) => index % 2 === 1);

function parseFile(record: string): FileInfo[] {
  const [, mode = "", id, size, seconds, path] = /^(\w+) (\d+:\d+) (\d+) (-?\d+) (.*)$/s.exec(record) ?? [];
  if (!REGULAR_FILE.test(mode)) return [];
  return [{ path: unanchored(path), id, size: Number(size), modified: Number(seconds) * 1000 }];
}

function parseProblems(output: Buffer, host: string): string[] {
  const lines = output.toString().replace(new RegExp(`${DELIMITER}.*?${DELIMITER}`, "gs"), "");
  return (lines.match(/.+/g) ?? []).map((line) => {
    const [, path, reason] = /^find: '?(.*?)'?: ([^:]+)$/.exec(line) ?? [];
    if (!path) return `${host}: ${line}`;
    const name = `${host}:${unanchored(path)}`;
    if (reason.startsWith("No such file")) return `${name} does not exist: check the path`;
    return `${name} ${reason === "Permission denied" ? PERMISSION_DENIED : `cannot be read: ${reason}`}`;
  });
}

export async function connectDisk(host: string, context: Context): Promise<Disk> {
  const shell = new RemoteShell(host.replace(/\[(.*)\]$/, "$1"), PRELUDE, context);
  if (parseRecords((await shell.run("describe /")).output).length === 0) {
    throw new UserError(`${host} has no GNU or BusyBox stat: pipe the log in with "ssh ${host} cat FILE"`);
  }
  const describe = async (files: string): Promise<FileInfo[]> =>
    parseRecords((await shell.run(`describe ${files}`)).output).flatMap(parseFile);
  const list = (directory: string, start: string): Promise<FileInfo[]> =>
    describe(`${argument(directory === "." ? start : `${directory.replace(/\/$/, "")}/${start}`)}*`);

  async function find(input: string): Promise<{ files: FoundFile[]; problems: string[] }> {
    const literal = argument(input);
    const { output } = await shell.run(
      `if [ -e ${literal} ]; then search ${literal}; else search ${pattern(input)}; fi`,
    );
    const records = parseRecords(output);
    const tagged = (tag: string): string[] =>
      records.filter((record) => record.startsWith(tag)).map((record) => record.slice(tag.length));
    const named = new Set(tagged("named ").flatMap((record) => parseFile(record).map(({ path }) => path)));
    const targets = new Map(tagged("link ").map((record) => unanchored(record).split("\0") as [string, string]));
    const files = records
      .flatMap(parseFile)
      .filter(({ path }) => named.has(path) || !path.slice(input.length - 1).includes("/."))
      .map((file) => ({ ...file, real: targets.get(file.path) || file.path, named: named.has(file.path) }))
      .sort((a, b) => (a.path < b.path ? -1 : 1));
    return { files, problems: parseProblems(output, host) };
  }

  const spare = context.follow ? [...DESCRIPTORS] : [];

  // A file is known by its inode, as a descriptor does not survive a reconnection. One that is followed is held open
  // as well, so that it can be read to its end when it is removed.
  function open({ path, id }: FileInfo): OpenFile {
    let now = path;
    let held: number | undefined;
    let isClosed = false;
    async function read(offset: number, length: number): Promise<Buffer | undefined> {
      if (!isClosed) held ??= spare.pop();
      const range = (name: string): string => `range ${name} ${id} ${offset} ${length}`;
      const hold = held ? ` && { [ -e /dev/fd/${held} ] || command exec ${held}<${argument(now)} || :; }` : "";
      const { output, status } = await shell.run(range(argument(now)) + hold);
      if (status === 0) return output;
      if (status === DENIED) throw new Unreadable(PERMISSION_DENIED);
      if (status === FAILED) throw new Unreadable("cannot be read: dd failed on it");
      const renamed = (await list(dirname(now), "")).find((file) => file.id === id);
      if (renamed && renamed.path !== now) {
        now = renamed.path;
        return read(offset, length);
      }
      const kept = held ? await shell.run(range(`/dev/fd/${held}`)) : undefined;
      return kept?.status === 0 ? kept.output : undefined;
    }
    function close(): void {
      isClosed = true;
      if (!held) return;
      // A connection that has ended holds nothing.
      shell.run(`exec ${held}<&-`).catch(() => {});
      spare.push(held);
      held = undefined;
    }
    return { read, close };
  }

  return {
    prefix: `${host}:`,
    pollMs: 100,
    readBytes: 8 * 2 ** 20,
    find,
    list,
    stat: async (path) => (await describe(argument(path)))[0],
    open,
    watchConnection: (listener, signal) => shell.watch(listener, signal),
  };
}
