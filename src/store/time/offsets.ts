// Proof of the offset of a log that states no zone: a request that a log in a known zone has too, or a quoted time.
import { TRACED_MS } from "../../kube/steps.ts";
import { addTo, groupBy, largestFirst } from "../../util/collections.ts";
import { MAX_ZONE, QUARTER, readDated, wallClock } from "../../util/time.ts";
import type { Input } from "../input.ts";
import { numeric } from "../read-column.ts";
import { type Segment, timingOf } from "../segment.ts";
import { readText } from "../text.ts";

/** Reading every audit id of two large logs would double the time to open them, so only their ends are compared. */
const SEGMENTS_AT_EACH_END = 8;
/** Two records of one request agree to within this, on when it ended and on how long it took. */
const SLACK_MS = 20;

/** Gives a segment the columns `auditKey` and `duration`. */
export type Indexer = (segment: Segment) => Promise<unknown>;
type Slow = { time: number; ms: number };
export type TimedRequests = { timeById: Map<number, number>; slow: Slow[] };

export async function readRequests(inputs: Input[], index: Indexer): Promise<TimedRequests> {
  const requests: TimedRequests = { timeById: new Map(), slow: [] };
  const ends = inputs.flatMap(({ segments }) => [
    ...segments.slice(0, SEGMENTS_AT_EACH_END),
    ...segments.slice(-SEGMENTS_AT_EACH_END),
  ]);
  for (const segment of new Set(ends)) {
    await index(segment);
    const { times } = timingOf(segment);
    const [ids, durations] = [numeric(segment, "auditKey"), numeric(segment, "duration")];
    for (const [at, key] of ids.numbers.entries()) requests.timeById.set(key, times[ids.indexes[at]]);
    for (const [at, ms] of durations.numbers.entries()) {
      if (ms >= TRACED_MS) requests.slow.push({ time: times[durations.indexes[at]], ms });
    }
  }
  return requests;
}

function offsetBetween(wall: number, utc = Number.NaN): number | undefined {
  const quarters = Math.round((wall - utc) / QUARTER);
  return Math.abs(quarters) <= MAX_ZONE ? quarters * QUARTER : undefined;
}

function byId(own: TimedRequests, known: TimedRequests): number | undefined {
  for (const [key, wall] of own.timeById) {
    const offset = offsetBetween(wall, known.timeById.get(key));
    if (offset !== undefined) return offset;
  }
  return undefined;
}

/** Up to 1.21 a trace has no id. Its length and its place in the quarter hour tell it instead, if two agree. */
function byTiming(own: TimedRequests, known: TimedRequests): number | undefined {
  const markOf = ({ time, ms }: Slow): string =>
    `${Math.round((time % QUARTER) / SLACK_MS)} ${Math.round(ms / SLACK_MS)}`;
  const byMark = groupBy(known.slow, markOf);
  const votes = new Map<number, number>();
  for (const slow of own.slow) {
    const offset = offsetBetween(slow.time, byMark.get(markOf(slow))?.[0].time);
    if (offset !== undefined) addTo(votes, offset, 1);
  }
  const [offset, count] = largestFirst(votes)[0] ?? [0, 0];
  return count > 1 ? offset : undefined;
}

/** Go adds `m=+…` only to a time that a process read from its own clock, and so writes it in that process's zone. */
const OWN_TIME = /(\d{4}-\d\d-\d\d \d\d:\d\d:\d\d(?:\.\d{1,9})? [+-]\d{4}) \S{1,6} m=\+/;

function byQuotedTime({ segments }: Input): number | undefined {
  const quoted = OWN_TIME.exec(readText(segments[0].text).toString("latin1"));
  const stamp = quoted ? readDated(quoted[1]) : undefined;
  const { earliest, latest } = timingOf(segments[0]);
  // A message may also pass on another process's time.
  const isNear = stamp && wallClock(stamp) > earliest - QUARTER && wallClock(stamp) < latest + QUARTER;
  return isNear ? stamp.zone * QUARTER : undefined;
}

export async function provenOffset(input: Input, known: TimedRequests, index: Indexer): Promise<number | undefined> {
  const own = await readRequests(known.timeById.size || known.slow.length ? [input] : [], index);
  return byId(own, known) ?? byTiming(own, known) ?? byQuotedTime(input);
}
