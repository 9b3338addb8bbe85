// Requests one by one, each once however many records it left.
import { countMatches, nextMatch } from "../query/mask.ts";
import type { Selection } from "../query/selection.ts";
import { slowestOf } from "../query/slowest.ts";
import { type Direction, type EventPosition, type EventRef, walk } from "../store/order.ts";
import { sum } from "../util/collections.ts";
import { Analysis } from "./analysis.ts";
import { finishedRequests, JOIN_COLUMNS, joinRequests, type RequestRecords, requestRecords } from "./join-requests.ts";

/** `record` is the fullest, with the user and status if any has them. It is the trace itself if there is no other. */
export type RequestRow = { record: EventPosition; trace: EventPosition | undefined };

export type RequestList = {
  /** With watches and other streams. */
  count: number;
  /** Those that have a duration and are no stream. */
  finished: number;
  /** Only requests slow enough to be traced are known. */
  tracedOnly: boolean;
  /** The slowest of the finished ones. */
  slowest: RequestRow[];
  /** All of them in the log's order, from `from` itself on. */
  walk(options?: { from?: EventRef; step?: Direction }): Generator<RequestRow>;
};

const MAX_SLOWEST = 1000;

function conclude(parts: RequestRecords[], { store }: Selection): RequestList {
  const { counted, tracedOnly, traceOf } = joinRequests(parts);
  const finished = counted.map(finishedRequests);
  const masks = new Map(counted.map(({ segment, mask }) => [segment.id, mask]));
  const rowOf = (record: EventPosition): RequestRow => ({ record, trace: traceOf(record) });
  return {
    count: sum(counted, ({ mask }) => countMatches(mask)),
    finished: sum(finished, ({ mask }) => countMatches(mask)),
    tracedOnly,
    slowest: Array.from(slowestOf(finished, MAX_SLOWEST), rowOf),
    *walk({ from, step = 1 } = {}): Generator<RequestRow> {
      const pick = ({ id }: { id: number }, index: number): number =>
        nextMatch(masks.get(id) ?? new Uint8Array(0), index, step);
      for (const record of walk(store.inputs, pick, step, from)) yield rowOf(record);
    },
  };
}

export const listRequests = (selection: Selection): Analysis<RequestList, RequestRecords> =>
  new Analysis(selection, {
    columns: JOIN_COLUMNS,
    partOf: (matches) => requestRecords(selection, matches),
    conclude: (parts) => conclude(parts, selection),
  });
