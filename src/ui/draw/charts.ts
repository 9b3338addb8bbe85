import { cellsOf } from "../../output/cells.ts";
import { binsOver } from "../../query/bins.ts";
import { clamp } from "../../util/clamp.ts";
import type { TimeRange } from "../../util/time.ts";
import { gap, type Line, type Span } from "../text/line.ts";

const EIGHTHS = " ▁▂▃▄▅▆▇█";
/** Eighths left clear above the tallest bar, so that it does not run into the row above. Twice that in a tall chart. */
const HEADROOM = 2;

const BLANK = gap(1);

export const instant = (time: number): TimeRange => ({ start: time, end: time });

const overlaps = (a: TimeRange, b: TimeRange): boolean => a.start <= b.end && a.end >= b.start;

/** The column in which a moment falls. */
export const columnOf = (time: number, axis: TimeRange, width: number): number => binsOver(axis, width)(time);

/** Fills the columns that the ranges touch, so that even the shortest shows. `under` has one span for each column. */
export function track(
  ranges: readonly TimeRange[],
  axis: TimeRange,
  width: number,
  fill: Span,
  under: Line = [],
): Line {
  const cells = Array.from({ length: width }, (_, column) => under[column] ?? BLANK);
  for (const { start, end } of ranges.filter((range) => overlaps(range, axis)))
    cells.fill(fill, columnOf(start, axis, width), columnOf(end, axis, width) + 1);
  return cells;
}

/** Writes text over cells of one column each, as far as they go. */
export function overwrite(cells: Span[], from: number, { text, style }: Span): void {
  for (const [at, cell] of cellsOf(text).entries())
    if (from + at < cells.length) cells[from + at] = { text: cell, style };
}

/** A bar's height in eighths of a row. A square root, so that one burst does not flatten everything else. */
export const barHeight = (count: number, most: number, rows: number): number =>
  count === 0 ? 0 : Math.max(1, Math.round(Math.sqrt(count / most) * (rows * 8 - HEADROOM * Math.min(rows, 2))));

/** The part of a bar that lies in one row, counted from the bottom. */
export const barGlyph = (height: number, row: number): string => EIGHTHS[clamp(height - row * 8, 0, 8)];

export function sparkline(volume: ArrayLike<number>, width: number): string {
  const bins = new Array<number>(width).fill(0);
  for (let index = 0; index < volume.length; index++)
    bins[Math.floor((index * width) / volume.length)] += volume[index];
  const most = Math.max(...bins);
  return bins.map((count) => barGlyph(barHeight(count, most, 1), 0)).join("");
}
