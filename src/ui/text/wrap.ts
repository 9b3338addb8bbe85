import { cellsOf } from "./cells.ts";
import type { Line, Span } from "./line.ts";

/** A row ends early, at a space, if that wastes no more than this share of it. */
const MOST_WASTED = 0.3;

/** Breaks a line into rows of at most `width` columns, between words where it can. Nothing is left out. */
export function wrap(line: Line, width: number): Line[] {
  const room = Math.max(2, width);
  const cells = line.flatMap(({ text, style }) => cellsOf(text).map((cell) => ({ text: cell, style })));
  const rows: Line[] = [];
  let start = 0;
  do {
    const end = start + room >= cells.length ? cells.length : breakBefore(cells, start + room, room);
    rows.push(merged(cells.slice(start, end)));
    start = end;
  } while (start < cells.length);
  return rows;
}

function breakBefore(cells: readonly Span[], limit: number, room: number): number {
  for (let end = limit; end > limit - room * MOST_WASTED; end--) if (cells[end - 1].text === " ") return end;
  return cells[limit].text === "" ? limit - 1 : limit;
}

function merged(cells: readonly Span[]): Line {
  const spans: { text: string; style: number }[] = [];
  for (const { text, style } of cells) {
    const last = spans.at(-1);
    if (last?.style === style) last.text += text;
    else spans.push({ text, style });
  }
  return spans;
}
