// The one table layout, for the screen and for printed pages. Widths are terminal columns, so wide characters align.
import { sum } from "../util/collections.ts";
import { printable } from "../util/printable.ts";
import { columnsOf, sliceColumns } from "./cells.ts";

/** The spaces between two columns. */
export const GUTTER = 2;

/** A column's width with nothing cut, and the width below which it is never cut. */
export type ColumnRange = { wanted: number; least: number };

export type TableOptions = {
  /** The table's width. Without it, nothing is cut. */
  width?: number;
  /** Which columns are set to the right and never cut. By default, those that hold only figures. */
  isRight?(column: number): boolean;
};

/** A count, a share or a duration, or a blank or dash in place of one. */
const FIGURE = /^(?:-|[\d,.]+(?:%| (?:ms|s|min|h))?(?: \d+ (?:s|min))?)?$/;
const NARROWEST_TEXT = 4;

/** Cuts the widest columns first, until the table fits `width` or no column can give way. */
export function columnWidths(columns: readonly ColumnRange[], width: number): number[] {
  const widths = columns.map(({ wanted, least }) => Math.max(least, Math.min(wanted, width)));
  for (let excess = sum(widths, (each) => each + GUTTER) - GUTTER - width; excess > 0; excess--) {
    const cuttable = widths.map((each, index) => (each > columns[index].least ? each : 0));
    const widest = Math.max(...cuttable);
    if (widest === 0) break;
    widths[cuttable.indexOf(widest)]--;
  }
  return widths;
}

/** At most `width` columns, with an ellipsis where some were cut. */
export const shortened = (text: string, width: number): string =>
  columnsOf(text) > width ? `${sliceColumns(text, 0, width - 1)}…` : text;

/** One line for each row, of which the first is the header. Control characters and line breaks are made harmless. */
export function tableLines(rows: readonly (readonly string[])[], options: TableOptions = {}): string[] {
  const cells = rows.map((row) => row.map((cell) => printable(cell).replace(/[\t\n]+/g, " ")));
  const isFigures = (column: number): boolean => cells.every((row, index) => index === 0 || FIGURE.test(row[column]));
  const { width = Number.POSITIVE_INFINITY, isRight = isFigures } = options;
  const columns = (cells[0] ?? []).map((_, column) => {
    const wanted = cells.reduce((most, row) => Math.max(most, columnsOf(row[column])), 0);
    const right = isRight(column);
    return { wanted, right, least: right ? wanted : Math.min(wanted, NARROWEST_TEXT) };
  });
  const widths = columnWidths(columns, width);
  const padded = (cell: string, column: number): string => {
    const text = shortened(cell, widths[column]);
    const padding = " ".repeat(widths[column] - columnsOf(text));
    return columns[column].right ? padding + text : text + padding;
  };
  return cells.map((row) => row.map(padded).join(" ".repeat(GUTTER)).trimEnd());
}
