// Sums up one segment for the diagnosis. It runs in the index job, so all that it gives is plain data.
import { TRACED_MS } from "../kube/steps.ts";
import type { ParsedEvent } from "../parse/parsed-event.ts";
import { AuditSummariser, type AuditSummary } from "./audit-summary.ts";
import type { RecordSort } from "./episode.ts";
import { type MessageCache, symptomOf } from "./examine.ts";
import { annotationOf, isHealthCheck } from "./requests.ts";
import { EpisodesBuilder, type SegmentEpisodes } from "./segment-episodes.ts";
import { SlowestRequests } from "./slowest.ts";

export type OriginSummary = { first: number; last: number; records: Set<RecordSort> };

export type SegmentSummary = SegmentEpisodes & {
  /** By origin id. An origin may have no events. */
  origins: (OriginSummary | undefined)[];
  audit: AuditSummary;
  slowest: Omit<SlowestRequests, "add">;
};

function sortOf(event: ParsedEvent): RecordSort {
  if (!event.audit) return event.trace ? "trace" : event.request ? "request line" : "message";
  const code = event.request?.code ?? 0;
  if (code === 500 && /\d$/.test(event.record.body) && !isHealthCheck(event)) return "failed audit without message";
  if ((event.durationMs ?? 0) < 2 * TRACED_MS || event.isStream) return "audit";
  return annotationOf(event, "apiserver.latency.k8s.io/total")
    ? "slow audit with latencies"
    : "slow audit without latencies";
}

/** NaN if the event states no time. Times need only agree with one another. */
type TimeReader = (event: ParsedEvent, index: number) => number;

export class Summariser {
  readonly #timeOf: TimeReader;
  readonly #originIds: Uint32Array | undefined;
  readonly #mask: Uint8Array | undefined;
  readonly #origins: (OriginSummary & { lastSort: RecordSort })[] = [];
  readonly #episodes = new EpisodesBuilder();
  readonly #audit = new AuditSummariser();
  readonly #slowest = new SlowestRequests();
  /** The time of the last event that was asked about, and its index. */
  #time = 0;
  #timedIndex = -1;

  /** With a `mask`, only its matches can be trouble. */
  constructor(timeOf: TimeReader, originIds: Uint32Array | undefined, mask: Uint8Array | undefined) {
    this.#timeOf = timeOf;
    this.#originIds = originIds;
    this.#mask = mask;
  }

  add(events: readonly ParsedEvent[], first: number, cache: MessageCache): void {
    for (let at = 0; at < events.length; at++) {
      const event = events[at];
      const index = first + at;
      const id = this.#originIds?.[index] ?? 0;
      const sort = sortOf(event);
      this.#origins[id] ??= { first: index, last: index, records: new Set([sort]), lastSort: sort };
      const origin = this.#origins[id];
      origin.last = index;
      // Most events are plain messages, and a Set is slow to say that it has one.
      if (sort !== origin.lastSort) origin.records.add(sort);
      origin.lastSort = sort;
      if (event.audit) this.#audit.add(event, index);
      const isSelected = this.#mask === undefined || this.#mask[index] !== 0;
      if (event.request && isSelected) this.#slowest.add(event, index);
      const symptom = symptomOf(event, cache);
      if (!symptom) continue;
      this.#advanceTime(events, first, index);
      this.#episodes.add(symptom, id, index, this.#time, isSelected);
    }
    this.#advanceTime(events, first, first + events.length - 1);
  }

  finish(): SegmentSummary {
    const origins = this.#origins.map(({ first, last, records }) => ({ first, last, records }));
    return { ...this.#episodes.finish(), origins, audit: this.#audit.finish(), slowest: this.#slowest };
  }

  /** An event with no time of its own has that of the one before. */
  #advanceTime(events: readonly ParsedEvent[], first: number, index: number): void {
    let time = Number.NaN;
    for (let at = index; at > this.#timedIndex && Number.isNaN(time); at--) time = this.#timeOf(events[at - first], at);
    this.#time = time || this.#time;
    this.#timedIndex = index;
  }
}
