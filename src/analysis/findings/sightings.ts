// One segment's symptoms, with those that came close together already run into bursts.
import { addTo, entryOf } from "../../collections.ts";
import { SECOND } from "../../parse/stamp.ts";
import { type Clue, readClue } from "../../parse/symptom.ts";
import type { Judged } from "../../query/matches.ts";
import { type ColumnName, narrowest, type Whole } from "../../store/columns.ts";
import { type EventRef, placeIn } from "../../store/order.ts";
import { coded, numeric, type Segment, timingOf } from "../../store/segment.ts";

export const DIAGNOSIS_COLUMNS: readonly ColumnName[] = ["symptom", "clue", "duration", "stalled", "kind"];

/** The events of one segment in which one witness tells of one symptom. */
export type Testimony = { segment: Segment; witness: string; indexes: Whole; clues: Clue[] };

/** `count` of a testimony's events, from the one at `from`. A big log has very many, so they hold nothing else. */
export type Burst = { start: number; end: number; worstMs: number; testimony: Testimony; from: number; count: number };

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

function burstsIn(testimony: Testimony, kind: string, bursts: Burst[]): void {
  const { times } = timingOf(testimony.segment);
  const durations = WAITING.has(kind) ? numeric(testimony.segment, "duration") : undefined;
  const gap = gapOf(kind);
  let burst: Burst | undefined;
  for (let from = 0; from < testimony.indexes.length; from++) {
    const index = testimony.indexes[from];
    // In a log with no times everything happened at once.
    const end = times[index] || 0;
    const took = durations?.[index] || 0;
    if (!burst || end - took > burst.end + gap || end < burst.start - gap) {
      burst = { start: end, end, worstMs: 0, testimony, from, count: 0 };
      bursts.push(burst);
    }
    burst.start = Math.min(burst.start, end - took);
    burst.end = Math.max(burst.end, end);
    burst.worstMs = Math.max(burst.worstMs, took);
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

export function sightingsIn({ segment, failures }: Judged): Sightings {
  const symptoms = coded(segment, "symptom");
  const { ids: clueIds, values: clueTexts } = coded(segment, "clue");
  const clues = clueTexts.map(clueFor);
  const sightings: Sightings = { segment, bursts: new Map(), life: [], firstSeen: firstSeenIn(segment) };
  const stages = symptoms.values.map((symptom) => STAGES.find((stage) => stage === symptom));
  const byWitness = symptoms.values.map(() => new Map<string, number[]>());
  const none = symptoms.values.indexOf(null);
  for (let index = 0; index < failures.length; index++) {
    const id = symptoms.ids[index];
    if (id === none) continue;
    const { detail, witness } = clues[clueIds[index]];
    const [stage, isSelected] = [stages[id], failures[index] === 0];
    if (stage) {
      const [server, time] = [serverAt(segment, index), timingOf(segment).times[index] || 0];
      sightings.life.push({ stage, server, time, detail, isBare: !witness, isSelected, ref: placeIn(segment, index) });
    } else if (isSelected) entryOf(byWitness[id], witness, () => []).push(index);
  }
  symptoms.values.forEach((symptom, id) => {
    for (const [witness, indexes] of byWitness[id]) {
      const testimony = { segment, witness, clues, indexes: narrowest(new Uint32Array(indexes), segment.count) };
      burstsIn(
        testimony,
        splitSymptom(symptom ?? "")[0],
        entryOf(sightings.bursts, symptom ?? "", () => []),
      );
    }
  });
  return sightings;
}

/** How many of the bursts' events have each value of a column. `valuesOf` may stand something in for the values. */
export function tallyIn<Value>(
  bursts: Burst[],
  column: "clue" | "stalled",
  valuesOf: (testimony: Testimony) => Value[],
): Map<Value, number> {
  const byId = new Map<Segment, { counts: Uint32Array; testimony: Testimony }>();
  for (const { testimony, from, count } of bursts) {
    const { ids, values } = coded(testimony.segment, column);
    const { counts } = entryOf(byId, testimony.segment, () => ({ counts: new Uint32Array(values.length), testimony }));
    for (let at = from; at < from + count; at++) counts[ids[testimony.indexes[at]]]++;
  }
  const tally = new Map<Value, number>();
  for (const { testimony, counts } of byId.values()) {
    const values = valuesOf(testimony);
    for (let id = 0; id < counts.length; id++) if (counts[id]) addTo(tally, values[id], counts[id]);
  }
  return tally;
}
