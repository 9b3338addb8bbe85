// Which kinds of record a log has of its requests.
import type { Store } from "../../store/store.ts";
import { TRAITS } from "../../store/traits.ts";
import { entryOf } from "../../util/collections.ts";

/** An audit log may have a few lines of other kinds. */
const AUDIT_SHARE = 0.98;

/** A request is shown by the first of these that it left: a trace opens into steps, and an audit record has the user. */
export const RECORD_KINDS = ["trace", "audit", "line"] as const;
export type RecordKind = (typeof RECORD_KINDS)[number];
export type RecordCounts = Record<RecordKind | "events", number>;

export function kindOf(traits: number): RecordKind | undefined {
  if (!(traits & TRAITS.request)) return undefined;
  return traits & TRAITS.trace ? "trace" : traits & TRAITS.audit ? "audit" : "line";
}

const noRecords = (): RecordCounts => ({ trace: 0, audit: 0, line: 0, events: 0 });
const countsByColumn = new WeakMap<Uint8Array, RecordCounts>();

function countRecords(column: Uint8Array): RecordCounts {
  const counts = { ...noRecords(), events: column.length };
  for (const traits of column) {
    const kind = kindOf(traits);
    if (kind) counts[kind]++;
  }
  return counts;
}

/** Among the events that have been indexed so far. */
export function recordCounts(store: Store): RecordCounts {
  const total = noRecords();
  for (const { columns } of store.segments) {
    const { traits } = columns;
    const counts = traits ? entryOf(countsByColumn, traits, () => countRecords(traits)) : noRecords();
    for (const key of [...RECORD_KINDS, "events"] as const) total[key] += counts[key];
  }
  return total;
}

export const isAuditLog = ({ audit, events }: RecordCounts): boolean => audit > events * AUDIT_SHARE;
