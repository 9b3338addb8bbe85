import { cellsOf, isNarrow } from "../../output/cells.ts";
import { gap, type Line, type Span, widthOf } from "./line.ts";
import type { Style } from "./style.ts";

/** A path, or a word longer than a row, is broken after one of these in the row's second half. The best come first. */
const JOINTS = [new Set(" /,&?"), new Set("=:-.")];

/** Breaks a line into rows of at most `width` columns. Only a space at which a full row ends is left out. */
export function wrap(line: Line, width: number): Line[] {
  if (line[0]?.hangs) {
    const indent = widthOf([line[0]]);
    return wrap(line.slice(1), width - indent).map((row, index) => [index === 0 ? line[0] : gap(indent), ...row]);
  }
  if (widthOf(line) <= width) return [line];
  const room = Math.max(2, width);
  const cells = line.flatMap(({ text, style }) => cellsOf(text).map((cell) => ({ text: cell, style })));
  const rows: Line[] = [];
  for (let start = 0, end = 0; start < cells.length; start = cells[end]?.text === " " ? end + 1 : end) {
    end = start + room >= cells.length ? cells.length : rowEnd(cells, start, room);
    rows.push(merged(cells.slice(start, end)));
  }
  return rows;
}

/** As `wrap`, but at any character and without measuring: one that is not known to be narrow is taken to be wide. */
export function chop(line: Line, width: number): Line[] {
  const rows: Span[][] = [[]];
  let room = width;
  for (const { text, style } of line) {
    for (let at = 0; at < text.length; ) {
      if (room < (isNarrow(text[at]) ? 1 : 4)) {
        rows.push([]);
        room = width;
      }
      const isPlain = isNarrow(text.slice(at, at + room));
      const piece = text
        .slice(at, at + (isPlain ? room : Math.max(1, room >> 1)))
        .replace(/(?<=.)[\ud800-\udbff]$/, "");
      rows[rows.length - 1].push({ text: piece, style });
      room -= piece.length * (isPlain ? 1 : 2);
      at += piece.length;
    }
  }
  return rows;
}

function rowEnd(cells: readonly Span[], start: number, room: number): number {
  const limit = start + room;
  if (cells[limit].text === " ") return limit;
  const row = cells.slice(start, limit);
  const wordStart = start + row.findLastIndex(({ text }) => text === " ") + 1;
  const onward = cells.slice(wordStart, wordStart + room + 1);
  const fitsNextRow = onward.length <= room || onward.some(({ text }) => text === " ");
  if (fitsNextRow && cells[wordStart].text !== "/") return wordStart;
  for (const joints of JOINTS) {
    const joint = row.findLastIndex(({ text }) => joints.has(text)) + 1;
    if (joint > room / 2) return start + joint;
  }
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
