// Results as Markdown, the worst gap first.

import { formatCount, formatDuration } from "../src/util/units.ts";
import type { Comparison, Failure, Reading, Result } from "./bench.ts";
import { formatSize } from "./sizes.ts";

/** `gap` is the figure over its goal: above 1, the goal is missed. A row with no goal has none. */
type Row = { cells: string[]; gap?: number };

const COMPARISON_HEADS = [
  "Job",
  "kaplore",
  "Peer",
  "Ratio",
  "Goal",
  "kaplore's memory",
  "The peer's",
  "Ratio",
  "Met",
  "Note",
];
const READING_HEADS = ["Job", "Measured", "At most", "Met"];

const show = (value: number | undefined, format: (value: number) => string): string =>
  value === undefined ? "–" : format(value);

const over = (top?: number, bottom?: number): number | undefined =>
  top === undefined || bottom === undefined || (top === 0 && bottom === 0) ? undefined : top / bottom;

const formatRatio = (ratio: number): string => `${ratio.toFixed(2)} ×`;

function comparisonRow({ job, kaplore, peer, timeGoal, memoryGoal, note = "" }: Comparison): Row {
  const time = over(kaplore.ms, peer?.ms);
  const memory = over(kaplore.peakBytes, peer?.peakBytes);
  const gaps = Object.entries({ time: over(time, timeGoal), memory: over(memory, memoryGoal) }).filter(
    (entry): entry is [string, number] => entry[1] !== undefined,
  );
  const gap = gaps.length > 0 ? Math.max(...gaps.map(([, value]) => value)) : undefined;
  const missed = gaps.filter(([, value]) => value > 1).map(([what]) => what);
  const cells = [
    job,
    formatDuration(kaplore.ms),
    show(peer?.ms, formatDuration),
    show(time, formatRatio),
    show(timeGoal, formatRatio),
    show(kaplore.peakBytes, formatSize),
    show(peer?.peakBytes, formatSize),
    show(memory, formatRatio),
    show(gap, (worst) => (worst > 1 ? `**no** (${missed.join(", ")})` : "yes")),
    note,
  ];
  return { cells, gap };
}

function readingRow({ job, value, unit, limit }: Reading): Row {
  const amount = (number: number): string =>
    `${number < 100 ? Number(number.toPrecision(3)) : formatCount(Math.round(number))} ${unit}`;
  const met = show(limit, (most) => (value > most ? "**no**" : "yes"));
  return { cells: [job, amount(value), show(limit, amount), met], gap: over(value, limit) };
}

function table(heads: string[], rows: Row[]): string {
  if (rows.length === 0) return "";
  const body = rows.toSorted((a, b) => (b.gap ?? 0) - (a.gap ?? 0)).map(({ cells }) => cells);
  return [heads, heads.map(() => "---"), ...body]
    .map((cells) => `| ${cells.map((cell) => cell.replaceAll("|", "\\|")).join(" | ")} |`)
    .join("\n");
}

export const isFailure = (result: Result): result is Failure => "problem" in result;

export function section(title: string, results: readonly Result[]): string {
  const failures = results
    .filter(isFailure)
    .map(({ job, problem }) => `**Failed:** ${job}\n\n${problem.trimEnd().replace(/^/gm, "    ")}`);
  const comparisons = table(COMPARISON_HEADS, results.filter((result) => "kaplore" in result).map(comparisonRow));
  const readings = table(READING_HEADS, results.filter((result) => "value" in result).map(readingRow));
  return `${[`## ${title}`, ...failures, comparisons, readings].filter(Boolean).join("\n\n")}\n`;
}
