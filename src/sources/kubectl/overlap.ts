// A pod's log can only be resumed at a whole second, so each new request repeats some lines. This drops them.

import { NEWLINE } from "../../util/latin1.ts";

/** Standard output and error are stamped separately, so a log's times can run backwards by a little. */
const MARGIN_MS = 1000;
const LONGEST_STAMP = 40;

/** The time that `kubectl logs --timestamps` put before the line that starts here, or NaN. */
export function timeAt(lines: Buffer, start: number): number {
  const stamp = /^\d{4}-\d\d-\d\dT\S+/.exec(lines.toString("latin1", start, start + LONGEST_STAMP));
  return stamp ? Date.parse(stamp[0]) : Number.NaN;
}

const splitLines = (lines: Buffer): string[] => lines.toString("latin1").split(/(?<=\n)/);

/** The times of the lines on either side of some that may be missing. */
export type Gap = { from: number; to: number };

export class Overlap {
  newest = -Infinity;
  private oldest = -Infinity;
  /** No line has been repeated since the last break. A new line that comes before a repeat follows a gap. */
  private awaitsRepeat = false;
  private gap?: Gap;
  /** At least every line that was delivered from `since` on. */
  private readonly recent: { lines: Buffer; time: number }[] = [];

  /** `isTrimmed` says that the first request left out some of the log, as --tail does. */
  constructor(readonly isTrimmed: boolean) {}

  /** The time from which to ask again, once anything has been delivered. */
  get since(): number | undefined {
    return this.newest === -Infinity ? undefined : Math.floor(this.newest / 1000) * 1000 - MARGIN_MS;
  }

  /** Says whether the next requests must repeat a line to show that nothing is missing. */
  expectRepeat(isExpected: boolean): void {
    this.awaitsRepeat = isExpected && this.since !== undefined;
  }

  takeGap(): Gap | undefined {
    const { gap } = this;
    this.gap = undefined;
    return gap;
  }

  /** Makes the filter for one request. It takes whole lines, and gives those that are new. */
  filter(): (lines: Buffer) => Buffer {
    const { since, newest, oldest } = this;
    const expected = new Map<string, number>();
    for (const line of this.recent.flatMap(({ lines }) => splitLines(lines))) {
      expected.set(line, (expected.get(line) ?? 0) + 1);
    }
    let past = since === undefined;
    let met = false;
    const isNew = (line: string): boolean => {
      const count = expected.get(line);
      if (count) {
        expected.set(line, count - 1);
        met = true;
        this.awaitsRepeat = false;
        return false;
      }
      const time = timeAt(Buffer.from(line.slice(0, LONGEST_STAMP), "latin1"), 0);
      past ||= time > newest + MARGIN_MS;
      // What lies before the first line that was shown was left out on purpose.
      const leftOut = !met && (time < oldest || (this.isTrimmed && time === oldest));
      return !leftOut && !(time < (since ?? 0));
    };
    return (lines) => {
      const fresh = past ? lines : Buffer.from(splitLines(lines).filter(isNew).join(""), "latin1");
      if (fresh.length > 0) this.remember(fresh);
      return fresh;
    };
  }

  private remember(lines: Buffer): void {
    if (this.awaitsRepeat) this.gap = { from: this.newest, to: timeAt(lines, 0) || this.newest };
    this.awaitsRepeat = false;
    if (this.oldest === -Infinity) this.oldest = timeAt(lines, 0) || -Infinity;
    const time = timeAt(lines, lines.lastIndexOf(NEWLINE, -2) + 1);
    if (time > this.newest) this.newest = time;
    this.recent.push({ lines, time: this.newest });
    while (this.recent[0].time < (this.since ?? -Infinity) - MARGIN_MS) this.recent.shift();
  }
}
