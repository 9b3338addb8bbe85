// Styled text, measured in terminal columns.

import { columnsOf, sliceColumns } from "../../output/cells.ts";
import type { Highlight } from "../../query/highlights.ts";
import { printable } from "../../util/printable.ts";
import { DIM, PLAIN, type Style } from "./style.ts";

export type Span = {
  readonly text: string;
  readonly style: Style;
  /** A label at the start of a line: what wraps is indented past it. */
  readonly hangs?: true;
};
export type Line = readonly Span[];

/** All text reaches the screen through here, so none of it can drive the terminal or leave its row. */
export const span = (text: string, style: Style = PLAIN): Span => ({
  text: printable(text).replaceAll("\t", "  ").replaceAll("\n", " ↵ "),
  style,
});

export const gap = (columns: number): Span => ({ text: " ".repeat(Math.max(0, columns)), style: PLAIN });

export const widthOf = (line: Line): number => line.reduce((sum, { text }) => sum + columnsOf(text), 0);

export const textOf = (line: Line): string => line.map(({ text }) => text).join("");

export const restyle = (line: Line, style: Style): Line => line.map(({ text }) => ({ text, style }));

export function slice(line: Line, start: number, end = Number.POSITIVE_INFINITY): Line {
  const spans: Span[] = [];
  let column = 0;
  for (const { text, style } of line) {
    if (column >= end) break;
    const next = column + columnsOf(text);
    if (next > start) spans.push({ text: sliceColumns(text, Math.max(0, start - column), end - column), style });
    column = next;
  }
  return spans;
}

/** At most `width` columns, with an ellipsis where some were cut. */
export function clip(line: Line, width: number): Line {
  if (widthOf(line) <= width) return line;
  return width < 1 ? [] : [...slice(line, 0, width - 1), span("…", DIM)];
}

/** Exactly `width` columns. */
export function fitted(line: Line, width: number): Line {
  const clipped = clip(line, width);
  return [...clipped, gap(width - widthOf(clipped))];
}

export const alignRight = (line: Line, width: number): Line => [gap(width - widthOf(line)), ...clip(line, width)];

/** Exactly `width` columns, cut in the middle: a name begins with its program and ends with its host. */
export function fittedName(line: Line, width: number): Line {
  const excess = widthOf(line) - width;
  const head = Math.floor(width / 2);
  return excess > 0
    ? [...slice(line, 0, head), span("…", DIM), ...slice(line, head + excess + 1)]
    : fitted(line, width);
}

/** One line at each edge. The left gives way. */
export function spread(left: Line, right: Line, width: number): Line {
  const end = clip(right, width);
  const room = width - widthOf(end);
  return end.length === 0 ? fitted(left, width) : [...fitted(left, room - 1), gap(Math.min(1, room)), ...end];
}

export const joined = (parts: readonly Line[], separator: Span = span(" · ", DIM)): Line =>
  parts.filter((part) => widthOf(part) > 0).flatMap((part, index) => (index === 0 ? part : [separator, ...part]));

/** As many of the parts as fit, in order. */
export function joinedWithin(parts: readonly Line[], width: number, separator?: Span): Line {
  let count = parts.length;
  while (count > 1 && widthOf(joined(parts.slice(0, count), separator)) > width) count--;
  return joined(parts.slice(0, count), separator);
}

/** A horizontal rule, with a caption near either end. */
export function rule(left: Line, right: Line, width: number): Line {
  const caption = (line: Line): Line => (line.length === 0 ? [] : [gap(1), ...line, gap(1)]);
  const end = widthOf(left) + widthOf(right) + 7 > width ? [] : caption(right);
  const start = clip(caption(left), width - 2);
  const dashes = (count: number): Span => span("─".repeat(Math.max(0, count)), DIM);
  return [dashes(1), ...start, dashes(width - 2 - widthOf(start) - widthOf(end)), ...end, dashes(1)];
}

/** Gives `style` to some ranges of the line's text, which are counted in UTF-16 units. */
export function highlight(line: Line, ranges: readonly Highlight[], style: Style): Line {
  if (ranges.length === 0) return line;
  const marked = new Uint8Array(textOf(line).length);
  for (const [start, end] of ranges) marked.fill(1, start, end);
  const spans: Span[] = [];
  let offset = 0;
  for (const part of line) {
    for (let start = 0, end = 1; end <= part.text.length; end++) {
      if (end < part.text.length && marked[offset + end] === marked[offset + start]) continue;
      spans.push({ text: part.text.slice(start, end), style: marked[offset + start] ? style : part.style });
      start = end;
    }
    offset += part.text.length;
  }
  return spans;
}

/** Highlights what `find` finds, in order, in several lines. It is asked just once, as asking can be costly. */
export function highlightAll(
  lines: readonly Line[],
  find: (text: string) => readonly Highlight[],
  style: Style,
): Line[] {
  const texts = lines.map(textOf);
  const ranges = find(texts.join("\n"));
  let [offset, first] = [0, 0];
  return lines.map((line, index) => {
    const [start, end] = [offset, offset + texts[index].length];
    offset = end + 1;
    while (first < ranges.length && ranges[first][1] <= start) first++;
    const within: Highlight[] = [];
    for (let at = first; at < ranges.length && ranges[at][0] < end; at++) {
      within.push([Math.max(0, ranges[at][0] - start), ranges[at][1] - start]);
    }
    return highlight(line, within, style);
  });
}
