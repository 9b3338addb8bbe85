// A request may leave a trace, a request line and audit records. They are joined by audit id, and count once.
import type { Judged } from "../query/matches.ts";
import type { ColumnName } from "../store/columns.ts";
import { type Place, placeIn } from "../store/order.ts";
import { coded, numeric, type Segment } from "../store/segment.ts";

export const JOIN_COLUMNS: readonly ColumnName[] = ["kind", "duration", "auditKey"];

/** From the record that says least about who asked to the one that says most. */
const TRACE = 0;
const LINE = 1;
const AUDIT = 2;
const UNCOUNTED = 3;

/** `uncounted` is 0 for each event that is a finished request. `counts` says how many are of each record above. */
export type Requests = { segment: Segment; uncounted: Uint8Array; counts: number[]; recordAt(index: number): number };

const recordOf = (kind: string | null): number =>
  kind === "request trace" ? TRACE : kind === "request" ? LINE : kind === "request audit" ? AUDIT : UNCOUNTED;

/** The matches that are finished requests. Watches and other streams are left out. */
export function requestsIn({ segment, failures }: Judged): Requests {
  const { ids, values } = coded(segment, "kind");
  const recordById = values.map(recordOf);
  const durations = numeric(segment, "duration");
  const uncounted = new Uint8Array(durations.length).fill(1);
  const counts = [0, 0, 0];
  for (let index = 0; index < durations.length; index++) {
    if (!(durations[index] >= 0) || failures[index] !== 0 || recordById[ids[index]] === UNCOUNTED) continue;
    uncounted[index] = 0;
    counts[recordById[ids[index]]]++;
  }
  return { segment, uncounted, counts, recordAt: (index) => (uncounted[index] ? UNCOUNTED : recordById[ids[index]]) };
}

export const isTracedOnly = (parts: Requests[]): boolean => !parts.some(({ counts }) => counts[LINE] || counts[AUDIT]);

export type Joined = {
  /** Just one record of each request passes. */
  counted: Judged[];
  /** Only requests slow enough to be traced are known. */
  tracedOnly: boolean;
  /** The trace of a counted request, if it left one. */
  traceOf(place: Pick<Place, "segment" | "index">): Place | undefined;
};

function keysOf(parts: Requests[], record: number, found: (key: number, part: Requests, index: number) => void): void {
  for (const part of parts) {
    const keys = part.counts[record] ? numeric(part.segment, "auditKey") : [];
    for (let index = 0; index < keys.length; index++) {
      if (part.recordAt(index) === record && keys[index] >= 0) found(keys[index], part, index);
    }
  }
}

export function joinRequests(parts: Requests[]): Joined {
  const [hasTraces, hasLines, hasAudit] = [TRACE, LINE, AUDIT].map((record) =>
    parts.some(({ counts }) => counts[record]),
  );
  const tracedOnly = isTracedOnly(parts);
  const traces = new Map<number, Place>();
  const audited = new Set<number>();
  const repeated = new Set<number>();
  if (hasTraces && !tracedOnly) {
    keysOf(parts, TRACE, (key, { segment }, index) => traces.set(key, placeIn(segment, index)));
    for (const record of [LINE, AUDIT]) keysOf(parts, record, (key) => traces.has(key) && repeated.add(key));
  }
  if (hasLines && hasAudit) keysOf(parts, AUDIT, (key) => audited.add(key));
  const counted = parts.map(({ segment, uncounted, recordAt }) => {
    const keys = numeric(segment, "auditKey");
    const failures = uncounted.slice();
    for (let index = 0; index < failures.length; index++) {
      const record = recordAt(index);
      if (record === LINE) failures[index] = Number(hasAudit && audited.has(keys[index]));
      // Up to 1.21 a trace has no id, but where there are request lines it has one of those.
      else if (record === TRACE) failures[index] = Number(keys[index] >= 0 ? repeated.has(keys[index]) : !tracedOnly);
    }
    return { segment, failures };
  });
  const traceOf: Joined["traceOf"] = ({ segment, index }) =>
    traces.size ? traces.get(numeric(segment, "auditKey")[index]) : undefined;
  return { counted, tracedOnly, traceOf };
}
