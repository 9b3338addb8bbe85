// The Findings view: each root cause with its effects beneath it, and then what the log cannot show.

import type { Analysis } from "../../analysis/analysis.ts";
import { diagnose } from "../../analysis/findings/diagnose.ts";
import type { Diagnosis, Finding } from "../../analysis/findings/finding.ts";
import { findingJson } from "../../output/findings-json.ts";
import { plural } from "../../util/units.ts";
import { track } from "../draw/charts.ts";
import { FINDING_STYLES, findingCaption, findingDetail, findingGlyph } from "../draw/finding.ts";
import { withShortUsers } from "../draw/request.ts";
import { gap, span } from "../text/line.ts";
import { BOLD, DIM, PLAIN } from "../text/style.ts";
import type { Results } from "./results.ts";
import { partRead } from "./status.ts";
import type { Table, TableRow } from "./table.ts";

const WHEN_WIDTH = 20;
/** In a narrower table, glyphs stand for the words "critical" and "ongoing", so that titles fit. */
const WORDY_WIDTH = 110;

/** The diagnosis of what the query matches. */
export const diagnosisOf = (results: Results): Analysis<Diagnosis> =>
  results.query ? results.analysis("diagnosis", diagnose) : results.diagnosis;

const causeOf = (findings: readonly Finding[], { causedBy }: Finding): Finding | undefined =>
  causedBy === null ? undefined : findings.find(({ id }) => id === causedBy);

function rootOf(findings: readonly Finding[], finding: Finding): Finding {
  const cause = causeOf(findings, finding);
  return cause ? rootOf(findings, cause) : finding;
}

/** The root cause to name first: the worst or, in a live log, the worst from which trouble is still coming. */
export function headlineOf({ findings }: Diagnosis, isLive: boolean): { root: Finding; isNow: boolean } | undefined {
  const serious = findings.filter(({ severity }) => severity !== "notice");
  const ongoing = serious.find((finding) => isLive && finding.ongoing);
  const first = ongoing ?? serious.at(0);
  return first && { root: rootOf(findings, first), isNow: ongoing !== undefined };
}

/** The lines that tie a finding to its cause. `isOwnRow` is false for those that pass the rows of its effects. */
function branchOf(findings: readonly Finding[], finding: Finding, isOwnRow = true): string {
  const cause = causeOf(findings, finding);
  if (!cause) return "";
  const isLast = findings.findLast(({ causedBy }) => causedBy === cause.id) === finding;
  const [own, passing] = isLast ? ["└ ", "  "] : ["├ ", "│ "];
  return branchOf(findings, cause, false) + (isOwnRow ? own : passing);
}

/** All of a row that stands for a finding, but its cells. */
export const findingRow = (
  { times }: Results,
  findings: readonly Finding[],
  finding: Finding,
): Omit<TableRow, "cells"> => ({
  caption: findingCaption(finding),
  detail: () => findingDetail(finding, causeOf(findings, finding), times),
  query: finding.query,
  example: finding.example,
  episodes: finding.episodes,
});

function treeRow(results: Results, findings: readonly Finding[], finding: Finding): TableRow {
  const { severity, episodes, ongoing, causedBy } = finding;
  const style = FINDING_STYLES[severity];
  const period = results.store.timeRange();
  const branch = span(branchOf(findings, finding), DIM);
  const title = span(withShortUsers(finding.title), causedBy === null && severity !== "notice" ? BOLD : PLAIN);
  return {
    ...findingRow(results, findings, finding),
    json: () => findingJson(finding, results.store),
    cells: [
      [findingGlyph(severity), span(ongoing ? "→" : "", style)],
      [findingGlyph(severity), gap(1), span(severity, style)],
      period ? track(episodes, period, WHEN_WIDTH, span("━", style), new Array(WHEN_WIDTH).fill(span("·", DIM))) : [],
      [branch, span(ongoing ? "ongoing " : "", style), title],
      [branch, title],
    ],
  };
}

const blindSpotRow = (text: string): TableRow => ({
  cells: [[span("?", DIM)], [span("? unknown", DIM)], [], [span(text, DIM)], [span(text, DIM)]],
  caption: [[span("what this log cannot show", DIM)]],
  detail: () => [[span(text)]],
  json: () => ({ blindSpot: text }),
});

function headingOf(findings: readonly Finding[], where: string): string {
  if (findings.length === 0) return `No trouble found ${where}`;
  const order = findings.some(({ causedBy }) => causedBy) ? ", each cause above its effects" : ", worst first";
  return `${plural(findings.length, "finding")} ${where}${order}`;
}

export function findingsTable(results: Results): Table {
  const analysis = diagnosisOf(results);
  const { findings, blindSpots } = analysis.value;
  const summary = headingOf(
    findings,
    results.query ? "among the events that match" : `in ${partRead(results) ?? "this log"}`,
  );
  return {
    analysis,
    heading: [span(analysis.settled || findings.length > 0 ? summary : "", DIM)],
    columns: [
      { title: "", width: 2, below: WORDY_WIDTH },
      { title: "severity", width: 10, from: WORDY_WIDTH },
      { title: "when", width: WHEN_WIDTH, from: WORDY_WIDTH },
      { title: "what happened", from: WORDY_WIDTH },
      { title: "what happened", below: WORDY_WIDTH },
    ],
    length: findings.length + blindSpots.length,
    row: (index) =>
      index < findings.length
        ? treeRow(results, findings, findings[index])
        : blindSpotRow(blindSpots[index - findings.length]),
    empty: "",
    command: ["report"],
  };
}
