import { describe, type EventContext } from "../parse/describe.ts";
import type { LogEvent } from "../parse/event.ts";
import { type EventRef, positionOf } from "./order.ts";
import { eventBytes, readLines, type Segment, timingOf } from "./segment.ts";
import { eventText, TextGoneError } from "./text.ts";
import { offsetOf } from "./time/axis.ts";

export type ReadEvent = { event: LogEvent; text: string };

export function contextOf(segment: Segment, index: number, line = readLines(segment)[index]): EventContext {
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
    offset: offsetOf(timing, index),
  };
}

export function readEvent(ref: EventRef): ReadEvent {
  const position = positionOf(ref);
  if (!position) throw new Error("the event is no longer kept");
  const { segment, index } = position;
  try {
    const text = eventText(eventBytes(segment, index));
    return { event: describe(text, contextOf(segment, index)), text };
  } catch (error) {
    if (!(error instanceof TextGoneError)) throw error;
    const text = `(${error.message})`;
    return { event: describe(text, contextOf(segment, index, 1)), text };
  }
}
