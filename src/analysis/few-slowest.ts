import type { LogEvent } from "../parse/event.ts";
import type { Selection } from "../query/selection.ts";
import { slowestOf } from "../query/slowest.ts";
import type { EventPosition } from "../store/order.ts";
import { durationAt } from "../store/read-column.ts";
import { readEvent } from "../store/read-event.ts";
import { finishedRequests, isTracedOnly } from "./join-requests.ts";

/** Asking for these while the log loads saves reading it again. */
export const SLOWEST_COLUMNS = ["traits", "duration"] as const;

/** A trace, a request line and an audit record. */
const RECORDS_PER_REQUEST = 3;

/** The slowest requests of a settled selection. So few are read whole, which spares indexing every audit id. */
export async function fewSlowest(
  selection: Selection,
  count: number,
): Promise<{ slowest: LogEvent[]; tracedOnly: boolean }> {
  const { store } = selection;
  await Promise.all(store.segments.map((segment) => store.ensure(segment, { columns: SLOWEST_COLUMNS, probes: [] })));
  const finished = store.segments.map((segment) => finishedRequests(selection.matchesOf(segment)));
  const byId = new Map<unknown, EventPosition>();
  for (const place of slowestOf(finished, count * RECORDS_PER_REQUEST)) {
    const { request, trace } = readEvent(place).event;
    const id = request?.auditId ?? place;
    // A trace says most about where the time went.
    if (!byId.has(id) || trace) byId.set(id, place);
  }
  const took = ({ segment, index }: EventPosition): number => durationAt(segment, index);
  const places = [...byId.values()].sort((a, b) => took(b) - took(a)).slice(0, count);
  return { slowest: places.map((place) => readEvent(place).event), tracedOnly: isTracedOnly(finished) };
}
