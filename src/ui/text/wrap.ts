import { cellsOf } from "./cells.ts";
import { gap, type Line, type Span, widthOf } from "./line.ts";
import type { Style } from "./style.ts";

/** A row ends early, at a space, if that wastes no more than this share of it. */
const MOST_WASTED = 0.3;

/** Breaks a line into rows of at most `width` columns, between words where it can. Nothing is left out. */
export function wrap(line: Line, width: number): Line[] {
  if (line[0]?.hangs) {
    const indent = widthOf([line[0]]);
    return wrap(line.slice(1), width - indent).map((row, index) => [index === 0 ? line[0] : gap(indent), ...row]);
  }
  if (widthOf(line) <= width) return [line];
  const room = Math.max(2, width);
  const cells = line.flatMap(({ text, style }) => cellsOf(text).map((cell) => ({ text: cell, style })));
  const rows: Line[] = [];
  for (let start = 0, end = 0; start < cells.length; start = end) {
    end = start + room >= cells.length ? cells.length : breakBefore(cells, start + room, room);
    rows.push(merged(cells.slice(start, end)));
  }
  return rows;
}

function breakBefore(cells: readonly Span[], limit: number, room: number): number {
  for (let end = limit; end > limit - room * MOST_WASTED; end--) if (cells[end - 1].text === " ") return end;
  return cells[limit].text === "" ? limit - 1 : limit;
}

function merged(cells: readonly Span[]): Line {
  const spans: { text: string; style: Style }[] = [];
  for (const { text, style } of cells) {
    const last = spans.at(-1);
    if (last?.style === style) last.text += text;
    else spans.push({ text, style });
  }
  return spans;
}
