// An event in one line, and the small pieces that every view writes alike.

import type { Severity } from "../../decode/format.ts";
import type { LogEvent } from "../../parse/event.ts";
import type { JsonObject } from "../../util/json.ts";
import { plural, shortDuration } from "../../util/units.ts";
import { alignRight, gap, type Line, type Span, span } from "../text/line.ts";
import { AMBER, BOLD, DIM, MAGENTA, PLAIN, RED, REVERSE, type Style } from "../text/style.ts";
import { auditSummary, durationSpan, requestSummary } from "./request.ts";

/** No row is scrolled further than this. The detail pane has the rest. */
const LONGEST_ROW = 2000;

export const SEVERITY_STYLES: Record<Severity, Style> = { info: PLAIN, warning: AMBER, error: RED, fatal: RED | BOLD };

export function severityLetter(severity: Severity): Span {
  const emphasis = severity === "info" ? DIM : severity === "fatal" ? REVERSE : BOLD;
  return span(severity[0].toUpperCase(), SEVERITY_STYLES[severity] | emphasis);
}

export const MARK = span("◆", MAGENTA | BOLD);

export const valueText = (value: unknown): string => (typeof value === "string" ? value : JSON.stringify(value));

const pairsOf = (fields: JsonObject): Line =>
  Object.entries(fields).flatMap(([key, value]) => [
    span(` ${key}=`, DIM),
    span(valueText(value).slice(0, LONGEST_ROW)),
  ]);

/** What happened, without how long it took. */
export function subjectOf({ request, trace, message, fields, severity }: LogEvent, hasEveryLine = false): Line {
  if (request) return requestSummary(request);
  if (trace)
    return [
      span(trace.name, BOLD),
      ...pairsOf(
        Object.fromEntries(Object.entries(trace.fields).filter(([key, value]) => value && key !== "audit-id")),
      ),
    ];
  const [first, ...rest] = hasEveryLine
    ? [message.trim().slice(0, LONGEST_ROW).replace(/\n\s*/g, "\n")]
    : message.trim().split("\n");
  const style = severity === "warning" ? PLAIN : SEVERITY_STYLES[severity];
  const more = rest.length > 0 ? ` +${plural(rest.length, "line")}` : "";
  return [span(first.slice(0, LONGEST_ROW), style), span(more, DIM), ...pairsOf(fields)];
}

/** `tookMs` is for an event that is neither a trace nor a request, such as a slow operation of etcd. */
export function summaryOf(
  event: LogEvent,
  { isExpanded = false, hasEveryLine = false, userWidth = 0, tookMs = 0 } = {},
): Line {
  if (event.format === "audit" && event.request) return auditSummary(event, event.request, userWidth);
  const ms = (event.trace ?? event.request)?.durationMs ?? (tookMs || undefined);
  if (ms === undefined) return subjectOf(event, hasEveryLine);
  const handle = event.trace ? (isExpanded ? "▾" : "▸") : " ";
  return [
    span(handle),
    gap(1),
    ...alignRight([durationSpan(ms)], Math.max(6, shortDuration(ms).length)),
    gap(1),
    ...subjectOf(event, hasEveryLine),
  ];
}

export const percent = (share: number): string => `${Math.floor(share * 100)}%`;
