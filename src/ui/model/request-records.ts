// A request can leave a trace, a request line and an audit record. The server writes them as it ends, so they lie close
// together, and the list finds them there: joining the whole log, as `top` does, would mean reading it all again.
import type { Selection } from "../../query/selection.ts";
import { type EventPosition, type EventRef, positionOf, sameEvent, timeOf } from "../../store/order.ts";
import { durationAt, traitsOf } from "../../store/read-column.ts";
import { type ReadEvent, readEvent } from "../../store/read-event.ts";
import { kindOf, RECORD_KINDS, type RecordKind } from "./record-counts.ts";
import type { Results } from "./results.ts";

/** How far apart the ends and the starts of one request's records may be, and how many events lie between them. */
const ENDS_APART_MS = 1000;
const STARTS_APART_MS = 100;
const MOST_BETWEEN = 1000;

const kindAt = ({ segment, index }: EventPosition): RecordKind | undefined => kindOf(traitsOf(segment)[index]);
const startOf = (position: EventPosition): number => timeOf(position) - durationAt(position.segment, position.index);

function findRecords(results: Results, own: EventPosition): EventPosition[] {
  const kinds = RECORD_KINDS.filter((kind) => results.records[kind] > 0);
  const ownKind = kindAt(own);
  const id = ownKind && kinds.length > 1 && readEvent(own).event.request?.auditId;
  if (!ownKind || !id) return [own];
  const found = new Map([[ownKind, own]]);
  const [start, end] = [startOf(own), timeOf(own)];
  for (const backward of [false, true]) {
    let between = 0;
    for (const other of results.everything.walk({ from: own, backward })) {
      if (found.size === kinds.length || between++ > MOST_BETWEEN || Math.abs(timeOf(other) - end) > ENDS_APART_MS)
        break;
      const kind = kindAt(other);
      const isLikely = kind && !found.has(kind) && Math.abs(startOf(other) - start) <= STARTS_APART_MS;
      if (isLikely && readEvent(other).event.request?.auditId === id) found.set(kind, other);
    }
  }
  return kinds.flatMap((kind) => found.get(kind) ?? []);
}

/** The records of the event's request, itself among them. */
export function recordsOf(results: Results, ref: EventRef): EventRef[] {
  const own = positionOf(ref);
  if (!own?.segment.columns.traits || !own.segment.columns.duration) return [ref];
  return results.cached(`records ${results.keyOf(ref)}`, () => findRecords(results, own));
}

/** Whether, of its request's records that the selection has, this is the one to show. */
export const standsForRequest = (results: Results, selection: Selection, ref: EventRef): boolean =>
  sameEvent(
    recordsOf(results, ref).find((record) => selection.has(record)),
    ref,
  );

/** The event, with the status and user that a trace lacks and its request's other records have. */
export function readJoined(results: Results, ref: EventRef): ReadEvent {
  const read = results.read(ref);
  const { request, trace } = read.event;
  const fuller = trace && request && recordsOf(results, ref).at(1);
  const { code, user } = (fuller && results.read(fuller).event.request) || {};
  return fuller ? { ...read, event: { ...read.event, request: { ...request, code, user } } } : read;
}
