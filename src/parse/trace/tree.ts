import { toMicroseconds } from "../../util/go.ts";
import { byStart, QUARTER } from "../../util/time.ts";
import type { Trace, TraceItem } from "../event.ts";
import { type TraceHead, traceFields } from "./head.ts";
import { coveredMs, placeItems } from "./items.ts";

/** `endedAt` is the event's time, and `write` writes a time on the same axis. */
export function traceTree(body: string, head: TraceHead, endedAt: number, write: (time: number) => string): Trace {
  // The trace's own clocks are in the server's zone, which the axis may not be; zones differ by quarter hours.
  const roughly = endedAt - head.durationMs;
  const began = head.startClock + Math.round((roughly - head.startClock) / QUARTER) * QUARTER;
  const items = placeItems(body, head);
  const levels: TraceItem[][] = [[]];
  for (const { kind, name, fieldText, depth, start, end, estimated } of items) {
    const item: TraceItem = {
      kind,
      name,
      start: write(began + start),
      offsetMs: toMicroseconds(start),
      durationMs: toMicroseconds(end - start),
      fields: traceFields(fieldText),
    };
    if (estimated) item.estimated = true;
    levels[depth].push(item);
    if (kind === "span") item.children = levels[depth + 1] = [];
  }
  return {
    id: head.id,
    name: head.name,
    start: write(began),
    durationMs: head.durationMs,
    unaccountedMs: toMicroseconds(Math.max(0, head.durationMs - coveredMs(byStart(items), () => true))),
    fields: traceFields(head.fieldText),
    children: levels[0],
  };
}
