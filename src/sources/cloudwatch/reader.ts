// A log group's events as one source, in the form in which CloudWatch exports them.

import type { TimeRange } from "../../util/time.ts";
import type { SourceDraft } from "../opener.ts";
import type { Arrival, SourceOptions } from "../source.ts";
import { AUDIT_LOG, logOfStream } from "./address.ts";
import { GroupFollower } from "./follow.ts";
import type { EventSearch, LogGroup, StreamEvent } from "./group.ts";
import { readHistory, readTail } from "./history.ts";

/** `history` ends at the newest event that was known at the start, and `range` may go on for ever. */
export type GroupReading = {
  group: LogGroup;
  history: EventSearch;
  range: TimeRange;
  isWanted(stream: string): boolean;
};

/** Other clients may use up the account's calls for a while. This waits for about a minute. */
const HISTORY_RETRIES = 10;

/** The decoder takes the stream for the line's origin, and the year and the zone from the time. */
const exported = ({ logStreamName, timestamp, message }: StreamEvent): string =>
  `${JSON.stringify({ logStreamName, timestamp, message })}\n`;

const isCutRecord = ({ logStreamName, message }: StreamEvent): boolean =>
  logOfStream(logStreamName) === AUDIT_LOG && !message.trimEnd().endsWith("}");

export function groupReader(
  reading: GroupReading,
  { follow, tail }: SourceOptions,
): Pick<SourceDraft, "read" | "progress"> {
  const { history, range, isWanted } = reading;
  // The size is unknown, so progress is counted in milliseconds of the range.
  const progress = { read: 0, total: Math.max(1, history.end - history.start) };
  let hasCutRecord = false;

  function* deliver(events: readonly StreamEvent[]): Generator<Arrival> {
    if (events.length === 0) return;
    progress.read = Math.max(
      progress.read,
      Math.min(events[events.length - 1].timestamp - history.start, progress.total),
    );
    yield { type: "bytes", bytes: Buffer.from(events.map(exported).join("")) };
    if (hasCutRecord || !events.some(isCutRecord)) return;
    hasCutRecord = true;
    yield { type: "loss", text: "some audit records were too large for CloudWatch, and are cut short" };
  }

  const read: SourceDraft["read"] = async function* ({ signal, interject }) {
    let isWaiting = false;
    const group = reading.group.with({
      signal,
      retries: follow ? Infinity : HISTORY_RETRIES,
      waiting({ message }): void {
        isWaiting = true;
        interject({ type: "state", state: "reconnecting", detail: message });
      },
    });
    function* resume(state: "reading" | "live"): Generator<Arrival> {
      if (isWaiting) yield { type: "state", state };
      isWaiting = false;
    }

    const last = tail === undefined ? undefined : await readTail(group, history, tail);
    const follower = follow
      ? new GroupFollower(group, { ...range, start: last?.start ?? range.start }, isWanted)
      : undefined;
    for await (const page of last ? [last.events] : readHistory(group, history)) {
      follower?.remember(page);
      yield* resume("reading");
      yield* deliver(page.slice(Math.max(0, page.length - (tail ?? Infinity))));
    }
    progress.read = progress.total;
    if (!follower) return;
    yield { type: "state", state: "live" };
    for await (const page of follower.pages(signal)) {
      yield* resume("live");
      yield* deliver(page);
    }
  };
  return { read, progress };
}
