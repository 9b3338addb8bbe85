// Round times along a time axis.
import { DAY, HOUR, MINUTE, SECOND, type TimeRange } from "../../util/time.ts";
import { gap, type Line, span } from "../text/line.ts";
import { DIM } from "../text/style.ts";
import { columnOf, overwrite } from "./charts.ts";
import type { TimeLabels } from "./time-labels.ts";

export type Tick = { column: number; label: string };

const STEPS = [
  ...[1, 2, 5, 10, 15, 30].map((count) => count * SECOND),
  ...[1, 2, 5, 10, 15, 30].map((count) => count * MINUTE),
  ...[1, 2, 3, 6, 12].map((count) => count * HOUR),
  ...[1, 2, 7, 14, 28, 91].map((count) => count * DAY),
];
const FEWEST_COLUMNS_APART = 12;

export function ticksOf(axis: TimeRange, width: number, times: TimeLabels): Tick[] {
  const step = STEPS.find((each) => (each / (axis.end - axis.start)) * width >= FEWEST_COLUMNS_APART);
  if (!step) return [];
  const ticks: Tick[] = [];
  const offset = times.offsetAt(axis.start);
  for (let wall = (Math.floor((axis.start + offset) / step) + 1) * step; wall - offset < axis.end; wall += step) {
    const time = wall - times.offsetAt(wall - offset);
    const label = wall % DAY === 0 ? times.day(time) : times.clock(time).slice(0, step < MINUTE ? 8 : 5);
    ticks.push({ column: columnOf(time, axis, width), label });
  }
  return ticks;
}

/** Each label begins under its tick. */
export function tickLabels(ticks: readonly Tick[], width: number): Line {
  const cells = new Array(width).fill(gap(1));
  for (const { column, label } of ticks) if (column + label.length <= width) overwrite(cells, column, span(label, DIM));
  return cells;
}
