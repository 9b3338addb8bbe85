// A whole event, with its fields and its tree, is parsed only to be shown or printed.
import { programNamed } from "../kube/programs.ts";
import type { LogEvent } from "../parse/event.ts";
import { Reading } from "../parse/reading.ts";
import { readRecord } from "../parse/record.ts";
import { Surroundings } from "../parse/surroundings.ts";
import { traceTree } from "../parse/trace-tree.ts";
import { type EventRef, placeOf } from "./order.ts";
import { eventBytes, type Segment, timingOf } from "./segment.ts";
import { TextGoneError, trimmedEnd } from "./text.ts";
import { zoneAt } from "./times.ts";
import { writeTime } from "./zone.ts";

export type ReadEvent = { event: LogEvent; text: string };

/** What depends on neighbouring events comes from the columns instead. */
const ALONE = new Surroundings(() => []);

/** `whole` is the event's decoded text. */
export function eventAt(segment: Segment, index: number, whole: string): ReadEvent {
  const { input, origins, columns } = segment;
  const text = whole.slice(0, trimmedEnd(whole, 0, whole.length));
  const origin = origins?.names[origins.ids[index]] || undefined;
  const reading = new Reading(readRecord(text), (origin && programNamed(origin)) || segment.program, ALONE);
  const { record, trace } = reading;
  const timing = timingOf(segment);
  const time = timing.times[index];
  const hasTime = !Number.isNaN(time);
  const offset = hasTime ? input.offsetAt(time, zoneAt(timing, index)) : undefined;
  const { message, fields } = reading.content;
  const event: LogEvent = {
    time: hasTime ? writeTime(time, offset) : null,
    severity: record.severity,
    component: columns.component ? columns.component.values[columns.component.ids[index]] : (reading.component ?? null),
    namespace: reading.namespace ?? null,
    source: record.source || null,
    format: record.format,
    message,
    fields,
    input: input.name,
    origin,
    line: segment.lineBase + segment.lines[index],
    request: reading.wholeRequest,
    trace: trace && hasTime ? traceTree(record.body, trace, time, (at) => writeTime(at, offset, 3)) : undefined,
  };
  return { event, text };
}

export function readEvent(ref: EventRef): ReadEvent {
  const place = placeOf(ref);
  if (!place) throw new Error("the event is no longer kept");
  const { segment, index } = place;
  try {
    return eventAt(segment, index, eventBytes(segment, index).toString());
  } catch (error) {
    if (!(error instanceof TextGoneError)) throw error;
    return eventAt(segment, index, `(${error.message})`);
  }
}
