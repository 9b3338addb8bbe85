// Following a log group by polling. Each stream arrives with a delay of its own, so each has a cursor of its own.

import { setTimeout as sleep } from "node:timers/promises";
import { entryOf } from "../../util/collections.ts";
import { MINUTE, SECOND, type TimeRange } from "../../util/time.ts";
import { type LogGroup, type LogStream, namesOf, type StreamEvent } from "./group.ts";

/**
 * A stream is read again from a little before its newest event, in case an older one has come since. The overlap is
 * counted in events, which keeps it cheap in a busy stream, within these bounds.
 */
const OVERLAP_EVENTS = 200;
const LEAST_OVERLAP_MS = 5 * SECOND;
const MOST_OVERLAP_MS = 10 * MINUTE;
/** Streams that are this far behind the newest are watched together, in one call. */
const IDLE_MS = 10 * MINUTE;
/** The whole account may make only five calls a second in some regions, so this takes less than half of them. */
const PAUSE_MS = SECOND;
const PAUSE_MS_A_STREAM = 400;

class StreamCursor {
  newest: number;
  /** The time of each event at or after `from` that was delivered, by its id. */
  private readonly seen = new Map<string, number>();

  constructor(public from: number) {
    this.newest = from - 1;
  }

  /** Whether the event is new. */
  admit({ eventId, timestamp }: StreamEvent): boolean {
    if (this.seen.has(eventId)) return false;
    this.seen.set(eventId, timestamp);
    this.newest = Math.max(this.newest, timestamp);
    return true;
  }

  advance(now: number): void {
    const times = Float64Array.from(this.seen.values()).sort();
    // One event that is stamped in the future must not take the cursor with it.
    const newest = Math.min(this.newest, now);
    const byCount = Math.min(times.at(-OVERLAP_EVENTS) ?? -Infinity, newest - LEAST_OVERLAP_MS);
    this.from = Math.max(this.from, byCount, newest - MOST_OVERLAP_MS);
    for (const [id, time] of this.seen) if (time < this.from) this.seen.delete(id);
  }
}

export class GroupFollower {
  private readonly cursors = new Map<string, StreamCursor>();

  constructor(
    private readonly group: LogGroup,
    private readonly range: TimeRange,
    private readonly isWanted: (stream: string) => boolean,
  ) {}

  /** Is given each page of the history, so that polls do not deliver it again. */
  remember(events: readonly StreamEvent[]): void {
    for (const event of events) this.cursorOf(event.logStreamName).admit(event);
    for (const cursor of this.cursors.values()) cursor.advance(Date.now());
  }

  /** Pages of new events, until the signal aborts. A page may be empty, which shows that CloudWatch answers. */
  async *pages(signal: AbortSignal): AsyncGenerator<StreamEvent[]> {
    for (;;) {
      const streams = await this.activeStreams();
      yield [];
      for (const name of streams) {
        const cursor = this.cursorOf(name);
        for await (const page of this.group.events({ start: cursor.from, end: this.range.end, streams: [name] })) {
          yield page.filter((event) => cursor.admit(event));
        }
        cursor.advance(Date.now());
      }
      await sleep(PAUSE_MS + PAUSE_MS_A_STREAM * streams.size, undefined, { signal });
    }
  }

  private cursorOf(stream: string): StreamCursor {
    return entryOf(this.cursors, stream, () => new StreamCursor(this.range.start));
  }

  /** A stream that was held up is found as it catches up, and is then read from where it stopped. */
  private async activeStreams(): Promise<Set<string>> {
    const newest = Math.max(this.range.start, ...[...this.cursors.values()].map((cursor) => cursor.newest));
    const horizon = Math.max(this.range.start, Math.min(newest, Date.now()) - IDLE_MS);
    const isActive = ({ logStreamName, lastEventTimestamp = -Infinity }: LogStream): boolean => {
      const read = this.cursorOf(logStreamName).newest;
      return read >= horizon || lastEventTimestamp > read;
    };
    const streams = await this.group.streams(this.isWanted, horizon);
    const active = new Set(namesOf(streams.filter(isActive)));
    const idle = namesOf(streams).filter((name) => !active.has(name));
    for await (const page of this.group.events({ start: horizon, end: this.range.end, streams: idle })) {
      for (const { logStreamName } of page) active.add(logStreamName);
    }
    return active;
  }
}
