// A request may leave a trace, a request line and audit records. They are joined by audit id, and count once.

import type { Matches } from "../query/matches.ts";
import { type ColumnName, numberAt } from "../store/columns.ts";
import { type EventPosition, placesByNumber } from "../store/order.ts";
import { coded, numeric } from "../store/read-column.ts";
import type { Segment } from "../store/segment.ts";
import { sum } from "../util/collections.ts";
import { Fingerprints } from "./fingerprints.ts";

export const JOIN_COLUMNS: readonly ColumnName[] = ["kind", "duration", "auditKey"];

/** From the record that says least about who asked to the one that says most. */
const TRACE = 0;
const LINE = 1;
const AUDIT = 2;
const UNCOUNTED = 3;

/** `finished` is 1 for each event that is a finished request. `counts` says how many are of each record above. */
export type Requests = { segment: Segment; finished: Uint8Array; counts: number[]; recordAt(index: number): number };

const recordOf = (kind: string | null): number =>
  kind === "request trace" ? TRACE : kind === "request" ? LINE : kind === "request audit" ? AUDIT : UNCOUNTED;

/** The matches that are finished requests. Watches and other streams are left out. */
export function requestsIn({ segment, mask }: Matches): Requests {
  const { ids, values } = coded(segment, "kind");
  const recordById = values.map(recordOf);
  const { indexes, numbers } = numeric(segment, "duration");
  const finished = new Uint8Array(numbers.length && segment.count);
  const counts = [0, 0, 0];
  for (let at = 0; at < numbers.length; at++) {
    const index = indexes[at];
    if (!(numbers[at] >= 0) || mask[index] === 0 || recordById[ids[index]] === UNCOUNTED) continue;
    finished[index] = 1;
    counts[recordById[ids[index]]]++;
  }
  return {
    segment,
    finished,
    counts,
    recordAt: (index) => (finished[index] === 1 ? recordById[ids[index]] : UNCOUNTED),
  };
}

export const isTracedOnly = (parts: Requests[]): boolean => !parts.some(({ counts }) => counts[LINE] || counts[AUDIT]);

export type Joined = {
  /** Just one record of each request passes. */
  counted: Matches[];
  /** Only requests slow enough to be traced are known. */
  tracedOnly: boolean;
  /** The trace of a counted request, if it left one. */
  traceOf(place: Pick<EventPosition, "segment" | "index">): EventPosition | undefined;
};

/** `found` is given each such record's key, and its number among the events of all the parts. */
function keysOf(parts: Requests[], record: number, found: (key: number, number: number) => void): void {
  let first = 0;
  for (const { segment, counts, recordAt } of parts) {
    const { indexes, numbers } = numeric(segment, "auditKey");
    for (let at = 0; counts[record] && at < numbers.length; at++) {
      if (recordAt(indexes[at]) === record) found(numbers[at], first + indexes[at]);
    }
    first += segment.count;
  }
}

export function joinRequests(parts: Requests[]): Joined {
  const [traceCount, lineCount, auditCount] = [TRACE, LINE, AUDIT].map((record) =>
    sum(parts, ({ counts }) => counts[record]),
  );
  const tracedOnly = isTracedOnly(parts);
  const tracesToJoin = tracedOnly ? 0 : traceCount;
  const traces = new Fingerprints(tracesToJoin);
  const repeated = new Fingerprints(tracesToJoin);
  const audited = new Fingerprints(lineCount && auditCount);
  if (tracesToJoin) {
    keysOf(parts, TRACE, (key, number) => traces.set(key, number));
    for (const record of [LINE, AUDIT])
      keysOf(parts, record, (key) => traces.get(key) !== undefined && repeated.set(key, 1));
  }
  if (lineCount && auditCount) keysOf(parts, AUDIT, (key) => audited.set(key, 1));
  const counted = parts.map(({ segment, finished, recordAt }) => {
    const mask = finished.slice();
    // Up to 1.21 a trace has no id, but where there are request lines it has one of those.
    const timed = numeric(segment, "duration").indexes;
    for (let at = 0; !tracedOnly && at < timed.length; at++) if (recordAt(timed[at]) === TRACE) mask[timed[at]] = 0;
    const { indexes, numbers } = numeric(segment, "auditKey");
    for (let at = 0; at < numbers.length; at++) {
      const record = recordAt(indexes[at]);
      if (record === LINE || record === TRACE)
        mask[indexes[at]] = (record === LINE ? audited : repeated).get(numbers[at]) ? 0 : 1;
    }
    return { segment, mask };
  });
  const numbered = placesByNumber(parts.map(({ segment }) => segment));
  const traceOf: Joined["traceOf"] = ({ segment, index }) => {
    const number = tracesToJoin ? traces.get(numberAt(numeric(segment, "auditKey"), index)) : undefined;
    return number === undefined ? undefined : numbered(number);
  };
  return { counted, tracedOnly, traceOf };
}
