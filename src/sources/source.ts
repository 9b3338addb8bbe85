// Where bytes come from. Everything above this layer sees only these types.

import type { Block } from "../decode/block.ts";
import type { TimeRange } from "../util/time.ts";
import type { EngineOverview } from "./engine/overview.ts";
import type { Wanted } from "./engine/wanted.ts";

export type SourceState = "reading" | "live" | "reconnecting" | "ended";

export type Arrival =
  /** UTF-8 with no byte-order mark, already unpacked, cut anywhere. The receiver may keep the buffer. */
  | { type: "bytes"; bytes: Buffer }
  /** What follows starts at the beginning of a line of another file, as after a rotation. */
  | { type: "file" }
  /** The file that is read next, said only where the log is a chain of several. */
  | { type: "name"; name: string }
  /** `live` is first said once the history has been delivered. */
  | { type: "state"; state: SourceState; detail?: string }
  /** Something that the user should know, such as that a file was removed. */
  | { type: "note"; text: string }
  /** Some of the log could not be read, as when a gzip file was cut short. */
  | { type: "loss"; text: string };

/** One log: a file, a chain of rotated files, a pipe or a container. */
export type Source = {
  /** Short, and unlike that of any other source of this run. */
  name: string;
  /** Where it lies, in full: `cp1:/var/log/etcd.log`, or a member's path in an archive. It hints at the program and host. */
  location: string;
  /** When it was last written, in milliseconds since 1970, if it is a file. */
  modified?: number;
  /** Its bytes as stored, or an engine's lines, and how many have been read, for showing progress. */
  progress?: { read: number; total: number };
  /** Set for a lone local file of unpacked UTF-8 that is read once and whole: it may be indexed where it lies. */
  path?: string;
  /** With `path`: how the file began when it was found. Whatever lies there now and begins otherwise is another. */
  head?: Buffer;
  /** For an engine, of which only a part is fetched: from its oldest line to its newest. `--since 10m` goes by this. */
  span?: TimeRange;
  /** For an engine that can count what has not been fetched. */
  overview?: EngineOverview;
  /** Its lines come in order of time across all their origins, so the first can be printed before the last is read. */
  isInTimeOrder?: boolean;
  /** Pulls no faster than it is consumed. `from` is a byte offset, and is given only where `path` is set. */
  read(from?: number): AsyncIterable<Arrival>;
  /** Is given each decoded block in order, and takes out the events that another source delivers. */
  withoutRepeats?(block: Block): Block | undefined;
};

export type SourceOptions = {
  follow: boolean;
  /** Start at about this many lines before the end. */
  tail?: number;
  /** Read remote files through `sudo -n`. */
  sudo?: boolean;
  /** kubectl's `--context` and `--kubeconfig`. */
  kubeContext?: string;
  kubeconfig?: string;
  /** What a log engine need not go beyond. */
  wanted?: Wanted;
};

export type Sources = {
  initial: Source[];
  /** Logs that appear while following, such as a new pod. Ends at once when not following. */
  later: AsyncIterable<Source>;
  /** Such as the files of a directory that were skipped. */
  notes: string[];
  /** Logs that were asked for and could not be read. */
  losses: string[];
  /** Ends every child process and timer. Synchronous, so that it can run as the process exits. */
  close(): void;
};
