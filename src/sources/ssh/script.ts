// The shell functions that run on the other machine, and the reading of what they print.
// They need a POSIX shell, /proc, and GNU or BusyBox `stat`, `find`, `readlink`, `sed` and `dd`.

import { randomBytes } from "node:crypto";
import { shellWord } from "../../util/shell.ts";
import type { FileInfo } from "../files/disk.ts";
import { LIFELINE } from "./connection.ts";

/** Encloses each record of a listing, since a file's name may hold any character. */
const DELIMITER = randomBytes(8).toString("hex");
/** `stat`'s raw mode, in hexadecimal. */
const REGULAR_FILE = /^8...$/;

/** The exit statuses of `range`. */
export const RANGE_STATUS = { read: 0, gone: 1, denied: 2, failed: 3 };
export const PERMISSION_DENIED = "cannot be read: permission denied; add --sudo, or log in as a user who may read it";

/**
 * - `describe PATH…` prints a record for each path.
 * - `search PATH…` prints a `named` record for each path, a plain one for each file below, and a `link` for each link.
 * - `range PATH ID OFFSET LENGTH` prints bytes, if the path still names the file with that id.
 * - `hold VARIABLE PATH ID` keeps a file open in a sleeping process, whose id it puts in the variable, unless that is
 *   set. The shell could itself hold only seven, as it cannot name a descriptor above 9. `release VARIABLE` ends it.
 */
export const PRELUDE = `
export LC_ALL=C
format='${DELIMITER}%f %d:%i %s %Y %n${DELIMITER}'
describe() { stat -L -c "$format" "$@"; :; }
search() {
  describe "$@" | sed 's/${DELIMITER}\\([0-9a-f]* [0-9]*:\\)/${DELIMITER}named \\1/'
  find -L "$@" -type f -exec stat -L -c "$format" {} + 2>&1
  find "$@" -type l -exec sh -c 'for link; do printf "${DELIMITER}link %s\\0%s${DELIMITER}" "$link" "$(readlink -f "$link")"; done' sh {} +
  :
}
has_id() { [ "$(stat -L -c %d:%i "$1")" = "$2" ]; }
range() (
  [ -f "$1" ] || exit ${RANGE_STATUS.gone}
  [ -r "$1" ] || exit ${RANGE_STATUS.denied}
  exec <"$1"
  has_id /dev/stdin "$2" || exit ${RANGE_STATUS.gone}
  dd bs=1 skip="$3" count=0
  dd bs="$4" count=1 || exit ${RANGE_STATUS.failed}
)
hold() {
  eval "holder=\\$$1"
  [ -z "$holder" ] && [ -f "$2" ] && {
    if has_id /dev/fd/3 "$3"; then
      { exec </dev/fd/${LIFELINE} ${LIFELINE}>&-; read -r _; } >/dev/null &
      eval "$1=$!"
    fi
  } 3<"$2"
  :
}
release() {
  eval "holder=\\$$1"
  unset "$1"
  [ -z "$holder" ] || { kill -9 "$holder" && wait "$holder"; }
  :
}`;

/** The path by which a file that `hold` keeps can be read. */
export const heldPath = (variable: string): string => `"/proc/$${variable}/fd/3"`;

/** A relative path gets a dot in front, so that no utility takes it for an option. */
const anchored = (path: string): string => (path.startsWith("/") ? path : `./${path}`);
const unanchored = (path: string): string => path.replace(/^\.\//, "");

export const quotePath = (path: string): string => shellWord(anchored(path));

/** Quotes all of a path but its wildcards. */
export const quoteGlob = (path: string): string =>
  anchored(path)
    .split(/([*?]|\[!?[\w.-]+\])/)
    .map((part, index) => (index % 2 === 1 || part === "" ? part : shellWord(part)))
    .join("");

export type ScriptRecords = {
  files: FileInfo[];
  /** The paths of the files that were given to `search`, rather than found below. */
  named: Set<string>;
  /** Each symbolic link's target. */
  targets: Map<string, string>;
  /** The lines between the records: `find`'s errors. */
  errors: string[];
};

function parseFile(record: string): FileInfo[] {
  const [, mode = "", id, size, seconds, path] = /^(\w+) (\d+:\d+) (\d+) (-?\d+) (.*)$/s.exec(record) ?? [];
  if (!REGULAR_FILE.test(mode)) return [];
  return [{ path: unanchored(path), id, size: Number(size), modified: Number(seconds) * 1000 }];
}

export function parseRecords(output: Buffer): ScriptRecords {
  const parts = output.toString().split(DELIMITER);
  const records = parts.filter((_, index) => index % 2 === 1);
  const between = parts.filter((_, index) => index % 2 === 0).join("");
  const tagged = (tag: string): string[] =>
    records.filter((record) => record.startsWith(tag)).map((record) => record.slice(tag.length));
  return {
    files: records.flatMap(parseFile),
    named: new Set(tagged("named ").flatMap((record) => parseFile(record).map(({ path }) => path))),
    targets: new Map(tagged("link ").map((record) => unanchored(record).split("\0") as [string, string])),
    errors: between.match(/.+/g) ?? [],
  };
}

/** One of `find`'s errors, as a sentence for the user. */
export function explainFindError(line: string, host: string): string {
  const [, path, reason] = /^find: '?(.*?)'?: ([^:]+)$/.exec(line) ?? [];
  if (!path) return `${host}: ${line}`;
  const name = `${host}:${unanchored(path)}`;
  if (reason.startsWith("No such file")) return `${name} does not exist: check the path`;
  return `${name} ${reason === "Permission denied" ? PERMISSION_DENIED : `cannot be read: ${reason}`}`;
}
