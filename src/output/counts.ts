// `--count-by`, as text or as JSON Lines.
import type { Totals } from "../query/totals.ts";
import { NONE } from "../query/tree.ts";
import { type Dimension, dimensionName } from "../store/fields.ts";
import { printable, safeJson } from "../util/printable.ts";
import { columnsOf } from "./cells.ts";

/** A longer value pushes the next one along, so that it does not widen every line. */
const WIDEST_COLUMN = 60;

const cellOf = (value: string | null): string => printable(value ?? NONE).replaceAll("\n", " ");

export const namedValues = (
  by: readonly Dimension[],
  values: readonly (string | null)[],
): Record<string, string | null> =>
  Object.fromEntries(by.map((dimension, at) => [dimensionName(dimension), values[at]]));

export function* countsAsJson(by: readonly Dimension[], totals: Totals, groups: Uint32Array): Generator<string> {
  for (const group of groups) {
    const count = totals.counts[group];
    const row =
      by.length === 1
        ? { value: totals.values[0][group], count }
        : { values: namedValues(by, totals.valuesOf(group)), count };
    yield safeJson(JSON.stringify(row));
  }
}

export function* countsAsText({ values, counts }: Totals, groups: Uint32Array): Generator<string> {
  const countWidth = String(counts[groups[0]]).length;
  const widths = values
    .slice(0, -1)
    .map((column) =>
      groups.reduce((most, group) => Math.max(most, Math.min(WIDEST_COLUMN, columnsOf(cellOf(column[group])))), 0),
    );
  for (const group of groups) {
    let line = String(counts[group]).padStart(countWidth);
    for (let at = 0; at < values.length; at++) {
      const cell = cellOf(values[at][group]);
      line += `  ${cell}${at < widths.length ? " ".repeat(Math.max(0, widths[at] - columnsOf(cell))) : ""}`;
    }
    yield line;
  }
}
