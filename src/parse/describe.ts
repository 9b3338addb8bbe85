// Parses an event in full, with its fields and its trace's tree, to be shown or printed.

import { writeTime } from "../util/time-text.ts";
import type { LogEvent } from "./event.ts";
import { ParsedEvent } from "./parsed-event.ts";
import { readRecord } from "./record.ts";
import { traceTree } from "./trace/tree.ts";

/** Where and when an event was written. `offset` is its clock's distance from UTC, in milliseconds. */
export type EventContext = Pick<LogEvent, "program" | "host" | "input" | "origin" | "file" | "line"> & {
  time: number;
  offset: number | undefined;
};

/** `text` is decoded, and has no final newline. */
export function describe(
  text: string,
  { input, origin, file, line, program, host, time, offset }: EventContext,
): LogEvent {
  const event = new ParsedEvent(readRecord(text), program);
  const { record, trace } = event;
  const hasTime = !Number.isNaN(time);
  const { message, fields } = event.content;
  return {
    time: hasTime ? writeTime(time, offset) : null,
    severity: record.severity,
    component: event.component ?? null,
    namespace: event.namespace ?? null,
    source: record.source || null,
    format: record.format,
    message,
    fields,
    program,
    host,
    input,
    origin,
    file,
    line,
    request: event.wholeRequest,
    trace: trace && hasTime ? traceTree(record.body, trace, time, (at) => writeTime(at, offset, 3)) : undefined,
  };
}
