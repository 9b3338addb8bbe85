// An episode is a run of like symptoms with no long gap between them. Some of them mark the course of an instance.

import type { Instance } from "../kube/programs.ts";
import { addTo, firstIndex, largestFirst, sortedBy } from "../util/collections.ts";
import { byStart, type TimeRange } from "../util/time.ts";
import { type Tallies, ValueTally } from "./details.ts";
import { type DetailName, keyOf, type SymptomKey } from "./symptom.ts";

/** A joined episode has the symptom, the instance and the event of the first of its parts. */
export type Episode = TimeRange & {
  count: number;
  symptom: SymptomKey;
  instance: Lifecycle;
  /** Of the durations that its events log. */
  worstMs: number;
  totalMs: number;
  /** Its first event. It is no object of its own, as there can be a million episodes. */
  input: number;
  ordinal: number;
  time: number;
  /** The query matches that event. Facts are noted even where it does not. */
  isSelected: boolean;
  tallies: Tallies;
  talliesAt: number;
  /** The episodes that it was joined from. None of them has parts itself. */
  parts: readonly Episode[] | undefined;
};

/** The sorts of record that a log has, which set what it can show. */
export type RecordSort =
  | "message"
  | "trace"
  | "request line"
  | "audit"
  | "slow audit with latencies"
  | "slow audit without latencies"
  | "failed audit without message";

/** One process, with the episodes that mark its course. A log that begins in mid-run lacks its `start`. */
export type ProcessRun = {
  start?: Episode;
  serving?: Episode;
  /** The first sign of a graceful shutdown. */
  stop?: Episode;
  /** Its own last words: a failed start, a crash, a lost lease or another fatal error. */
  failure?: Episode;
  /** What systemd or its pod's status says of its end. */
  exit?: Episode;
};

/** One instance, over the whole log. */
export type Lifecycle = Instance & {
  /** `kube-apiserver on cp1`, and unlike that of any other. Empty for a lone log that tells nothing. */
  label: string;
  /** The logs that hold its lines. */
  logs: { input: string; origin: string }[];
  /** From its first line to its last. */
  range: TimeRange;
  records: Set<RecordSort>;
  version?: string;
  verbosity?: number;
  runs: ProcessRun[];
  /** Its starts and shutdowns. */
  routine: TimeRange[];
  /** Whether some time lies wholly within one of those. */
  isRoutine(range: TimeRange): boolean;
};

export function partsOf(episodes: readonly Episode[]): Episode[] {
  const all: Episode[] = [];
  for (const episode of episodes) {
    if (episode.parts) for (const part of episode.parts) all.push(part);
    else all.push(episode);
  }
  return all;
}

const byEvent = (a: Episode, b: Episode): number => a.time - b.time || a.input - b.input || a.ordinal - b.ordinal;

export const inTimeOrder = (a: Episode, b: Episode): number => a.start - b.start || byEvent(a, b);

export const firstLogged = (episodes: readonly Episode[]): Episode =>
  episodes.reduce((a, b) => (byEvent(a, b) <= 0 ? a : b));

/** A copy that V8 gives the shape of every other episode, which it does not for a spread. */
export function copyOf(episode: Episode): Episode {
  const { start, end, count, symptom, instance, worstMs, totalMs, input, ordinal, time } = episode;
  const { isSelected, tallies, talliesAt, parts } = episode;
  return {
    start,
    end,
    count,
    symptom,
    instance,
    worstMs,
    totalMs,
    input,
    ordinal,
    time,
    isSelected,
    tallies,
    talliesAt,
    parts,
  };
}

function countOf(parts: readonly Episode[]): number {
  const hasOwn = parts.some(({ symptom }) => !symptom.isEcho);
  const byWitness = new Map<string, number>();
  for (const { symptom, count } of parts) if (!(hasOwn && symptom.isEcho)) addTo(byWitness, symptom.witness, count);
  return Math.max(...byWitness.values());
}

function joined(episodes: readonly Episode[]): Episode {
  const parts = partsOf(episodes);
  const all = copyOf(firstLogged(parts));
  all.parts = parts;
  all.count = countOf(parts);
  all.start = episodes[0].start;
  all.totalMs = 0;
  for (const { end, worstMs, totalMs } of episodes) {
    all.end = Math.max(all.end, end);
    all.worstMs = Math.max(all.worstMs, worstMs);
    all.totalMs += totalMs;
  }
  return all;
}

/** Joins the episodes that come within `gapMs` of one another. */
export function joinEpisodes(episodes: readonly Episode[], gapMs: number): Episode[] {
  const sorted = sortedBy(episodes, inTimeOrder);
  const result: Episode[] = [];
  for (let from = 0, to = 1; from < sorted.length; from = to++) {
    for (let reached = sorted[from].end; to < sorted.length && sorted[to].start <= reached + gapMs; to++)
      reached = Math.max(reached, sorted[to].end);
    result.push(to - from === 1 ? sorted[from] : joined(sorted.slice(from, to)));
  }
  return result;
}

/** The same episode, read as another symptom. */
export function recast(episode: Episode, change: Partial<SymptomKey>): Episode {
  const copy = copyOf(episode);
  copy.symptom = keyOf({ ...episode.symptom, ...change });
  copy.parts = episode.parts?.map((part) => recast(part, change));
  return copy;
}

/** How often a detail had each value, commonest first. */
export function tallyOf(episodes: readonly Episode[], name: DetailName): [value: string, count: number][] {
  const tally = new ValueTally(name);
  for (const { tallies, talliesAt } of partsOf(episodes)) {
    const { pairs, names, nameList, values } = tallies;
    for (let at = talliesAt + 1, left = pairs[talliesAt]; left; at += 2, left--)
      if (nameList[names[pairs[at]]] === name) tally.add(values[pairs[at]], pairs[at + 1]);
  }
  return largestFirst(tally.counts);
}

export const detailOf = (episode: Episode, name: DetailName): string | undefined => tallyOf([episode], name)[0]?.[0];

/** Makes a search for the one of these ranges that begins by `to` and ends last, if it ends no sooner than `from`. */
export function rangeFinder<Range extends TimeRange>(
  ranges: readonly Range[],
): (from: number, to: number) => Range | undefined {
  const sorted = byStart(ranges);
  const furthest: Range[] = [];
  for (const range of sorted) {
    const before = furthest.at(-1);
    furthest.push(before && before.end >= range.end ? before : range);
  }
  return (from, to) => {
    const begun = firstIndex(sorted.length, (at) => sorted[at].start > to);
    const found = begun ? furthest[begun - 1] : undefined;
    return found && found.end >= from ? found : undefined;
  };
}

/** Makes a test of whether a range comes within `slackMs` of any of these. */
export function touches(ranges: readonly TimeRange[], slackMs = 0): (range: TimeRange) => boolean {
  let find: ReturnType<typeof rangeFinder> | undefined;
  return ({ start, end }) => {
    find ??= rangeFinder(ranges);
    return find(start - slackMs, end + slackMs) !== undefined;
  };
}
