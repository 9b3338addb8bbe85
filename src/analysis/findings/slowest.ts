import { SLOWEST_KEPT } from "../../kinds/slowest.ts";
import type { LogEvent } from "../../parse/event.ts";
import type { EventRef } from "../../store/order.ts";
import { readEvent } from "../../store/read-event.ts";
import type { Summarised } from "./instances.ts";

const SHOWN = 10;

/** The records of the slowest requests, slowest first. `parts` are in the order of their inputs. */
export function slowestRecords(parts: readonly Summarised[]): EventRef[] {
  const matching = parts.filter(({ hasMatch }) => hasMatch);
  const least = matching.reduce(
    (most, { summary }) => Math.max(most, summary.slowest.durations[SLOWEST_KEPT - 1] ?? 0),
    0,
  );
  return matching
    .flatMap(({ segment: { input, first }, summary: { slowest } }) =>
      slowest.durations
        .filter((ms) => ms >= least)
        .map((ms, at) => ({ ms, ref: { input, ordinal: first + slowest.indexes[at] } })),
    )
    .sort((a, b) => b.ms - a.ms)
    .slice(0, SLOWEST_KEPT)
    .map(({ ref }) => ref);
}

/** One record for each request. So few are read whole, which spares indexing every audit id. */
export function slowestRequests(records: readonly EventRef[]): LogEvent[] {
  const events = records.map((record) => readEvent(record).event);
  const byId = new Map<unknown, LogEvent>();
  for (const event of events) {
    const id = event.request?.auditId ?? event;
    // A trace says most about where the time went.
    if (!byId.has(id) || event.trace) byId.set(id, event);
  }
  const kept = new Set(byId.values());
  return events.filter((event) => kept.has(event)).slice(0, SHOWN);
}
