// The episodes behind one finding, and what they come to.
import { clusterOf } from "../kube/programs.ts";
import { addTo, entryOf, largestFirst, sum } from "../util/collections.ts";
import { HOUR, MINUTE, SECOND } from "../util/time.ts";
import type { ControlPlane } from "./control-plane.ts";
import type { Lifecycle } from "./episode.ts";
import { type Episode, firstLogged, partsOf, tallyOf, touches } from "./episode.ts";
import { isAudited } from "./requests.ts";
import type { DetailName, SymptomKey } from "./symptom.ts";
import { listed } from "./wording.ts";

/** Retries and periodic tasks come more often than this. */
const LONGEST_PAUSE_MS = 10 * MINUTE;
/** Fewer than this have no pace to go by. */
const LEAST_FOR_PACE = 3;

export class Evidence {
  /** In order of time. There is at least one. */
  readonly episodes: readonly Episode[];
  /** The evidence for what caused this, once that is known. */
  causedBy: Evidence | undefined;
  readonly #plane: ControlPlane;
  #tallies: Map<DetailName, [string, number][]> | undefined;
  #parts: Episode[] | undefined;
  #symptoms: SymptomKey[] | undefined;
  #example: Episode | undefined;
  #causes: string[] | undefined;
  #instances: Lifecycle[] | undefined;

  constructor(episodes: readonly Episode[], plane: ControlPlane) {
    this.episodes = episodes;
    this.#plane = plane;
  }

  get parts(): Episode[] {
    this.#parts ??= partsOf(this.episodes);
    return this.#parts;
  }

  /** Those of its parts, in order of time. Few are there twice. */
  get symptoms(): SymptomKey[] {
    this.#symptoms ??= [...new Set(this.parts.map(({ symptom }) => symptom))];
    return this.#symptoms;
  }

  get kind(): string {
    return this.episodes[0].symptom.kind;
  }

  get cluster(): string | undefined {
    return clusterOf(this.episodes[0].instance);
  }

  get subject(): string | undefined {
    return this.symptoms.find(({ subject }) => subject)?.subject;
  }

  get variant(): string | undefined {
    return this.symptoms.find(({ variant }) => variant)?.variant;
  }

  /** Commonest first. */
  get causes(): string[] {
    if (this.#causes) return this.#causes;
    const tally = new Map<string, number>();
    for (const { symptom, count } of this.parts) if (symptom.cause) addTo(tally, symptom.cause, count);
    this.#causes = largestFirst(tally).map(([cause]) => cause);
    return this.#causes;
  }

  get cause(): string | undefined {
    return this.causes[0];
  }

  get count(): number {
    return sum(this.episodes, ({ count }) => count);
  }

  /** The most that happened within any hour. A few a day add up in a long log, and are still no incident. */
  get peakCount(): number {
    let [peak, inHour, oldest] = [0, 0, 0];
    for (const { start, count } of this.episodes) {
      inHour += count;
      while (this.episodes[oldest].end < start - HOUR) inHour -= this.episodes[oldest++].count;
      peak = Math.max(peak, inHour);
    }
    return peak;
  }

  /** Only lines that repeat or hint at it were logged. */
  get isOnlyEchoes(): boolean {
    return this.parts.every(({ symptom }) => symptom.isEcho);
  }

  get start(): number {
    return this.episodes[0].start;
  }

  get end(): number {
    return this.episodes[this.episodes.length - 1].end;
  }

  /** The lengths of its episodes, added up. */
  get lastedMs(): number {
    return sum(this.episodes, ({ start, end }) => end - start);
  }

  get longestMs(): number {
    return this.episodes.reduce((longest, { start, end }) => Math.max(longest, end - start), 0);
  }

  get worstMs(): number {
    return this.episodes.reduce((worst, { worstMs }) => Math.max(worst, worstMs), 0);
  }

  /** The log ends before it has been quiet for longer than its own pauses. */
  get isOngoing(): boolean {
    const { episodes } = this;
    const last = episodes[episodes.length - 1];
    if (episodes.length === 1 && last.count === 1) return false;
    const withinLast = last.count >= LEAST_FOR_PACE ? (3 * (last.end - last.start)) / last.count : 0;
    const pauseBefore = (back: number): number =>
      episodes[episodes.length - back].start - episodes[episodes.length - back - 1].end;
    const between = episodes.length >= LEAST_FOR_PACE ? 1.5 * Math.min(pauseBefore(1), pauseBefore(2)) : 0;
    return this.#plane.end - last.end <= Math.min(LONGEST_PAUSE_MS, Math.max(SECOND, withinLast, between));
  }

  /** Those that logged it. */
  get instances(): Lifecycle[] {
    if (this.#instances) return this.#instances;
    const own = new Set(this.parts.map(({ instance }) => instance));
    this.#instances = own.size === 1 ? [...own] : this.#plane.instances.filter((instance) => own.has(instance));
    return this.#instances;
  }

  /** The same by name, or `unknown` if the log tells nothing of its writer. */
  who(unknown = "The process"): string {
    const [{ program }, ...others] = this.instances;
    const hosts = this.instances.flatMap((each) => (each.program === program && each.host ? each.host : []));
    const isOneProgram = program && others.length && hosts.length === this.instances.length;
    return isOneProgram
      ? `${program} on ${listed(hosts)}`
      : listed(this.instances.map(({ label }) => label || unknown));
  }

  /** The part that shows it best: the first that is no echo. */
  get example(): Episode {
    this.#example ??= firstLogged(this.isOnlyEchoes ? this.parts : this.parts.filter(({ symptom }) => !symptom.isEcho));
    return this.#example;
  }

  /** The parts from the audit log if there are any, since they name users where other records name agents. */
  get byBestWitness(): Evidence {
    const audited = this.parts.filter(({ symptom }) => isAudited(symptom.witness));
    return audited.length ? new Evidence(audited, this.#plane) : this;
  }

  get message(): string {
    return this.#plane.messageOf(this.example);
  }

  tally(name: DetailName): [value: string, count: number][] {
    this.#tallies ??= new Map();
    return entryOf(this.#tallies, name, () => tallyOf(this.parts, name));
  }

  /** Commonest first. */
  values(name: DetailName): string[] {
    return this.tally(name).map(([value]) => value);
  }

  /** Whether any of its signatures left this mark. */
  has(mark: string): boolean {
    return this.values("mark").includes(mark);
  }

  /** Another kind's episodes that overlap these. */
  alongside(kind: string, slackMs = 0): Episode[] {
    const overlaps = touches(this.episodes, slackMs);
    return this.#plane
      .episodesOf(kind)
      .filter((episode) => overlaps(episode) && clusterOf(episode.instance) === this.cluster);
  }
}
