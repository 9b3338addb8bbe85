// `kaplore diff`: what is different about the run that failed.
import { type Change, type Difference, differenceOf, type Side, withoutRestarts } from "../analysis/diff.ts";
import { TemplateCounts } from "../analysis/patterns.ts";
import { findingJson } from "../output/findings-json.ts";
import type { PageItem } from "../output/page.ts";
import { term } from "../query/edit.ts";
import type { Store } from "../store/store.ts";
import { formatCount, formatDuration, plural } from "../util/units.ts";
import { examine, statusOf, writeResult } from "./examine.ts";
import type { Options } from "./options.ts";

const ROWS_SHOWN = 40;

type Read = Side & { store: Store; description: string };

async function readSide(input: string, options: Options): Promise<Read> {
  const { selection, diagnosis } = await examine([input], options, ["pattern", "source"]);
  const { store } = selection;
  const templates = new TemplateCounts();
  for (const segment of store.segments)
    templates.add(withoutRestarts(selection.matchesOf(segment), diagnosis.instances));
  const span = store.timeRange();
  const lengthMs = span ? span.end - span.start : 0;
  const description = `${input} (${plural(selection.count, "event")}${span ? ` in ${formatDuration(lengthMs)}` : ""})`;
  return { store, description, findings: diagnosis.findings, templates, lengthMs };
}

function section<Row extends Change>(name: string, rows: Row[], textOf: (row: Row) => string): PageItem[] {
  if (!rows.length) return [];
  const cells = rows
    .slice(0, ROWS_SHOWN)
    .map((row) => [row.change, formatCount(row.baseline), formatCount(row.input), textOf(row)]);
  const more =
    rows.length > ROWS_SHOWN
      ? [{ note: `And ${formatCount(rows.length - ROWS_SHOWN)} more, which -o json lists.` }]
      : [];
  return [{ heading: `${name}s` }, { table: [["Change", "Before", "Now", name], ...cells] }, ...more];
}

function page(baseline: Read, input: Read, { findings, patterns }: Difference): PageItem[] {
  return [
    { title: `${input.description} against ${baseline.description}` },
    ...[baseline, input].flatMap(({ store }) => store.losses).map((loss) => ({ note: `Not read whole: ${loss}` })),
    ...section(
      "Finding",
      findings,
      ({ finding, isEffect }) => `${isEffect ? "└ " : ""}[${finding.severity}] ${finding.title}`,
    ),
    ...section("Pattern", patterns, ({ pattern }) => pattern),
    ...(findings.length || patterns.length ? [] : [{ note: "No difference." }]),
  ];
}

/** Gives the exit status. */
export async function diff([baselineName, inputName]: string[], options: Options): Promise<number> {
  const baseline = await readSide(baselineName, options);
  // Its workers would only take up memory while the other log is read.
  baseline.store.pool.stopIdleWorkers();
  const input = await readSide(inputName, options);
  const difference = differenceOf(baseline, input);
  const json = (): object => ({
    findings: difference.findings.map(({ finding, isEffect: _, ...change }) => ({
      ...change,
      ...findingJson(finding, (change.change === "gone" ? baseline : input).store),
    })),
    patterns: difference.patterns.map((each) => ({ ...each, query: term("pattern", each.pattern) })),
    unread: [baseline, input].flatMap(({ store }) => store.losses),
  });
  await writeResult(options, json, () => page(baseline, input, difference));
  // Trouble that has gone or lessened is no reason to fail.
  const worse = difference.findings.filter(({ change }) => change === "new" || change === "more");
  return statusOf(
    worse.map(({ finding }) => finding),
    options,
    [baseline.store, input.store],
  );
}
