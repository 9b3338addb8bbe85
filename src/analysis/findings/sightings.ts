// One segment's symptoms, with those that came close together already run into bursts.

import { type Clue, readClue } from "../../kinds/clue.ts";
import type { Matches } from "../../query/matches.ts";
import { type ColumnName, type Whole, wholesUpTo } from "../../store/columns.ts";
import { type EventRef, placeIn } from "../../store/order.ts";
import { coded, durationAt } from "../../store/read-column.ts";
import { type Segment, timingOf } from "../../store/segment.ts";
import { entryOf, sum } from "../../util/collections.ts";
import { SECOND } from "../../util/time.ts";

/** Findings name the namespaces of stalled requests. Those alone are quicker to work out, unless all are wanted anyway. */
export function diagnosisColumns(others: readonly ColumnName[]): ColumnName[] {
  const namespaces = others.includes("namespace") ? "namespace" : "stalled";
  return [...new Set<ColumnName>([...others, "symptom", "clue", "duration", "kind", namespaces])];
}

/** One witness in one segment. `indexes` are the segment's events with any symptom, those of each burst together. */
export type Testimony = { segment: Segment; witness: string; indexes: Whole; clues: Clue[] };

/** `count` of a testimony's events, from the one at `from`. A big log has very many, so they hold nothing else. */
export type Burst = { start: number; end: number; testimony: Testimony; from: number; count: number };

const STAGES = ["start", "serving", "stop", "failed-start", "verbosity"] as const;

/** These are noted whatever the query, as they tell routine noise from trouble. */
export type LifeEvent = {
  stage: (typeof STAGES)[number];
  server: string;
  time: number;
  detail?: string;
  isBare: boolean;
  isSelected: boolean;
  ref: EventRef;
};

export type Sightings = {
  segment: Segment;
  bursts: Map<string, Burst[]>;
  life: LifeEvent[];
  /** The time of each server's first event here. */
  firstSeen: Map<string, number>;
};

export function splitSymptom(symptom: string): [kind: string, subject: string | null] {
  const slash = symptom.indexOf("/");
  return slash < 0 ? [symptom, null] : [symptom.slice(0, slash), symptom.slice(slash + 1)];
}

/** These lasted for as long as their request. Any other symptom is a moment. */
const WAITING = new Set(["etcd-stall", "webhook-slow", "slow-requests"]);

/** Sightings further apart than this are separate episodes. A stall is over when nothing has been slow for as long as it takes to be traced. */
export function gapOf(kind: string): number {
  if (kind === "etcd-stall") return SECOND / 2;
  return kind === "timeout" || WAITING.has(kind) ? 2.5 * SECOND : 10 * SECOND;
}

function serverAt({ input, origins }: Segment, index: number): string {
  const origin = origins?.names[origins.ids[index]];
  return origin ? `${input.name} ${origin}` : input.name;
}

function firstSeenIn(segment: Segment): Map<string, number> {
  const firsts = segment.origins?.names.map((_, id) => segment.origins?.ids.indexOf(id) ?? 0) ?? [0];
  return new Map(
    firsts.filter((index) => index >= 0).map((index) => [serverAt(segment, index), timingOf(segment).times[index]]),
  );
}

function addBursts(bursts: Burst[], testimony: Testimony, first: number, to: number, kind: string): void {
  const { indexes, segment } = testimony;
  const { times } = timingOf(segment);
  const hasWaited = WAITING.has(kind);
  const gap = gapOf(kind);
  let burst: Burst | undefined;
  for (let from = first; from < to; from++) {
    // In a log with no times everything happened at once.
    const end = times[indexes[from]] || 0;
    const start = end - ((hasWaited && durationAt(segment, indexes[from])) || 0);
    if (!burst || start > burst.end + gap || end < burst.start - gap) {
      burst = { start, end, testimony, from, count: 0 };
      bursts.push(burst);
    }
    burst.start = Math.min(burst.start, start);
    burst.end = Math.max(burst.end, end);
    burst.count++;
  }
}

const MAX_KNOWN_CLUES = 100_000;
/** Segments have much the same clues, and share them. */
const knownClues = new Map<string, Clue>();

function clueFor(text: string | null): Clue {
  if (knownClues.size > MAX_KNOWN_CLUES) knownClues.clear();
  return entryOf(knownClues, text ?? "", () => readClue(text ?? ""));
}

const newList = (): number[] => [];

/** The events that have each value, but for the one with the id `none`. */
function indexesById(ids: Whole, valueCount: number, none: number): number[][] {
  const lists = Array.from({ length: valueCount }, newList);
  for (let index = 0; index < ids.length; index++) if (ids[index] !== none) lists[ids[index]].push(index);
  return lists;
}

function byWitness(indexes: number[], mask: Uint8Array, clueIds: Whole, clues: Clue[]): Map<string, number[]> {
  const lists = new Map<string, number[]>();
  for (const index of indexes) {
    if (mask[index] === 1) entryOf(lists, clues[clueIds[index]].witness, newList).push(index);
  }
  return lists;
}

export function sightingsIn({ segment, mask }: Matches): Sightings {
  const { ids, values: symptoms } = coded(segment, "symptom");
  const { ids: clueIds, values: clueTexts } = coded(segment, "clue");
  const { times } = timingOf(segment);
  const clues = clueTexts.map(clueFor);
  const bursts = new Map<string, Burst[]>();
  const life: LifeEvent[] = [];
  const lifeEvent = (stage: LifeEvent["stage"], index: number): LifeEvent => {
    const { detail, witness } = clues[clueIds[index]];
    const [server, time, ref] = [serverAt(segment, index), times[index] || 0, placeIn(segment, index)];
    return { stage, server, time, detail, isBare: !witness, isSelected: mask[index] === 1, ref };
  };
  const lists = indexesById(ids, symptoms.length, symptoms.indexOf(null));
  const indexes = wholesUpTo(
    segment.count,
    sum(lists, ({ length }) => length),
  );
  const testimonies = new Map<string, Testimony>();
  let filled = 0;
  lists.forEach((list, id) => {
    const symptom = symptoms[id] ?? "";
    const stage = STAGES.find((each) => each === symptom);
    if (stage) for (const index of list) life.push(lifeEvent(stage, index));
    for (const [witness, own] of stage ? [] : byWitness(list, mask, clueIds, clues)) {
      const testimony = entryOf(testimonies, witness, () => ({ segment, witness, indexes, clues }));
      indexes.set(own, filled);
      addBursts(
        entryOf(bursts, symptom, () => []),
        testimony,
        filled,
        filled + own.length,
        splitSymptom(symptom)[0],
      );
      filled += own.length;
    }
  });
  life.sort((a, b) => a.ref.ordinal - b.ref.ordinal);
  return { segment, bursts, life, firstSeen: firstSeenIn(segment) };
}
