// The streams and the events of one log group.

import type { JsonObject } from "../../util/json.ts";
import { DAY, type TimeRange } from "../../util/time.ts";
import { type Patience, withBackoff } from "../engine/backoff.ts";
import type { LogsAction, LogsApi } from "./api.ts";

/** A stream that holds no event has neither time. */
export type LogStream = { logStreamName: string; firstEventTimestamp?: number; lastEventTimestamp?: number };
export type StreamEvent = { logStreamName: string; timestamp: number; message: string; eventId: string };

/** Both ends are included, and `end` may be infinite. Without `streams`, all are searched. */
export type EventSearch = TimeRange & { streams?: readonly string[] };

/** A stream's `lastEventTimestamp` lags: usually by less than an hour, and at times by more. */
const LISTING_LAG_MS = DAY;
const MOST_STREAMS_IN_A_CALL = 100;
/** CloudWatch searches backwards only in ranges that begin after this. */
const BACKWARDS_SINCE = Date.UTC(2024, 0, 1);

export const namesOf = (streams: readonly LogStream[]): string[] => streams.map(({ logStreamName }) => logStreamName);

/** Otherwise it takes several, and its events are in order of time only within each. */
export const isOneSearch = ({ streams = [] }: EventSearch): boolean => streams.length <= MOST_STREAMS_IN_A_CALL;

export class LogGroup {
  constructor(
    private readonly api: LogsApi,
    private readonly name: string,
    private readonly patience: Patience,
  ) {}

  with(patience: Patience): LogGroup {
    return new LogGroup(this.api, this.name, patience);
  }

  /**
   * The wanted streams that may have events at or after `start`, or without it the newest event. The most recently
   * written come first, and the last may be too old.
   */
  async streams(isWanted: (name: string) => boolean, start?: number): Promise<LogStream[]> {
    const found: LogStream[] = [];
    for await (const page of this.pages("DescribeLogStreams", { orderBy: "LastEventTime", descending: true })) {
      for (const stream of (page.logStreams ?? []) as LogStream[]) {
        const last = stream.lastEventTimestamp;
        if (isWanted(stream.logStreamName)) {
          found.push(stream);
          start ??= last;
        }
        if (last !== undefined && start !== undefined && last < start - LISTING_LAG_MS) return found;
      }
    }
    return found;
  }

  /** From the oldest event in these streams to the newest, if they have any. */
  async spanOf(streams: readonly LogStream[]): Promise<TimeRange | undefined> {
    const times = streams.flatMap((stream) =>
      [stream.firstEventTimestamp ?? [], stream.lastEventTimestamp ?? []].flat(),
    );
    const startTime = Math.max(BACKWARDS_SINCE, ...times);
    for (const logStreamNames of inCalls(namesOf(streams))) {
      for await (const [newest] of this.filter({ logStreamNames, startTime, startFromHead: false, limit: 1 })) {
        times.push(newest.timestamp);
        break;
      }
    }
    return times.length > 0 ? { start: Math.min(...times), end: Math.max(...times) } : undefined;
  }

  /** Gives no empty page. Each stream's events come in order. */
  async *events({ start, end, streams }: EventSearch): AsyncGenerator<StreamEvent[]> {
    const range = { startTime: Math.max(0, start), endTime: Number.isFinite(end) ? end : undefined };
    for (const logStreamNames of streams ? inCalls(streams) : [undefined])
      yield* this.filter({ ...range, logStreamNames });
  }

  private async *filter(parameters: JsonObject): AsyncGenerator<StreamEvent[]> {
    // AWS always interleaves streams by time. Its emulators do so only when asked.
    for await (const page of this.pages("FilterLogEvents", { ...parameters, interleaved: true })) {
      const events = (page.events ?? []) as StreamEvent[];
      if (events.length > 0) yield events;
    }
  }

  /** A page may be empty with more to come: only the lack of a token ends them. */
  private async *pages(action: LogsAction, parameters: JsonObject): AsyncGenerator<JsonObject> {
    let nextToken: unknown;
    do {
      const request = { ...parameters, logGroupName: this.name, nextToken };
      const page = await withBackoff(() => this.api.call(action, request, this.patience.signal), this.patience);
      yield page;
      nextToken = page.nextToken;
    } while (nextToken);
  }
}

const inCalls = (names: readonly string[]): string[][] =>
  Array.from({ length: Math.ceil(names.length / MOST_STREAMS_IN_A_CALL) }, (_, call) =>
    names.slice(call * MOST_STREAMS_IN_A_CALL, (call + 1) * MOST_STREAMS_IN_A_CALL),
  );
