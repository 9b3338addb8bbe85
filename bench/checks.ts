// Each check throws unless a program's output is the true answer.

import { readFileSync } from "node:fs";
import { sum } from "../src/util/collections.ts";
import type { Input } from "./inputs.ts";
import { type Counts, countLines, type Query, type Truth } from "./logs/truth.ts";

export type Check = (output: Buffer, input: Input) => void;

type Finding = { kind: string; subject: string; count: number; change: string; input: number };

export function expectEqual(what: string, got: unknown, wanted: unknown): void {
  if (got !== wanted) throw new Error(`${what} is ${got}, but should be ${wanted}`);
}

function expectCounts(got: Counts, wanted: Counts): void {
  for (const key in { ...wanted, ...got }) expectEqual(`the count of ${key}`, got[key], wanted[key]);
}

export const jsonLines = (output: Buffer) =>
  String(output)
    .trimEnd()
    .split("\n")
    .map((line) => JSON.parse(line));

const total = (counts: Counts): number => sum(Object.values(counts), (count) => count);

const countsIn = (output: Buffer): Counts =>
  Object.fromEntries(jsonLines(output).map(({ value, count }) => [value, count]));

const findingsIn = (output: Buffer, kind: string): Finding[] =>
  JSON.parse(String(output)).findings.filter((finding: Finding) => finding.kind === kind);

export const count =
  (query: Query): Check =>
  (output, { truth }) =>
    expectEqual("the count", Number(String(output)), truth.matches[query]);

export const lineCount =
  (wanted: (truth: Truth) => number): Check =>
  (output, { truth }) =>
    expectEqual("the number of lines", countLines(output), wanted(truth));

export const wholeText: Check = (output, { path }) => {
  if (!output.equals(readFileSync(path))) throw new Error("the text differs from the input");
};

export const namespaces: Check = (output, { truth }) =>
  expectCounts(countsIn(output), withNone(truth.namespaces, truth.events));

function withNone(counts: Counts, events: number): Counts {
  const none = events - total(counts);
  return none > 0 ? { ...counts, null: none } : counts;
}

export const severities: Check = (output, { truth }) => expectCounts(countsIn(output), truth.severities);

export const warnings: Check = (output, { truth }) =>
  expectEqual("the count of warnings", countsIn(output).warning, truth.severities.warning);

export const everyEventOnce: Check = (output, { truth }) =>
  expectEqual("the sum of the counts", total(countsIn(output)), truth.events);

/** A real log has a few events with no header, which its truth does not count. */
function expectEveryRecord(events: number, { events: records }: Truth): void {
  if (!(events >= records && events <= records * 1.01))
    throw new Error(`there are ${events} events for ${records} records`);
}

export const everyRecordCounted: Check = (output, { truth }) => expectEveryRecord(total(countsIn(output)), truth);

export const everyRecordReported: Check = (output, { truth }) =>
  expectEveryRecord(JSON.parse(String(output)).events, truth);

export const slowestFirst: Check = (output, { truth }) =>
  expectEqual("the first duration", jsonLines(output)[0].request.durationMs.toFixed(2), truth.slowestMs.toFixed(2));

/** Sums a figure of each row by a key. */
function countsBy<Row>(rows: Row[], keyOf: (row: Row) => string, countOf: (row: Row) => number): Counts {
  const counts: Counts = {};
  for (const row of rows) counts[keyOf(row)] = (counts[keyOf(row)] ?? 0) + countOf(row);
  return counts;
}

export const users: Check = (output, { truth }) =>
  expectCounts(
    countsBy(
      jsonLines(output),
      ({ user, value }) => user ?? value,
      ({ count }) => count,
    ),
    truth.users,
  );

export const report: Check = (output, { truth }) => {
  expectEqual("whether etcd stalled", findingsIn(output, "etcd-stall").length > 0, true);
  const failures = findingsIn(output, "webhook-failure");
  expectCounts(
    countsBy(
      failures,
      ({ subject }) => subject,
      ({ count }) => count,
    ),
    truth.failedWebhooks,
  );
};

/** For a baseline in which no webhook failed. */
export const diff: Check = (output, { truth }) => {
  const added = findingsIn(output, "webhook-failure").filter(({ change }) => change === "new");
  expectCounts(
    countsBy(
      added,
      ({ subject }) => subject,
      ({ input }) => input,
    ),
    truth.failedWebhooks,
  );
};
