// One segment's symptoms, with those that came close together already run into bursts.
import { addTo, entryOf } from "../../collections.ts";
import { SECOND } from "../../parse/stamp.ts";
import { readClue } from "../../parse/symptom.ts";
import type { Judged } from "../../query/matches.ts";
import type { ColumnName } from "../../store/columns.ts";
import type { EventRef } from "../../store/order.ts";
import { coded, numeric, type Segment, timingOf } from "../../store/segment.ts";

export const DIAGNOSIS_COLUMNS: readonly ColumnName[] = ["symptom", "clue", "duration", "namespace", "kind"];

export type Burst = {
  start: number;
  end: number;
  worstMs: number;
  /** How often each clue was seen. */
  clues: Map<string, number>;
  namespaces?: Set<string>;
  first: EventRef;
};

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

/** Sightings further apart than this are separate episodes. A stall is over when nothing is waiting. */
export function gapOf(kind: string): number {
  if (kind === "etcd-stall") return 0;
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

export function sightingsIn({ segment, failures }: Judged): Sightings {
  const [symptoms, clues, namespaces] = (["symptom", "clue", "namespace"] as const).map((name) => coded(segment, name));
  const durations = numeric(segment, "duration");
  const { times } = timingOf(segment);
  const sightings: Sightings = { segment, bursts: new Map(), life: [], firstSeen: firstSeenIn(segment) };
  const kinds = symptoms.values.map((symptom) => symptom && splitSymptom(symptom)[0]);
  const stages = kinds.map((kind) => STAGES.find((stage) => stage === kind));
  for (let index = 0; index < failures.length; index++) {
    const id = symptoms.ids[index];
    const kind = kinds[id];
    const stage = stages[id];
    if (!kind || (failures[index] !== 0 && !stage)) continue;
    const clue = clues.values[clues.ids[index]] ?? "";
    // In a log with no times everything happened at once.
    const end = times[index] || 0;
    const ref = { input: segment.input, ordinal: segment.first + index };
    if (stage) {
      const { detail, witness } = readClue(clue);
      const isSelected = failures[index] === 0;
      sightings.life.push({
        stage,
        server: serverAt(segment, index),
        time: end,
        detail,
        isBare: !witness,
        isSelected,
        ref,
      });
      continue;
    }
    const took = WAITING.has(kind) ? durations[index] || 0 : 0;
    const start = end - took;
    const bursts = entryOf(sightings.bursts, symptoms.values[id] as string, () => []);
    let burst = bursts.at(-1);
    if (!burst || start > burst.end + gapOf(kind) || end < burst.start - gapOf(kind)) {
      burst = {
        start,
        end,
        worstMs: 0,
        clues: new Map(),
        namespaces: kind === "etcd-stall" ? new Set() : undefined,
        first: ref,
      };
      bursts.push(burst);
    }
    burst.start = Math.min(burst.start, start);
    burst.end = Math.max(burst.end, end);
    burst.worstMs = Math.max(burst.worstMs, took);
    addTo(burst.clues, clue, 1);
    const namespace = namespaces.values[namespaces.ids[index]];
    if (namespace) burst.namespaces?.add(namespace);
  }
  return sightings;
}
