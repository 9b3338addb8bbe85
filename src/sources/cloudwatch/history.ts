// Reading the events that a log group already holds.

import { Readable } from "node:stream";
import { clamp } from "../../util/clamp.ts";
import { sum } from "../../util/collections.ts";
import { MINUTE, SECOND } from "../../util/time.ts";
import type { EventSearch, LogGroup, StreamEvent } from "./group.ts";

/** A page holds a megabyte and names the next, so only separate slices of time can be fetched side by side. */
const SLICES_AT_ONCE = 3;
const SLICE_BYTES = 4e6;
/** How far a slice is fetched before its turn. This bounds memory where a slice proves far larger than foreseen. */
const PAGES_AHEAD = 8;
const FIRST_SLICE_MS = 5 * MINUTE;
const MOST_GROWTH = 32;

const SAMPLE_MS = 5 * MINUTE;
/** A page with less than this is taken to hold the whole sample. */
const FULL_PAGE_BYTES = 500_000;

const FIRST_TAIL_MS = 10 * SECOND;
const TAIL_GROWTH = 4;

const bytesIn = (events: readonly StreamEvent[]): number => sum(events, ({ message }) => message.length + 1);

/** CloudWatch counts only for a fee, so this goes by one page from the end of the range. */
export async function estimateBytes(group: LogGroup, search: EventSearch): Promise<number> {
  const start = Math.max(search.start, search.end - SAMPLE_MS);
  for await (const page of group.events({ ...search, start })) {
    const end = bytesIn(page) < FULL_PAGE_BYTES ? search.end : page[page.length - 1].timestamp;
    return (bytesIn(page) * (search.end - search.start)) / Math.max(SECOND, end - start);
  }
  return 0;
}

/** Pages of events, oldest first. `search.end` is finite. */
export async function* readHistory(group: LogGroup, search: EventSearch): AsyncGenerator<StreamEvent[]> {
  const slices: { ms: number; pages: Readable }[] = [];
  let { start } = search;
  function addSlice(ms: number): void {
    const end = Math.min(start + ms - 1, search.end);
    const pages = Readable.from(group.events({ ...search, start, end }), { highWaterMark: PAGES_AHEAD });
    // A failure is thrown when the slice's turn comes.
    pages.on("error", () => {}).read(0);
    slices.push({ ms, pages });
    start = end + 1;
  }
  if (start <= search.end) addSlice(FIRST_SLICE_MS);
  try {
    for (let slice = slices.shift(); slice; slice = slices.shift()) {
      let bytes = 0;
      for await (const page of slice.pages) {
        bytes += bytesIn(page);
        yield page;
      }
      const nextMs = Math.ceil(clamp((slice.ms * SLICE_BYTES) / bytes, SECOND, slice.ms * MOST_GROWTH));
      while (slices.length < SLICES_AT_ONCE && start <= search.end) addSlice(nextMs);
    }
  } finally {
    for (const { pages } of slices) pages.destroy();
  }
}

/** All the events from some time on, which is late but leaves at least `count` of them if the range has so many. */
export async function readTail(
  group: LogGroup,
  search: EventSearch,
  count: number,
): Promise<{ start: number; events: StreamEvent[] }> {
  let events: StreamEvent[] = [];
  let start = search.end + 1;
  for (
    let ms = FIRST_TAIL_MS;
    start > search.start && (events.length < count || start > search.end);
    ms *= TAIL_GROWTH
  ) {
    const end = start - 1;
    start = Math.max(search.start, start - ms);
    const pages: StreamEvent[][] = await Readable.from(group.events({ ...search, start, end })).toArray();
    events = [...pages.flat(), ...events];
  }
  return { start, events: events.sort((a, b) => a.timestamp - b.timestamp) };
}
