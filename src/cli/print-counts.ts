// `--count` and `--count-by`.
import type { TemplateCounts } from "../analysis/patterns.ts";
import { countsAsJson, countsAsText } from "../output/counts.ts";
import { aggregate, eventsOf } from "../query/aggregate.ts";
import { countMatches } from "../query/mask.ts";
import type { Scan } from "../query/matches.ts";
import { Totals } from "../query/totals.ts";
import type { ColumnName } from "../store/columns.ts";
import type { Dimension } from "../store/fields.ts";
import { columnsFor } from "../store/read-column.ts";
import { sum } from "../util/collections.ts";
import type { Options } from "./options.ts";
import { write, writeLines } from "./output.ts";
import { refuseUnknownKeys } from "./status.ts";

/** Patterns are folded with the help of the places in the code that log them. */
export const columnsToCount = (by: readonly Dimension[] = []): ColumnName[] =>
  columnsFor(by.includes("pattern") ? [...by, "source"] : by);

/** Gives the number of matches. */
export async function printCount(scan: Scan, { limit = Number.POSITIVE_INFINITY }: Options): Promise<number> {
  let count = 0;
  for await (const { mask } of scan.toEnd()) {
    count += countMatches(mask);
    if (count >= limit) break;
  }
  await write(`${Math.min(count, limit)}\n`);
  return count;
}

async function withPatternsFolded(
  totals: Totals,
  by: readonly Dimension[],
  { sites }: TemplateCounts,
): Promise<Totals> {
  const patternOf = (await import("../analysis/fold-templates.ts")).foldTemplates(sites);
  const values = totals.values.map((column, at) =>
    by[at] === "pattern" ? column.map((each) => patternOf(each ?? "")) : column,
  );
  const folded = new Totals({ by });
  folded.add({ values, buckets: undefined, counts: totals.counts, measures: {} });
  return folded;
}

async function countBy(scan: Scan, by: readonly Dimension[]): Promise<Totals> {
  const totals = new Totals({ by });
  const templates = by.includes("pattern") ? new (await import("../analysis/patterns.ts")).TemplateCounts() : undefined;
  for await (const matches of scan.toEnd()) {
    totals.add(aggregate({ by }, eventsOf(matches)));
    templates?.add(matches);
  }
  return templates ? withPatternsFolded(totals, by, templates) : totals;
}

/** Gives the number of matches. */
export async function printCountsBy(scan: Scan, by: readonly Dimension[], { output, limit }: Options): Promise<number> {
  const totals = await countBy(scan, by);
  if (totals.counts.length) refuseUnknownKeys(by, (key) => totals.values[by.indexOf(key)].some(Boolean));
  const groups = totals.ordered().subarray(0, limit);
  await writeLines(output === "json" ? countsAsJson(by, totals, groups) : countsAsText(totals, groups));
  return sum(totals.counts, Number);
}
