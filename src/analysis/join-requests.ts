// A request may leave a trace, a request line and audit records, on more than one server. They are joined by audit id,
// and the fullest of them stands for the request.
import type { Matches } from "../query/matches.ts";
import type { Selection } from "../query/selection.ts";
import type { ColumnName } from "../store/columns.ts";
import { type EventPosition, positionsByNumber } from "../store/order.ts";
import { coded, durationAt, numeric, traitsOf } from "../store/read-column.ts";
import { type Segment, timingOf } from "../store/segment.ts";
import { TRAITS } from "../store/traits.ts";
import { sum } from "../util/collections.ts";
import { firstEquals } from "./fingerprints.ts";

export const JOIN_COLUMNS: readonly ColumnName[] = ["traits", "duration", "auditKey", "code"];

/** A request's records, from the one that says least to the one that says most. 0 is no request. */
const TRACE = 1;
const LINE = 2;
const AUDIT_RECEIVED = 3;
const AUDIT_ANSWERED = 4;
const AUDIT_FINISHED = 5;
/** How far apart the clocks of two servers may be. */
const CLOCK_SKEW_MS = 5000;

/** `ranks` has one of the above for each event. `exclusions` is the mask of the query's negative clauses. */
export type RequestRecords = Matches & { ranks: Uint8Array; exclusions: Uint8Array | undefined };

function ranksOf(segment: Segment): Uint8Array {
  const { ids, values } = coded(segment, "code");
  const ranks = traitsOf(segment).map((traits, index) => {
    if (!(traits & TRAITS.request)) return 0;
    if (traits & TRAITS.audit) return values[ids[index]] === null ? AUDIT_RECEIVED : AUDIT_ANSWERED;
    return traits & TRAITS.trace ? TRACE : LINE;
  });
  for (const index of numeric(segment, "duration").indexes) if (ranks[index] > LINE) ranks[index] = AUDIT_FINISHED;
  return ranks;
}

export const requestRecords = (selection: Selection, matches: Matches): RequestRecords => ({
  ...matches,
  ranks: ranksOf(matches.segment),
  exclusions: selection.exclusionsOf(matches.segment),
});

/** The matches that are requests with a duration. Watches and other streams are left out. */
export function finishedRequests({ segment, mask }: Matches): Matches {
  const traits = traitsOf(segment);
  const finished = new Uint8Array(segment.count);
  for (const index of numeric(segment, "duration").indexes) {
    if ((traits[index] & (TRAITS.request | TRAITS.stream)) === TRAITS.request) finished[index] = mask[index];
  }
  return { segment, mask: finished };
}

/** Whether no match is a request line or an audit record. */
const isTracedOnly = (parts: readonly Matches[]): boolean =>
  !parts.some(({ segment, mask }) =>
    traitsOf(segment).some(
      (traits, index) => mask[index] && (traits & (TRAITS.request | TRAITS.trace)) === TRAITS.request,
    ),
  );

type SegmentEvent = Pick<EventPosition, "segment" | "index">;

export type JoinedRequests = {
  /** For each part, the records that stand for a matching request. */
  counted: Matches[];
  /** Only requests slow enough to be traced are known. */
  tracedOnly: boolean;
  /** The trace of a counted request, if it left one. */
  traceOf(record: SegmentEvent): EventPosition | undefined;
};

/** A client may choose its own id and use it again. Records of one request overlap in time. */
function areApart(a: SegmentEvent, b: SegmentEvent): boolean {
  const [endA, endB] = [a, b].map(({ segment, index }) => timingOf(segment).times[index]);
  const [startA, startB] = [endA - durationAt(a.segment, a.index), endB - durationAt(b.segment, b.index)];
  const slack = a.segment.input === b.segment.input ? 0 : CLOCK_SKEW_MS;
  return startA > endB + slack || startB > endA + slack;
}

/** The events that have an audit id: the number of each, its id's fingerprint, and 1 if it matches. */
function recordsWithIds(parts: readonly Matches[]): { numbers: Uint32Array; keys: Float64Array; isMatch: Uint8Array } {
  const size = sum(parts, ({ segment }) => numeric(segment, "auditKey").indexes.length);
  const [numbers, keys, isMatch] = [new Uint32Array(size), new Float64Array(size), new Uint8Array(size)];
  let first = 0;
  let filled = 0;
  for (const { segment, mask } of parts) {
    const { indexes, numbers: own } = numeric(segment, "auditKey");
    keys.set(own, filled);
    for (let at = 0; at < indexes.length; at++, filled++) {
      numbers[filled] = first + indexes[at];
      isMatch[filled] = mask[indexes[at]];
    }
    first += segment.count;
  }
  return { numbers, keys, isMatch };
}

/**
 * A request matches if any of its records does, and its fullest record is not excluded. Otherwise `-code:200` would
 * find every request, by a record that has no status. Events are numbered straight through the parts.
 */
export function joinRequests(parts: readonly RequestRecords[]): JoinedRequests {
  const firsts = new Map<number, number>();
  const ranks = new Uint8Array(sum(parts, ({ segment }) => segment.count));
  let total = 0;
  for (const part of parts) {
    firsts.set(part.segment.id, total);
    ranks.set(part.ranks, total);
    total += part.segment.count;
  }
  const firstOf = (segment: Segment): number => firsts.get(segment.id) ?? Number.NaN;
  const positionOf = positionsByNumber(parts.map(({ segment }) => segment));
  const tracedOnly = isTracedOnly(parts);
  const isCounted = new Uint8Array(total);
  // Up to 1.21 a trace has no id, but where there are request lines it has one of those.
  const leastWithoutId = tracedOnly ? TRACE : LINE;
  for (const { segment, mask } of parts) {
    for (let index = 0, first = firstOf(segment); index < mask.length; index++) {
      if (ranks[first + index] >= leastWithoutId) isCounted[first + index] = mask[index];
    }
  }
  const { numbers, keys, isMatch } = recordsWithIds(parts);
  // The first record with an id stands for all that have it.
  const groupOf = firstEquals(keys);
  const fullest = numbers.slice();
  for (let at = 0; at < numbers.length; at++) {
    if (ranks[numbers[at]] > ranks[fullest[groupOf[at]]]) fullest[groupOf[at]] = numbers[at];
    isCounted[numbers[at]] = 0;
  }
  const traces = new Map<number, number>();
  for (let at = 0; at < numbers.length; at++) {
    const number = numbers[at];
    const best = fullest[groupOf[at]];
    const isAnother =
      best !== number && ranks[best] === ranks[number] && areApart(positionOf(best), positionOf(number));
    isCounted[isAnother ? number : best] |= isMatch[at];
    if (ranks[number] === TRACE && ranks[best] > TRACE) traces.set(best, number);
  }

  const counted = parts.map(({ segment, exclusions }) => {
    const mask = isCounted.subarray(firstOf(segment), firstOf(segment) + segment.count);
    return { segment, mask: exclusions ? mask.map((isMatch, index) => isMatch & exclusions[index]) : mask };
  });
  const traceOf: JoinedRequests["traceOf"] = ({ segment, index }) => {
    const number = firstOf(segment) + index;
    const trace = ranks[number] === TRACE ? number : traces.get(number);
    return trace === undefined ? undefined : positionOf(trace);
  };
  return { counted, tracedOnly, traceOf };
}
