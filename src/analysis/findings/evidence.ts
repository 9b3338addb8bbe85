// What the rules reason from: each symptom's episodes over the whole log, and the findings made so far.

import type { Clue } from "../../kinds/clue.ts";
import { INNER_TRACE } from "../../kinds/symptom.ts";
import { term } from "../../query/edit.ts";
import { placeIn } from "../../store/order.ts";
import { addTo, entryOf, firstIndex, largestFirst, sum } from "../../util/collections.ts";
import { SECOND, type TimeRange } from "../../util/time.ts";
import type { Episode, Finding } from "./finding.ts";
import { type Lives, livesIn } from "./lives.ts";
import { type Burst, gapOf, type Sightings, splitSymptom } from "./sightings.ts";
import { cluesIn, worstMsIn } from "./tallies.ts";

/** Its bursts are `from` up to `to` of a list that it shares with the other episodes, as there can be very many. */
export type SeenEpisode = Episode & { all: readonly Burst[]; from: number; to: number };
/** One kind of symptom, with one subject. */
export type Trouble = { kind: string; subject: string | null; episodes: SeenEpisode[] };
export type Rule = (evidence: Evidence) => Finding[];
export type Verdict = Pick<Finding, "severity" | "title" | "advice"> & Partial<Finding>;

export const countOf = ({ episodes }: { episodes: Episode[] }): number => sum(episodes, ({ count }) => count);

export const burstsOf = ({ episodes }: Pick<Trouble, "episodes">): Burst[] => {
  const bursts: Burst[] = [];
  for (const { all, from, to } of episodes) for (let at = from; at < to; at++) bursts.push(all[at]);
  return bursts;
};

export const worstMsOf = (trouble: Pick<Trouble, "episodes">): number =>
  burstsOf(trouble).reduce((worst, burst) => Math.max(worst, worstMsIn(burst)), 0);

/** An episode that is known from the server's life, and not from a symptom. */
export const loneEpisode = (start: number, end: number): SeenEpisode => ({
  start,
  end,
  count: 1,
  all: [],
  from: 0,
  to: 0,
});

/** From its first sighting to its last. */
export const lengthOf = ({ episodes }: { episodes: Episode[] }): number =>
  episodes[episodes.length - 1].end - episodes[0].start;

/** Makes a test of whether a time span comes within `slack` of any of these. */
export function touches(spans: readonly TimeRange[], slack = 0): (span: TimeRange) => boolean {
  const sorted = spans.toSorted((a, b) => a.start - b.start);
  const reached: number[] = [];
  for (const { end } of sorted) reached.push(Math.max(end, reached.at(-1) ?? end));
  return ({ start, end }) =>
    reached[firstIndex(sorted.length, (at) => sorted[at].start > end + slack) - 1] >= start - slack;
}

/** Makes a test of whether a time span lies wholly inside any of these. */
function within(spans: readonly TimeRange[]): (span: TimeRange) => boolean {
  const isInside = touches(spans);
  return ({ start, end }) => isInside({ start, end: start }) && isInside({ start: end, end });
}

export class Evidence {
  readonly lives: Lives;
  readonly findings: Finding[] = [];
  /** Whether an episode was over before a start-up or a shutdown was. */
  readonly isRoutine: (span: TimeRange) => boolean;
  readonly #end: number;
  readonly #overlapTests = new Map<Finding, (span: TimeRange) => boolean>();
  readonly #clues = new Map<object, Map<Clue, number>>();
  readonly #bursts = new Map<string, Map<string | null, Burst[]>>();

  /** `end` is the time of the log's last event. */
  constructor(parts: Sightings[], end: number) {
    this.lives = livesIn(parts);
    this.isRoutine = within([...this.lives.startups, ...this.lives.shutdowns]);
    this.#end = end;
    for (const part of parts) {
      for (const [symptom, bursts] of part.bursts) {
        const [kind, subject] = splitSymptom(symptom);
        const all = entryOf(
          entryOf(this.#bursts, kind, () => new Map()),
          subject,
          () => [],
        );
        for (const burst of bursts) all.push(burst);
      }
    }
  }

  /** Leaves out the episodes that fail `keep`, and any trouble that then has none. */
  troubles(kind: string, keep?: (episode: SeenEpisode, subject: string | null) => boolean): Trouble[] {
    return [...(this.#bursts.get(kind) ?? [])]
      .map(([subject, bursts]) => ({ kind, subject, episodes: this.#episodesOf(bursts, gapOf(kind)) }))
      .map((trouble) =>
        keep ? { ...trouble, episodes: trouble.episodes.filter((each) => keep(each, trouble.subject)) } : trouble,
      )
      .filter(({ episodes }) => episodes.length);
  }

  /** The troubles of a kind, less the episodes that came with an earlier finding, which is told of them instead. */
  unexplainedBy(
    kind: string,
    isCause: (finding: Finding, subject: string | null) => boolean,
    told: (folded: Pick<Trouble, "episodes">) => string,
  ): Trouble[] {
    const causes = this.findings.map((finding) => ({ finding, episodes: [] as SeenEpisode[] }));
    const cameWith = (finding: Finding): ((span: TimeRange) => boolean) =>
      entryOf(this.#overlapTests, finding, () => touches(finding.episodes, SECOND));
    const troubles = this.troubles(kind, (episode, subject) => {
      const cause = causes.find(({ finding }) => isCause(finding, subject) && cameWith(finding)(episode));
      cause?.episodes.push(episode);
      return !cause;
    });
    for (const cause of causes) if (cause.episodes.length) cause.finding.details.push(told(cause));
    return troubles;
  }

  /** The values that one part of the clues took, commonest first. */
  seen<Key extends keyof Clue>(trouble: Pick<Trouble, "episodes">, key: Key): NonNullable<Clue[Key]>[] {
    const tally = new Map<NonNullable<Clue[Key]>, number>();
    const clues = entryOf(this.#clues, trouble, () => cluesIn(burstsOf(trouble)));
    for (const [clue, count] of clues) {
      const value = clue[key];
      if (value) addTo(tally, value, count);
    }
    return largestFirst(tally).map(([value]) => value);
  }

  finding(trouble: Trouble, verdict: Verdict): Finding {
    const { kind, subject, episodes } = trouble;
    const first: Burst | undefined = episodes[0].all[episodes[0].from];
    return {
      kind,
      subject,
      count: countOf(trouble),
      episodes,
      details: [],
      query: term("symptom", subject === null ? kind : `${kind}/${subject}`),
      ongoing: this.#isOngoing(episodes),
      example: first && placeIn(first.testimony.segment, first.testimony.indexes[first.from]),
      ...verdict,
    };
  }

  /** It has not been quiet for longer than it was before, between its own sightings. */
  #isOngoing(episodes: Episode[]): boolean {
    const last = episodes[episodes.length - 1];
    if (episodes.length === 1 && last.count === 1) return false;
    const withinLast = last.count > 1 ? (3 * (last.end - last.start)) / last.count : 0;
    const between = episodes.length > 2 ? (1.5 * lengthOf({ episodes })) / (episodes.length - 1) : 0;
    return this.#end - last.end <= Math.max(SECOND, withinLast, between);
  }

  #episodesOf(bursts: Burst[], gap: number): SeenEpisode[] {
    const episodes: SeenEpisode[] = [];
    bursts.sort((a, b) => a.start - b.start);
    for (let at = 0; at < bursts.length; at++) {
      const burst = bursts[at];
      const last = episodes.at(-1);
      if (last && burst.start <= last.end + gap) {
        last.end = Math.max(last.end, burst.end);
        last.to = at + 1;
      } else episodes.push({ start: burst.start, end: burst.end, count: 0, all: bursts, from: at, to: at + 1 });
    }
    for (const episode of episodes) episode.count = this.#happenings(episode);
    return episodes;
  }

  /** Each witness tells of the same happenings, so the one that saw most is believed. */
  #happenings({ all, from, to }: SeenEpisode): number {
    if (to - from === 1) return all[from].count;
    const byWitness = new Map<string, number>();
    for (let at = from; at < to; at++) addTo(byWitness, all[at].testimony.witness, all[at].count);
    if (byWitness.size > 1) byWitness.delete(INNER_TRACE);
    return Math.max(...byWitness.values());
  }
}

export const holdsUpRequests = ({ kind, cause }: Finding): boolean =>
  kind.startsWith("etcd-") || kind === "webhook-slow" || (kind === "webhook-failure" && cause === "timeout");
