import { describe, type Setting } from "../parse/describe.ts";
import type { LogEvent } from "../parse/event.ts";
import { type EventRef, placeOf } from "./order.ts";
import { eventBytes, readLines, type Segment, timingOf } from "./segment.ts";
import { eventText, TextGoneError } from "./text.ts";
import { zoneAt } from "./time/times.ts";

export type ReadEvent = { event: LogEvent; text: string };

export function settingOf(segment: Segment, index: number, line = readLines(segment)[index]): Setting {
  const { input, origins } = segment;
  const origin = origins?.names[origins.ids[index]] || undefined;
  const { program, host } = input.instances.of(origin);
  const timing = timingOf(segment);
  const time = timing.times[index];
  return {
    input: input.name,
    origin,
    file: input.fileOf(segment.first + index),
    line: segment.lineBase + line,
    program,
    host,
    time,
    offset: Number.isNaN(time) ? undefined : input.offsetAt(time, zoneAt(timing, index)),
  };
}

export function readEvent(ref: EventRef): ReadEvent {
  const place = placeOf(ref);
  if (!place) throw new Error("the event is no longer kept");
  const { segment, index } = place;
  try {
    const text = eventText(eventBytes(segment, index));
    return { event: describe(text, settingOf(segment, index)), text };
  } catch (error) {
    if (!(error instanceof TextGoneError)) throw error;
    const text = `(${error.message})`;
    return { event: describe(text, settingOf(segment, index, 1)), text };
  }
}
