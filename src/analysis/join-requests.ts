// A request may leave a trace, a request line and audit records. They are joined by audit id, and count once.
import type { Judged } from "../query/matches.ts";
import type { ColumnName } from "../store/columns.ts";
import { type Place, placeIn } from "../store/order.ts";
import { coded, numeric } from "../store/segment.ts";

export const JOIN_COLUMNS: readonly ColumnName[] = ["kind", "duration", "auditKey"];

/** From the record that says least about who asked to the one that says most. */
const TRACE = 0;
const LINE = 1;
const AUDIT = 2;
const UNCOUNTED = 3;

/** `records` has one of the numbers above for each event, and `counts` how many there are of each. */
export type Requests = Judged & { records: Uint8Array; counts: number[] };

const recordOf = (kind: string | null): number =>
  kind === "request trace" ? TRACE : kind === "request" ? LINE : kind === "request audit" ? AUDIT : UNCOUNTED;

/** The matches that are finished requests. Watches and other streams are left out. */
export function requestsIn({ segment, failures }: Judged): Requests {
  const { ids, values } = coded(segment, "kind");
  const recordById = values.map(recordOf);
  const durations = numeric(segment, "duration");
  const records = new Uint8Array(durations.length).fill(UNCOUNTED);
  const counts = [0, 0, 0, 0];
  for (let index = 0; index < durations.length; index++) {
    if (failures[index] === 0 && durations[index] >= 0) records[index] = recordById[ids[index]];
    counts[records[index]]++;
  }
  return { segment, failures, records, counts };
}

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
      if (part.records[index] === record && keys[index] >= 0) found(keys[index], part, index);
    }
  }
}

export function joinRequests(parts: Requests[]): Joined {
  const [hasTraces, hasLines, hasAudit] = [TRACE, LINE, AUDIT].map((record) =>
    parts.some(({ counts }) => counts[record]),
  );
  const tracedOnly = !hasLines && !hasAudit;
  const traces = new Map<number, Place>();
  const audited = new Set<number>();
  const repeated = new Set<number>();
  if (hasTraces && !tracedOnly) {
    keysOf(parts, TRACE, (key, { segment }, index) => traces.set(key, placeIn(segment, index)));
    for (const record of [LINE, AUDIT]) keysOf(parts, record, (key) => traces.has(key) && repeated.add(key));
  }
  if (hasLines && hasAudit) keysOf(parts, AUDIT, (key) => audited.add(key));
  const counted = parts.map(({ segment, records }) => {
    const keys = numeric(segment, "auditKey");
    const failures = new Uint8Array(records.length);
    for (let index = 0; index < records.length; index++) {
      const record = records[index];
      if (record === UNCOUNTED) failures[index] = 1;
      else if (record === LINE) failures[index] = Number(hasAudit && audited.has(keys[index]));
      // Up to 1.21 a trace has no id, but where there are request lines it has one of those.
      else if (record === TRACE) failures[index] = Number(keys[index] >= 0 ? repeated.has(keys[index]) : !tracedOnly);
    }
    return { segment, failures };
  });
  const traceOf: Joined["traceOf"] = ({ segment, index }) =>
    traces.size ? traces.get(numeric(segment, "auditKey")[index]) : undefined;
  return { counted, tracedOnly, traceOf };
}
