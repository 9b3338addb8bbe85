// One segment's episodes, packed: a gigabyte can have half a million, and they cross from one thread to another.
import { entryOf, groupBy } from "../util/collections.ts";
import { allFromLatin1 } from "../util/latin1.ts";
import { dictionary } from "../util/recent.ts";
import { FEWEST_VALUES, type Tallies, ValueTally } from "./details.ts";
import { type DetailName, haveOneKey, type Symptom, writeKey } from "./symptom.ts";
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

/**
 * A series is the episodes of one symptom in one origin. Series `i` has the symptom `keys[i]`, and its episodes end at
 * `ends[i]` in `numbers`.
 */
export type SegmentEpisodes = { keys: string[]; ends: Uint32Array; numbers: Float64Array; tallies: Tallies };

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

/** `id` is its index in the tallies, once an episode keeps it. `count` is for the episode that is being packed. */
type SeenDetail = { name: DetailName; value: string; id: number; count: number };

type OpenEpisode = Omit<SegmentEpisode, "talliesAt"> & {
  start: number;
  end: number;
  firstTime: number;
  /** Once for each event that has it. */
  details: SeenDetail[];
};

type OpenSeries = { example: Symptom; origin: number; gapMs: number; isFact: boolean; episodes: OpenEpisode[] };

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
    const [numbers, pairs, kept]: [number[], number[], SeenDetail[]] = [[], [], []];
    const ends = Uint32Array.from(open, ({ episodes }) => {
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
      return numbers.length;
    });
    const nameList = [...this.#details.keys()];
    const names = new Uint8Array(kept.map(({ name }) => nameList.indexOf(name)));
    // These are decoded copies: a slice of a page would keep the whole page alive.
    const keys = allFromLatin1(open.map(({ example }) => writeKey(example)));
    const values = allFromLatin1(kept.map(({ value }) => value));
    const tallies = { pairs: new Uint32Array(pairs), names, nameList, values };
    return { keys, ends, numbers: new Float64Array(numbers), tallies };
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
