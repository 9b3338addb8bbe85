// Events that differ only in their values, as one row each.

import { SEVERITIES, type Severity } from "../decode/format.ts";
import { term } from "../query/edit.ts";
import type { Matches } from "../query/matches.ts";
import type { Selection } from "../query/selection.ts";
import { coded } from "../store/read-column.ts";
import { timingOf } from "../store/segment.ts";
import { addCounts, addTo, entryOf } from "../util/collections.ts";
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

/** For each value of a segment's pattern column: how many matches have it, and where the first was logged. */
type Tally = { templates: string[]; counts: Uint32Array; sites: string[] };
type Part = Matches & Tally & { worst: Uint8Array; firsts: Float64Array; lasts: Float64Array };

function tallyOf({ segment, mask }: Matches): Tally {
  const { ids, values } = coded(segment, "pattern");
  const sources = coded(segment, "source");
  const counts = new Uint32Array(values.length);
  const sites: string[] = new Array(values.length);
  for (let index = 0; index < mask.length; index++) {
    if (mask[index] === 1 && counts[ids[index]]++ === 0) sites[ids[index]] = sources.values[sources.ids[index]] ?? "";
  }
  return { templates: values.map((template) => template ?? ""), counts, sites };
}

function noteSites(all: Templates, { templates, counts, sites }: Tally): void {
  counts.forEach((count, id) => {
    if (count) entryOf(all, templates[id], () => new Set()).add(sites[id]);
  });
}

/** The templates of a log, with their counts, before any are folded together. */
export class TemplateCounts {
  readonly sites: Templates = new Map();
  readonly #counts = new Map<string, number>();

  add(matches: Matches): void {
    const tally = tallyOf(matches);
    noteSites(this.sites, tally);
    addCounts(this.#counts, tally.templates, tally.counts);
  }

  byPattern(patternOf = foldTemplates(this.sites)): Map<string, number> {
    const counts = new Map<string, number>();
    for (const [template, count] of this.#counts) addTo(counts, patternOf(template), count);
    return counts;
  }
}

export async function countPatterns(segments: AsyncIterable<Matches>): Promise<Map<string, number>> {
  const templates = new TemplateCounts();
  for await (const matches of segments) templates.add(matches);
  return templates.byPattern();
}

function partOf(matches: Matches): Part {
  const { segment, mask } = matches;
  const { ids, values } = coded(segment, "pattern");
  const severities = coded(segment, "severity");
  const ranks = severities.values.map((severity) => SEVERITIES.indexOf(severity as Severity));
  const { times } = timingOf(segment);
  const worst = new Uint8Array(values.length);
  const firsts = new Float64Array(values.length).fill(Number.POSITIVE_INFINITY);
  const lasts = new Float64Array(values.length).fill(Number.NEGATIVE_INFINITY);
  for (let index = 0; index < mask.length; index++) {
    if (mask[index] === 0) continue;
    const id = ids[index];
    worst[id] = Math.max(worst[id], ranks[severities.ids[index]]);
    firsts[id] = Math.min(firsts[id], times[index]);
    lasts[id] = Math.max(lasts[id], times[index]);
  }
  return { ...matches, ...tallyOf(matches), worst, firsts, lasts };
}

function addVolume({ segment, mask, counts }: Part, rows: (Pattern | undefined)[], { start, end }: TimeRange): void {
  const { times, earliest, latest } = timingOf(segment);
  const binOf = (time: number): number =>
    Math.min(VOLUME_BINS - 1, Math.floor(((time - start) / (end - start || 1)) * VOLUME_BINS));
  const add = (row: Pattern | undefined, time: number, count: number): void => {
    if (row) row.volume[binOf(time)] += count;
  };
  if (binOf(earliest) === binOf(latest)) for (const [id, row] of rows.entries()) add(row, earliest, counts[id]);
  else {
    const { ids } = coded(segment, "pattern");
    for (let index = 0; index < mask.length; index++) if (mask[index] === 1) add(rows[ids[index]], times[index], 1);
  }
}

function conclude(parts: Part[], span: TimeRange | undefined): Pattern[] {
  const sites: Templates = new Map();
  for (const part of parts) noteSites(sites, part);
  const patternOf = foldTemplates(sites);
  const patterns = new Map<string, Pattern>();
  for (const part of parts) {
    const rows = part.templates.map((original, id) => {
      if (!part.counts[id]) return undefined;
      const template = patternOf(original);
      const row = entryOf(patterns, template, () => ({
        template,
        query: term("pattern", template),
        count: 0,
        severity: "info" as Severity,
        first: Number.POSITIVE_INFINITY,
        last: Number.NEGATIVE_INFINITY,
        volume: new Uint32Array(VOLUME_BINS),
      }));
      row.count += part.counts[id];
      row.severity = SEVERITIES[Math.max(SEVERITIES.indexOf(row.severity), part.worst[id])];
      row.first = Math.min(row.first, part.firsts[id]);
      row.last = Math.max(row.last, part.lasts[id]);
      return row;
    });
    if (span) addVolume(part, rows, span);
  }
  return [...patterns.values()].sort((a, b) => b.count - a.count || a.first - b.first);
}

/** The commonest first. */
export const foldPatterns = (selection: Selection): Analysis<Pattern[], Part> =>
  new Analysis(selection, {
    columns: ["pattern", "source", "severity"],
    partOf,
    conclude: (parts) => conclude(parts, selection.store.timeRange()),
  });
