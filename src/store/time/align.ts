// klog does not say its zone, and an audit log is in UTC. Opened together, they would be merged hours apart. The
// requests that both logs have give the difference.

import { TRACED_MS } from "../../kube/steps.ts";
import { addTo, groupBy, largestFirst } from "../../util/collections.ts";
import { hasZone, QUARTER } from "../../util/time.ts";
import type { Input } from "../input.ts";
import { numeric } from "../read-column.ts";
import { type Segment, timingOf } from "../segment.ts";
import { yearShift, yearsBetween } from "./times.ts";

export type Alignment = { input: Input; years: number; offset: number };

/** Reading every audit id of two large logs would double the time to open them, so only their ends are compared. */
const SEGMENTS_AT_EACH_END = 8;
const MAX_OFFSET = 56 * QUARTER;
/** Two records of one request agree to within this, on when it ended and on how long it took. */
const SLACK_MS = 20;

type Indexer = (segment: Segment) => Promise<unknown>;
type Slow = { time: number; ms: number };
type TimedRequests = { timeById: Map<number, number>; slow: Slow[] };

async function requestsOf(inputs: Input[], index: Indexer): Promise<TimedRequests> {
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

function alignmentBy(input: Input, wall: number, utc: number | undefined): Alignment | undefined {
  if (utc === undefined) return undefined;
  const years = yearsBetween(wall, utc);
  const offset = Math.round((wall + yearShift(wall, years) - utc) / QUARTER) * QUARTER;
  return Math.abs(offset) <= MAX_OFFSET ? { input, years, offset } : undefined;
}

function byId(input: Input, own: TimedRequests, known: TimedRequests): Alignment | undefined {
  for (const [key, wall] of own.timeById) {
    const alignment = alignmentBy(input, wall, known.timeById.get(key));
    if (alignment) return alignment;
  }
  return undefined;
}

/** Up to 1.21 a trace has no id. Its length and its place in the quarter hour tell it instead, if two agree. */
function byTiming(input: Input, own: TimedRequests, known: TimedRequests): Alignment | undefined {
  const markOf = ({ time, ms }: Slow): string =>
    `${Math.round((time % QUARTER) / SLACK_MS)} ${Math.round(ms / SLACK_MS)}`;
  const byMark = groupBy(known.slow, markOf);
  const candidates = own.slow.flatMap(
    (slow) => alignmentBy(input, slow.time, byMark.get(markOf(slow))?.[0].time) ?? [],
  );
  const votes = new Map<number, number>();
  for (const { offset } of candidates) addTo(votes, offset, 1);
  const [offset, count] = largestFirst(votes)[0] ?? [0, 0];
  return count > 1 ? candidates.find((candidate) => candidate.offset === offset) : undefined;
}

/** Logs that begin or end together are on one clock. */
function looksAligned(input: Input, others: Input[]): boolean {
  const endsOf = ({ segments }: Input): number[] => [
    timingOf(segments[0]).earliest,
    timingOf(segments[segments.length - 1]).latest,
  ];
  const own = endsOf(input);
  return others.some((other) => endsOf(other).some((time, end) => Math.abs(time - own[end]) < QUARTER / 2));
}

/** What the inputs that know their zone say about those that do not. Those in `doubt` may be hours out. */
export async function alignments(
  inputs: readonly Input[],
  index: Indexer,
): Promise<{ found: Alignment[]; doubt: Input[] }> {
  const filled = inputs.filter(({ segments }) => segments.length);
  const zoned = filled.filter(({ clock }) => !clock.hasYearless && hasZone(clock.lastZone));
  const unzoned = zoned.length ? filled.filter(({ clock }) => clock.isWallClock) : [];
  const known = await requestsOf(unzoned.length ? zoned : [], index);
  const found: Alignment[] = [];
  const doubt: Input[] = [];
  for (const input of unzoned) {
    const own = await requestsOf(known.timeById.size || known.slow.length ? [input] : [], index);
    const alignment = byId(input, own, known) ?? byTiming(input, own, known);
    if (alignment && (alignment.years || alignment.offset)) found.push(alignment);
    if (!alignment && !looksAligned(input, zoned)) doubt.push(input);
  }
  return { found, doubt };
}
