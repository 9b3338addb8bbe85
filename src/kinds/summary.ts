// Sums up one segment's symptoms as episodes. It runs in the index job, so all that it gives is plain data.
import { TRACED_MS } from "../kube/steps.ts";
import { entryOf } from "../util/collections.ts";
import { fromLatin1 } from "../util/latin1.ts";
import { AuditSummariser, type AuditSummary } from "./audit-summary.ts";
import type { RecordSort } from "./episode.ts";
import { type Detail, MOST_VALUES } from "./episode.ts";
import type { ExaminedEvent } from "./examined-event.ts";
import { annotationOf, isHealthCheck } from "./requests.ts";
import type { DetailName, Symptom, SymptomKey } from "./symptom.ts";
import { gapMsOf, isFact } from "./table.ts";

/** Its events go by their indexes, as their times are settled later. */
export type SegmentEpisode = {
  symptom: SymptomKey;
  /** The event that is logged first, the one that began first and how much earlier, and the one that ended last. */
  first: number;
  earliest: number;
  leadMs: number;
  latest: number;
  count: number;
  worstMs: number;
  totalMs: number;
  tallies: number[];
};

export type OriginSummary = { first: number; last: number; records: Set<RecordSort> };

export type SegmentSummary = {
  episodes: SegmentEpisode[];
  details: Detail[];
  /** By origin id. An origin may have no events. */
  origins: (OriginSummary | undefined)[];
  audit: AuditSummary;
};

type OpenEpisode = Omit<SegmentEpisode, "tallies"> & {
  start: number;
  end: number;
  firstTime: number;
  tallies: Tallies;
};
type Tallies = Map<DetailName, Map<string, number>>;
type Series = { symptom: SymptomKey; gapMs: number; isFact: boolean; last?: OpenEpisode };

/** A copy, decoded: a slice of a page would keep the whole page alive. */
const decoded = (text: string | undefined): string | undefined => text && fromLatin1(text);

function seriesOf({ kind, subject, cause, variant, witness, isEcho, isFatal, name }: Symptom): Series {
  const symptom = {
    kind,
    subject: decoded(subject),
    cause,
    variant: decoded(variant),
    witness,
    isEcho,
    isFatal,
    name: fromLatin1(name),
  };
  return { symptom, gapMs: gapMsOf(kind), isFact: isFact(kind) };
}

const openEpisode = (symptom: SymptomKey, index: number, time: number, leadMs: number): OpenEpisode => ({
  symptom,
  first: index,
  earliest: index,
  latest: index,
  leadMs,
  start: time - leadMs,
  end: time,
  firstTime: time,
  count: 0,
  worstMs: 0,
  totalMs: 0,
  tallies: new Map(),
});

function addDetails(tallies: Tallies, { details = {} }: Symptom): void {
  for (const key in details) {
    const given = details[key as DetailName];
    if (!given) continue;
    const tally = entryOf(tallies, key as DetailName, () => new Map());
    for (const value of typeof given === "string" ? [given] : given) tally.set(value, (tally.get(value) ?? 0) + 1);
  }
}

function sortOf(event: ExaminedEvent): RecordSort {
  if (!event.audit) return event.trace ? "trace" : event.request ? "request line" : "message";
  const code = event.request?.code ?? 0;
  if (code === 500 && /\d$/.test(event.record.body) && !isHealthCheck(event)) return "failed audit without message";
  if ((event.durationMs ?? 0) < 2 * TRACED_MS || event.isStream) return "audit";
  return annotationOf(event, "apiserver.latency.k8s.io/total")
    ? "slow audit with latencies"
    : "slow audit without latencies";
}

/** NaN if the event states no time. Times need only agree with one another. */
type TimeReader = (event: ExaminedEvent, index: number) => number;

export class Summariser {
  readonly #timeOf: TimeReader;
  readonly #originIds: Uint32Array | undefined;
  readonly #mask: Uint8Array | undefined;
  readonly #origins: (OriginSummary & { series: Map<string, Series>; lastSort?: RecordSort })[] = [];
  readonly #episodes: OpenEpisode[] = [];
  readonly #audit = new AuditSummariser();
  /** The time of the last event that was asked about, and its index. */
  #time = 0;
  #timedIndex = -1;

  /** With a `mask`, only its matches can be trouble. */
  constructor(timeOf: TimeReader, originIds: Uint32Array | undefined, mask: Uint8Array | undefined) {
    this.#timeOf = timeOf;
    this.#originIds = originIds;
    this.#mask = mask;
  }

  add(events: readonly ExaminedEvent[], first: number): void {
    for (let at = 0; at < events.length; at++) {
      const event = events[at];
      const index = first + at;
      const id = this.#originIds?.[index] ?? 0;
      this.#origins[id] ??= { first: index, last: index, records: new Set(), series: new Map() };
      const origin = this.#origins[id];
      const sort = sortOf(event);
      origin.last = index;
      if (sort !== origin.lastSort) origin.records.add(sort);
      origin.lastSort = sort;
      if (event.audit) this.#audit.add(event, index);
      const { symptom } = event;
      if (!symptom) continue;
      this.#advanceTime(events, first, index);
      this.#note(
        entryOf(origin.series, symptom.id, () => seriesOf(symptom)),
        symptom,
        index,
      );
    }
    this.#advanceTime(events, first, first + events.length - 1);
  }

  finish(): SegmentSummary {
    const details: Detail[] = [];
    const ids = new Map<string, number>();
    const episodes = this.#episodes.map(
      ({ symptom, first, earliest, leadMs, latest, count, worstMs, totalMs, tallies }) => {
        const pairs: number[] = [];
        for (const [name, tally] of tallies) {
          const most = MOST_VALUES[name] ?? tally.size;
          for (const value of tally.size > most ? [...tally.keys()].sort().slice(0, most) : tally.keys()) {
            const id = entryOf(ids, `${name} ${value}`, () => details.push({ name, value: fromLatin1(value) }) - 1);
            pairs.push(id, tally.get(value) ?? 0);
          }
        }
        return { symptom, first, earliest, leadMs, latest, count, worstMs, totalMs, tallies: pairs };
      },
    );
    const origins = this.#origins.map(({ first, last, records }) => ({ first, last, records }));
    return { episodes, details, origins, audit: this.#audit.finish() };
  }

  /** An event with no time of its own has that of the one before. */
  #advanceTime(events: readonly ExaminedEvent[], first: number, index: number): void {
    let time = Number.NaN;
    for (let at = index; at > this.#timedIndex && Number.isNaN(time); at--) time = this.#timeOf(events[at - first], at);
    this.#time = time || this.#time;
    this.#timedIndex = index;
  }

  #note(series: Series, symptom: Symptom, index: number): void {
    if (this.#mask?.[index] === 0 && !series.isFact) return;
    const { durationMs = 0, leadMs = durationMs } = symptom;
    const [start, end] = [this.#time - leadMs, this.#time];
    let episode = series.last;
    if (!episode || start > episode.end + series.gapMs || end < episode.start - series.gapMs) {
      episode = openEpisode(series.symptom, index, end, leadMs);
      series.last = episode;
      this.#episodes.push(episode);
    }
    if (start < episode.start) {
      episode.start = start;
      episode.earliest = index;
      episode.leadMs = leadMs;
    }
    if (end < episode.firstTime) {
      episode.firstTime = end;
      episode.first = index;
    }
    if (end > episode.end) {
      episode.end = end;
      episode.latest = index;
    }
    episode.count++;
    episode.worstMs = Math.max(episode.worstMs, durationMs);
    episode.totalMs += durationMs;
    addDetails(episode.tallies, symptom);
  }
}
