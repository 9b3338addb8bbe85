// Turns frames into the fewest bytes that it can: the screen may be at the far end of a slow link.
import { cellsOf, isNarrow } from "../../output/cells.ts";
import type { Line } from "../text/line.ts";
import { escapeFor, PLAIN, REVERSE, type Style, UNDERLINE, withoutColour } from "../text/style.ts";

export type Size = { columns: number; rows: number };

/** Some lines, and the cell at which the first begins. */
export type Patch = { x: number; y: number; lines: readonly Line[] };

type Row = { cells: string[]; styles: Uint8Array };

/** Writing this many unchanged cells again costs no more than a sequence that skips them. */
const SHORTEST_SKIP = 5;
/** Likewise for spaces, against a sequence that erases them and another that skips them. */
const SHORTEST_ERASE = 10;

const blankRows = ({ columns, rows }: Size): Row[] =>
  Array.from({ length: rows }, () => ({ cells: new Array(columns).fill(" "), styles: new Uint8Array(columns) }));

const isBlank = (row: Row, x: number): boolean => row.cells[x] === " " && row.styles[x] === PLAIN;

export class Painter {
  #shown: Row[] = [];
  #style: Style = PLAIN;
  readonly #coloured: boolean;

  constructor(coloured: boolean) {
    this.#coloured = coloured;
  }

  /** Makes the next frame start from a cleared screen. */
  forget(): void {
    this.#shown = [];
  }

  /** What to send so that the terminal shows this frame: nothing, if it does already. */
  paint(patches: readonly Patch[], size: Size): string {
    let output = "";
    if (this.#shown.length !== size.rows || this.#shown[0]?.cells.length !== size.columns) {
      this.#shown = blankRows(size);
      this.#style = PLAIN;
      output = "\x1b[m\x1b[2J";
    }
    const frame = blankRows(size);
    for (const { x, y, lines } of patches) {
      for (const [index, line] of lines.entries()) if (frame[y + index]) this.#place(frame[y + index], x, line);
    }
    for (const [y, row] of frame.entries()) output += this.#changes(this.#shown[y], row, y);
    this.#shown = frame;
    return output;
  }

  #place(row: Row, left: number, line: Line): void {
    let x = left;
    for (const { text, style } of line) {
      const shown = this.#coloured ? style : withoutColour(style);
      for (const cell of cellsOf(text)) {
        if (x >= row.cells.length) return;
        row.cells[x] = cell;
        row.styles[x++] = cell === " " && !showsOnSpace(shown) ? PLAIN : shown;
      }
    }
  }

  #changes(before: Row, row: Row, y: number): string {
    const width = row.cells.length;
    const differs = (x: number): boolean => before.cells[x] !== row.cells[x] || before.styles[x] !== row.styles[x];
    let output = "";
    let at: number | undefined;
    for (let x = 0; x < width; x++) {
      if (!differs(x) || row.cells[x] === "") continue;
      if (at === undefined) output += `\x1b[${y + 1};${x + 1}H`;
      else if (x - at >= SHORTEST_SKIP || !isNarrow(row.cells.slice(at, x).join(""))) output += `\x1b[${x + 1}G`;
      else for (; at < x; at++) output += this.#styleFor(row, at) + row.cells[at];

      let blankEnd = x;
      while (blankEnd < width && isBlank(row, blankEnd)) blankEnd++;
      if (blankEnd === width) return `${output}${this.#styleFor(row, x)}\x1b[K`;
      if (blankEnd - x >= SHORTEST_ERASE) {
        output += `${this.#styleFor(row, x)}\x1b[${blankEnd - x}X`;
        at = x;
        x = blankEnd - 1;
      } else {
        output += this.#styleFor(row, x) + row.cells[x];
        // Terminals disagree about the width of emoji, so the cursor's place is not known after one.
        at = isNarrow(row.cells[x]) ? x + 1 : undefined;
      }
    }
    return output;
  }

  #styleFor(row: Row, x: number): string {
    const style = row.styles[x];
    if (style === this.#style || (isBlank(row, x) && !showsOnSpace(this.#style))) return "";
    this.#style = style;
    return escapeFor(style);
  }
}

const showsOnSpace = (style: Style): boolean => (style & (REVERSE | UNDERLINE)) !== 0;
