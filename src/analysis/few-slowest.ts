import type { LogEvent } from "../parse/event.ts";
import type { Selection } from "../query/selection.ts";
import { slowestOf } from "../query/slowest.ts";
import { readEvent } from "../store/read-event.ts";
import { isTracedOnly, requestsIn } from "./join-requests.ts";

/** A trace, a request line and an audit record. */
const RECORDS_PER_REQUEST = 3;

/** The slowest requests of a settled selection. So few are read whole, which spares indexing every audit id. */
export async function fewSlowest(
  selection: Selection,
  count: number,
): Promise<{ slowest: LogEvent[]; tracedOnly: boolean }> {
  const parts = selection.store.segments.map((segment) => requestsIn(selection.judged(segment)));
  const finished = parts.map(({ segment, uncounted }) => ({ segment, failures: uncounted }));
  const byId = new Map<unknown, LogEvent>();
  for (const place of slowestOf(finished, count * RECORDS_PER_REQUEST)) {
    await selection.store.ensure(place.segment, { columns: ["component"], probes: [] });
    const { event } = readEvent(place);
    const id = event.request?.auditId ?? place;
    // A trace says most about where the time went.
    if (!byId.has(id) || event.trace) byId.set(id, event);
  }
  const took = (event: LogEvent): number => event.request?.durationMs ?? 0;
  const slowest = [...byId.values()].sort((a, b) => took(b) - took(a)).slice(0, count);
  return { slowest, tracedOnly: isTracedOnly(parts) };
}
