import type { LogEvent } from "../parse/event.ts";
import type { Selection } from "../query/selection.ts";
import { slowestOf } from "../query/slowest.ts";
import type { EventPosition } from "../store/order.ts";
import { durationAt } from "../store/read-column.ts";
import { readEvent } from "../store/read-event.ts";
import { isTracedOnly, requestsIn } from "./join-requests.ts";

/** A trace, a request line and an audit record. */
const RECORDS_PER_REQUEST = 3;

/** The slowest requests of a settled selection. So few are read whole, which spares indexing every audit id. */
export async function fewSlowest(
  selection: Selection,
  count: number,
): Promise<{ slowest: LogEvent[]; tracedOnly: boolean }> {
  const parts = selection.store.segments.map((segment) => requestsIn(selection.matchesOf(segment)));
  const finished = parts.map(({ segment, finished: mask }) => ({ segment, mask }));
  const byId = new Map<unknown, EventPosition>();
  for (const place of slowestOf(finished, count * RECORDS_PER_REQUEST)) {
    const { request, trace } = readEvent(place).event;
    const id = request?.auditId ?? place;
    // A trace says most about where the time went.
    if (!byId.has(id) || trace) byId.set(id, place);
  }
  const took = ({ segment, index }: EventPosition): number => durationAt(segment, index);
  const places = [...byId.values()].sort((a, b) => took(b) - took(a)).slice(0, count);
  return { slowest: places.map((place) => readEvent(place).event), tracedOnly: isTracedOnly(parts) };
}
