// Requests that were in flight together, as bars on one time axis.
import type { LogEvent } from "../../parse/event.ts";
import type { Store } from "../../store/store.ts";
import { formatDuration } from "../../units.ts";
import type { Flight } from "../model/flight.ts";
import { alignRight, fitted, gap, type Line, rule, span } from "../text/line.ts";
import { AMBER, BOLD, CYAN, DIM } from "../text/style.ts";
import { columnOf, track } from "./charts.ts";
import { clockOf, durationOf, durationSpan, subjectOf } from "./summary.ts";

const DURATION_WIDTH = 7;

const labelWidthIn = (width: number): number => Math.min(70, Math.floor(width * 0.55));

export function flightAxis({ axis, moment }: Flight, store: Store, width: number): Line {
  const label = [span("In flight at ", BOLD), span(clockOf(store.formatTime(moment)), AMBER | BOLD)];
  const [start, length] = [clockOf(store.formatTime(axis.start)), `+${formatDuration(axis.end - axis.start)}`];
  const labelWidth = labelWidthIn(width);
  return [...fitted(label, labelWidth + 1), ...rule([span(start, DIM)], [span(length, DIM)], width - labelWidth - 1)];
}

export function flightRow(event: LogEvent, end: number, { axis, moment }: Flight, width: number): Line {
  const ms = durationOf(event) ?? 0;
  const labelWidth = labelWidthIn(width);
  const barWidth = width - labelWidth - 1;
  const label = [...alignRight([durationSpan(ms)], DURATION_WIDTH), gap(1), ...subjectOf(event)];
  const bar = track([{ start: end - ms, end }], axis, barWidth, span("▆", CYAN));
  const waitedOn = span(event.component ? ` ${event.component}` : "", CYAN);
  return [
    ...fitted([...label, waitedOn], labelWidth),
    gap(1),
    ...bar.with(columnOf(moment, axis, barWidth), span("┃", AMBER)),
  ];
}
