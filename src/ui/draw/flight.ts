// Requests that were in flight together, and their steps, as bars on one time axis.
import type { LogEvent, Trace } from "../../parse/event.ts";
import type { TimeRange } from "../../util/time.ts";
import { formatDuration } from "../../util/units.ts";
import { alignRight, fitted, gap, type Line, rule, type Span, span } from "../text/line.ts";
import { AMBER, BOLD, CYAN, DIM } from "../text/style.ts";
import { columnOf, track } from "./charts.ts";
import { durationSpan } from "./request.ts";
import { subjectOf } from "./summary.ts";
import type { TimeLabels } from "./time-labels.ts";
import { labelOf, lengthOf, lookOf, slowestOf, stepsOf } from "./waterfall.ts";

/** The moment that a `during:` term names, and the time that the requests in flight then cover. */
export type Flight = { moment: number; axis: TimeRange };

const DURATION_WIDTH = 7;
const COMPONENT_WIDTH = 11;
const WIDEST_LABEL = 80;
const ROOM_FOR_COMPONENT = 90;

const labelWidthIn = (width: number): number => Math.min(WIDEST_LABEL, Math.floor(width * 0.58));

function row(label: Line, ranges: TimeRange[], fill: Span, { axis, moment }: Flight, width: number): Line {
  const barWidth = width - labelWidthIn(width) - 1;
  const bar = track(ranges, axis, barWidth, fill).with(columnOf(moment, axis, barWidth), span("┃", AMBER));
  return [...fitted(label, labelWidthIn(width)), gap(1), ...bar];
}

export function flightAxis({ axis, moment }: Flight, times: TimeLabels, width: number): Line {
  const label = [span("In flight at ", BOLD), span(times.moment(moment, true).trim(), AMBER | BOLD)];
  const [start, length] = [times.clock(axis.start, true), `+${formatDuration(axis.end - axis.start)}`];
  const labelWidth = labelWidthIn(width);
  return [...fitted(label, labelWidth + 1), ...rule([span(start, DIM)], [span(length, DIM)], width - labelWidth - 1)];
}

/** `end` is the event's time: a request is logged as it ends. */
export function flightRow(event: LogEvent, end: number, ms: number, flight: Flight, width: number): Line {
  const component = width >= ROOM_FOR_COMPONENT ? fitted([span(event.component ?? "", CYAN)], COMPONENT_WIDTH) : [];
  const label = [...alignRight([durationSpan(ms)], DURATION_WIDTH), gap(1), ...component, ...subjectOf(event)];
  return row(label, [{ start: end - ms, end }], span("▆", CYAN), flight, width);
}

export function flightTree(trace: Trace, end: number, flight: Flight, width: number): Line[] {
  const steps = stepsOf(trace);
  const slowest = slowestOf(steps);
  const began = end - trace.durationMs;
  return steps.map((step) => {
    const { bar, glyph } = lookOf(step, step === slowest);
    const label = [
      ...alignRight([span(lengthOf(step), DIM)], DURATION_WIDTH),
      gap(1),
      ...labelOf(step, step === slowest, labelWidthIn(width) - DURATION_WIDTH - 1),
    ];
    const ranges = step.ranges.map(({ start, end }) => ({ start: began + start, end: began + end }));
    return row(label, ranges, span(glyph === "▆" ? "━" : glyph, bar), flight, width);
  });
}
