// A whole event, with its fields and its tree, is parsed only to be shown or printed.

import { writeTime } from "../util/time-text.ts";
import type { LogEvent } from "./event.ts";
import { ParsedEvent } from "./parsed-event.ts";
import { readRecord } from "./record.ts";
import { Surroundings } from "./surroundings.ts";
import { traceTree } from "./trace/tree.ts";

/** What an event's own text cannot tell. `component` can depend on its neighbours, so it is given where it is known. */
export type Setting = Pick<LogEvent, "input" | "origin" | "file" | "line"> & {
  program: string;
  time: number;
  offset: number | undefined;
  component: string | null | undefined;
};

const ALONE = new Surroundings(() => []);

/** `text` is decoded, and has no final newline. */
export function describe(
  text: string,
  { input, origin, file, line, program, time, offset, component }: Setting,
): LogEvent {
  const event = new ParsedEvent(readRecord(text), program, ALONE);
  const { record, trace } = event;
  const hasTime = !Number.isNaN(time);
  const { message, fields } = event.content;
  return {
    time: hasTime ? writeTime(time, offset) : null,
    severity: record.severity,
    component: component === undefined ? (event.component ?? null) : component,
    namespace: event.namespace ?? null,
    source: record.source || null,
    format: record.format,
    message,
    fields,
    input,
    origin,
    file,
    line,
    request: event.wholeRequest,
    trace: trace && hasTime ? traceTree(record.body, trace, time, (at) => writeTime(at, offset, 3)) : undefined,
  };
}
