import { countMatches, countValues, indexesIn } from "../query/counting.ts";
import type { Filter } from "../query/filter.ts";
import { type Field, NONE } from "../query/grammar.ts";
import { arrivals, type Matches, matchAll } from "../query/matches.ts";
import type { ColumnName } from "../store/columns.ts";
import { coded, columnsFor } from "../store/read-column.ts";
import type { Store } from "../store/store.ts";
import { addCounts, largestFirst, sum } from "../util/collections.ts";
import { printable, safeJson } from "../util/printable.ts";
import type { Options } from "./options.ts";
import { write } from "./output.ts";

const LINES_AT_ONCE = 1000;

/** Patterns are folded with the help of the places in the code that log them. */
export const columnsToCount = (field: Field | undefined): ColumnName[] =>
  field === "pattern" ? ["pattern", "source"] : columnsFor(field ? [field] : []);

async function* eachSegment(store: Store, filter: Filter, field?: Field): AsyncGenerator<Matches> {
  for await (const segments of arrivals(store)) yield* matchAll(store, segments, filter, columnsToCount(field));
}

export async function printCount(store: Store, filter: Filter): Promise<number> {
  let count = 0;
  for await (const { mask } of eachSegment(store, filter)) count += countMatches(mask);
  await write(`${count}\n`);
  return count;
}

async function tallyValues(store: Store, filter: Filter, field: Field): Promise<Map<string | null, number>> {
  const tally = new Map<string | null, number>();
  for await (const { segment, mask } of eachSegment(store, filter, field)) {
    const column = coded(segment, field);
    addCounts(tally, column.values, countValues(column, indexesIn(mask)));
  }
  return tally;
}

export async function printCountsBy(store: Store, filter: Filter, field: Field, options: Options): Promise<number> {
  const tally =
    field === "pattern"
      ? await (await import("../analysis/patterns.ts")).countPatterns(eachSegment(store, filter, field))
      : await tallyValues(store, filter, field);
  const counts = largestFirst<string | null>(tally);
  const width = String(counts[0]?.[1]).length;
  const lineOf = (value: string | null, count: number): string =>
    options.output === "json"
      ? `{"value":${JSON.stringify(value)},"count":${count}}\n`
      : `${String(count).padStart(width)}  ${(value ?? NONE).replaceAll("\n", " ")}\n`;
  const shown = counts.slice(0, options.limit);
  for (let from = 0; from < shown.length; from += LINES_AT_ONCE) {
    const text = shown
      .slice(from, from + LINES_AT_ONCE)
      .map((entry) => lineOf(entry[0], entry[1]))
      .join("");
    await write(options.output === "json" ? safeJson(text) : printable(text));
  }
  return sum(counts, ([, count]) => count);
}
