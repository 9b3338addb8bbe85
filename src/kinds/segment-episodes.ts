// One segment's episodes, packed: a gigabyte can have half a million, and they cross from one thread to another.
import { entryOf, groupBy } from "../util/collections.ts";
import { allFromLatin1 } from "../util/latin1.ts";
import { dictionary } from "../util/recent.ts";
import { type Detail, FEWEST_VALUES, type Tallies, ValueTally } from "./details.ts";
import type { DetailName, Symptom, SymptomKey } from "./symptom.ts";
import { gapMsOf, isFact } from "./table.ts";

/** Its events go by their indexes, as their times are settled later. */
export type SegmentEpisode = {
  /** The event that is logged first, the one that began first and how much earlier, and the one that ended last. */
  first: number;
  earliest: number;
  leadMs: number;
  latest: number;
  count: number;
  worstMs: number;
  totalMs: number;
  talliesAt: number;
};

/** The episodes of one symptom in one origin. They lie from `from` to `to` in `numbers`. */
export type Series = { symptom: SymptomKey; from: number; to: number };

export type SegmentEpisodes = { series: Series[]; numbers: Float64Array; tallies: Tallies };

export const NUMBERS_PER_EPISODE = 8;

export const episodeAt = (numbers: Float64Array, at: number): SegmentEpisode => ({
  first: numbers[at] | 0,
  earliest: numbers[at + 1] | 0,
  leadMs: numbers[at + 2],
  latest: numbers[at + 3] | 0,
  count: numbers[at + 4] | 0,
  worstMs: numbers[at + 5],
  totalMs: numbers[at + 6],
  talliesAt: numbers[at + 7] | 0,
});

/** `id` is its index in `details`, once an episode keeps it. `count` is for the episode that is being packed. */
type SeenDetail = Detail & { id: number; count: number };

type OpenEpisode = Omit<SegmentEpisode, "talliesAt"> & {
  start: number;
  end: number;
  firstTime: number;
  /** Once for each event that has it. */
  details: SeenDetail[];
};

type OpenSeries = { example: Symptom; origin: number; gapMs: number; isFact: boolean; episodes: OpenEpisode[] };

/** Of two that have one subject and one variant. */
const haveOneKey = (a: Symptom, b: Symptom): boolean =>
  a.kind === b.kind &&
  a.witness === b.witness &&
  a.cause === b.cause &&
  a.isEcho === b.isEcho &&
  a.isFatal === b.isFatal;

const openEpisode = (index: number, time: number, leadMs: number): OpenEpisode => ({
  first: index,
  earliest: index,
  leadMs,
  latest: index,
  count: 0,
  worstMs: 0,
  totalMs: 0,
  start: time - leadMs,
  end: time,
  firstTime: time,
  details: [],
});

function extend(episode: OpenEpisode, index: number, time: number, leadMs: number, durationMs: number): void {
  if (time - leadMs < episode.start) {
    episode.start = time - leadMs;
    episode.earliest = index;
    episode.leadMs = leadMs;
  }
  if (time < episode.firstTime) {
    episode.firstTime = time;
    episode.first = index;
  }
  if (time > episode.end) {
    episode.end = time;
    episode.latest = index;
  }
  episode.count++;
  episode.worstMs = Math.max(episode.worstMs, durationMs);
  episode.totalMs += durationMs;
}

/** Decoded copies: a slice of a page would keep the whole page alive. */
function keysOf(symptoms: readonly Symptom[]): SymptomKey[] {
  const names = allFromLatin1(symptoms.map(({ name }) => name));
  const variants = allFromLatin1(symptoms.map(({ variant = "" }) => variant));
  return symptoms.map(({ kind, subject, cause, variant, witness, isEcho, isFatal }, at) => ({
    kind,
    subject: subject && names[at].slice(kind.length + 1),
    cause,
    variant: variant && variants[at],
    witness,
    isEcho,
    isFatal,
    name: names[at],
  }));
}

const withinLimits = (details: SeenDetail[]): SeenDetail[] =>
  [...groupBy(details, ({ name }) => name)].flatMap(([name, alike]) => {
    if (alike.length <= FEWEST_VALUES) return alike;
    const tally = new ValueTally(name);
    for (const { value } of alike) tally.add(value, 1);
    return alike.filter(({ value }) => tally.counts.has(value));
  });

export class EpisodesBuilder {
  readonly #series: OpenSeries[] = [];
  /** By subject, and then variant. */
  readonly #seriesAbout = dictionary(() => new Map<string | undefined, OpenSeries[]>());
  readonly #details = new Map<DetailName, (value: string) => SeenDetail>();

  /** Facts are noted even where the query does not match. */
  add(symptom: Symptom, origin: number, index: number, time: number, isSelected: boolean): void {
    const series = this.#seriesOf(symptom, origin);
    if (!isSelected && !series.isFact) return;
    const { durationMs = 0, leadMs = durationMs } = symptom;
    let episode: OpenEpisode | undefined = series.episodes[series.episodes.length - 1];
    if (!episode || time - leadMs > episode.end + series.gapMs || time < episode.start - series.gapMs) {
      episode = openEpisode(index, time, leadMs);
      series.episodes.push(episode);
    }
    extend(episode, index, time, leadMs, durationMs);
    this.#addDetails(episode, symptom);
  }

  finish(): SegmentEpisodes {
    const open = this.#series.filter(({ episodes }) => episodes.length);
    const symptoms = keysOf(open.map(({ example }) => example));
    const [numbers, pairs, kept]: [number[], number[], SeenDetail[]] = [[], [], []];
    const series = open.map(({ episodes }, at) => {
      const from = numbers.length;
      for (const { first, earliest, leadMs, latest, count, worstMs, totalMs, details } of episodes) {
        const distinct = details.filter((detail) => detail.count++ === 0);
        const tallied = distinct.length > FEWEST_VALUES ? withinLimits(distinct) : distinct;
        numbers.push(first, earliest, leadMs, latest, count, worstMs, totalMs, pairs.push(tallied.length) - 1);
        for (const detail of tallied) {
          if (detail.id < 0) detail.id = kept.push(detail) - 1;
          pairs.push(detail.id, detail.count);
        }
        for (const detail of distinct) detail.count = 0;
      }
      return { symptom: symptoms[at], from, to: numbers.length };
    });
    const values = allFromLatin1(kept.map(({ value }) => value));
    const details = kept.map(({ name }, id) => ({ name, value: values[id] }));
    return { series, numbers: new Float64Array(numbers), tallies: { pairs: new Uint32Array(pairs), details } };
  }

  #seriesOf(symptom: Symptom, origin: number): OpenSeries {
    const { kind, subject = "", variant } = symptom;
    const alike = entryOf(this.#seriesAbout(subject), variant, (): OpenSeries[] => []);
    for (const series of alike) if (series.origin === origin && haveOneKey(series.example, symptom)) return series;
    const series = { example: symptom, origin, gapMs: gapMsOf(kind), isFact: isFact(kind), episodes: [] };
    alike.push(series);
    this.#series.push(series);
    return series;
  }

  #addDetails(episode: OpenEpisode, { details }: Symptom): void {
    for (const key in details) {
      const name = key as DetailName;
      const given = details[name];
      if (typeof given === "string") this.#addDetail(episode, name, given);
      else if (given) for (const value of given) this.#addDetail(episode, name, value);
    }
  }

  #addDetail(episode: OpenEpisode, name: DetailName, value: string): void {
    if (!value) return;
    const detailWith = entryOf(this.#details, name, () =>
      dictionary((text) => ({ name, value: text, id: -1, count: 0 })),
    );
    episode.details.push(detailWith(value));
  }
}
