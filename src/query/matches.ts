// A query's matches for a client that reads each segment once, in order, and then lets it go.
import type { Needs } from "../store/jobs/index-job.ts";
import { inOrder } from "../store/jobs/pool.ts";
import type { Segment } from "../store/segment.ts";
import type { Store } from "../store/store.ts";
import type { Filter } from "./filter.ts";

/** `mask` has a byte for each event, which is 1 if it matches. */
export type Matches = { segment: Segment; mask: Uint8Array };

/** Loading runs this far ahead of the reader, which is little enough to stay in the spool's memory. */
const READ_AHEAD_BYTES = 4 * 2 ** 20;

export function matchAll(
  store: Store,
  segments: Iterable<Segment>,
  filter: Filter,
  also: Needs["columns"],
): AsyncGenerator<Matches> {
  const needs = { columns: [...new Set([...filter.needs.columns, ...also])], probes: filter.needs.probes };
  return inOrder(segments, async (segment) => ({
    segment,
    mask: filter.maskOf(await store.ensure(segment, needs)),
  }));
}

/** Gives all the segments that have arrived, again and again until the inputs end, and drops each lot once used. */
export async function* arrivals(store: Store): AsyncGenerator<Segment[]> {
  store.pauseAtBytes = READ_AHEAD_BYTES;
  for (;;) {
    await store.until(() => store.eventCount || store.ended);
    const { segments } = store;
    if (!segments.length) return;
    yield segments;
    for (const { input, id } of segments) if (input.segments[0]?.id === id) store.dropFirst(input);
  }
}
