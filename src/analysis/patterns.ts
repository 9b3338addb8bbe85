// Events that differ only in their values, as one row each.

import { SEVERITIES, type Severity } from "../decode/format.ts";
import {
  type Aggregation,
  aggregate,
  eventsOf,
  eventTimes,
  type Groups,
  type NumberReader,
} from "../query/aggregate.ts";
import { binsOver } from "../query/bins.ts";
import { term } from "../query/edit.ts";
import type { Matches } from "../query/matches.ts";
import type { Selection } from "../query/selection.ts";
import { Totals } from "../query/totals.ts";
import { coded } from "../store/read-column.ts";
import { timingOf } from "../store/segment.ts";
import { addTo, entryOf } from "../util/collections.ts";
import type { TimeRange } from "../util/time.ts";
import { Analysis } from "./analysis.ts";
import { foldTemplates, type Templates } from "./fold-templates.ts";

export type Pattern = {
  /** `…` and `*` stand for values. */
  template: string;
  query: string;
  count: number;
  /** The worst among its events. */
  severity: Severity;
  first: number;
  last: number;
  /** Its events in `VOLUME_BINS` equal stretches of the whole log. */
  volume: Uint32Array;
};

const VOLUME_BINS = 48;
/** Templates are folded with the help of the places in the code that log them. */
const BY_SITE = ["pattern", "source"] as const;

const severityRanks: NumberReader = (segment) => {
  const { ids, values } = coded(segment, "severity");
  const ranks = values.map((severity) => SEVERITIES.indexOf(severity as Severity));
  return (index) => ranks[ids[index]];
};

type PatternMeasure = "worst" | "first" | "last";
const PATTERNS: Aggregation<PatternMeasure> = {
  by: BY_SITE,
  measures: {
    worst: { keep: "max", read: severityRanks },
    first: { keep: "min", read: eventTimes },
    last: { keep: "max", read: eventTimes },
  },
};

type PatternPart = Matches & { groups: Groups<PatternMeasure> };

function noteSites(all: Templates, { values: [templates, sites] }: Groups): void {
  for (const [group, template] of templates.entries())
    entryOf(all, template ?? "", () => new Set()).add(sites[group] ?? "");
}

/** The templates of a log, with their counts, before any are folded together. */
export class TemplateCounts {
  readonly sites: Templates = new Map();
  readonly #counts = new Map<string, number>();

  add(matches: Matches): void {
    const groups = aggregate({ by: BY_SITE }, eventsOf(matches));
    noteSites(this.sites, groups);
    for (const [group, count] of groups.counts.entries()) addTo(this.#counts, groups.values[0][group] ?? "", count);
  }

  byPattern(patternOf = foldTemplates(this.sites)): Map<string, number> {
    const counts = new Map<string, number>();
    for (const [template, count] of this.#counts) addTo(counts, patternOf(template), count);
    return counts;
  }
}

function addVolume(part: PatternPart, volumeOf: (template: string | null) => Uint32Array, span: TimeRange): void {
  const binOf = binsOver(span, VOLUME_BINS);
  const { earliest, latest } = timingOf(part.segment);
  // Most segments of a long log lie within one bin.
  const { values, buckets, counts } =
    binOf(earliest) === binOf(latest)
      ? part.groups
      : aggregate({ by: ["pattern"], bucket: { of: binOf } }, eventsOf(part));
  for (const [group, count] of counts.entries())
    volumeOf(values[0][group])[buckets?.[group] ?? binOf(earliest)] += count;
}

function conclude(parts: PatternPart[], span: TimeRange | undefined): Pattern[] {
  const sites: Templates = new Map();
  for (const { groups } of parts) noteSites(sites, groups);
  const fold = foldTemplates(sites);
  const patternOf = (template: string | null): string => fold(template ?? "");
  const totals = new Totals({ ...PATTERNS, by: ["pattern"] });
  const volumes = new Map<string | null, Uint32Array>();
  const volumeOf = (pattern: string | null): Uint32Array =>
    entryOf(volumes, pattern, () => new Uint32Array(VOLUME_BINS));
  for (const part of parts) {
    totals.add({ ...part.groups, values: [part.groups.values[0].map(patternOf)] });
    if (span) addVolume(part, (template) => volumeOf(patternOf(template)), span);
  }
  const patterns = totals.values[0].map((template, group) => ({
    template: template ?? "",
    query: term("pattern", template),
    count: totals.counts[group],
    severity: SEVERITIES[totals.figures("worst")[group]],
    first: totals.figures("first")[group],
    last: totals.figures("last")[group],
    volume: volumeOf(template),
  }));
  return patterns.sort((a, b) => b.count - a.count || a.first - b.first);
}

/** The commonest first. */
export const foldPatterns = (selection: Selection): Analysis<Pattern[], PatternPart> =>
  new Analysis(selection, {
    columns: [...BY_SITE, "severity"],
    partOf: (matches) => ({ ...matches, groups: aggregate(PATTERNS, eventsOf(matches)) }),
    conclude: (parts) => conclude(parts, selection.store.timeRange()),
  });
