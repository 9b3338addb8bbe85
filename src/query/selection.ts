// The live result of a query: filled in behind the scenes, and kept current as the store grows.

import { Fold } from "../store/fold.ts";
import {
  type EventPosition,
  type EventRef,
  merge,
  ordinalAt,
  ordinalFrom,
  type Picker,
  placeOf,
  walk,
} from "../store/order.ts";
import { coded, columnsFor } from "../store/read-column.ts";
import type { Segment } from "../store/segment.ts";
import type { SegmentWatcher } from "../store/segment-table.ts";
import type { Store } from "../store/store.ts";
import { addCounts, sum } from "../util/collections.ts";
import { Observable } from "../util/observable.ts";
import type { Correction } from "./checks.ts";
import { countMatches } from "./counting.ts";
import { Filter, nextMatch } from "./filter.ts";
import { correctionsFor, fuzzyWords } from "./fuzzy/corrections.ts";
import { type Field, momentsIn, type Query } from "./grammar.ts";
import { highlighter, type Range } from "./highlights.ts";
import { type JumpTarget, jumpTargetTest } from "./jump-targets.ts";
import type { Matches } from "./matches.ts";
import { type Moment, resolveMoment } from "./moment.ts";
import { Part } from "./part.ts";
import { type Volume, volumeOf } from "./volume.ts";

export type WalkOptions = { from?: EventRef; backward?: boolean; where?: JumpTarget };

export class Selection extends Observable {
  readonly store: Store;
  readonly query: Query;
  count = 0;
  corrections: Correction[] = [];
  error?: Error;
  /** Finds what the query looks for in a text. */
  highlights: (text: string) => Range[];
  readonly #facets: readonly Field[];
  readonly #tallies: Map<string | null, number>[];
  readonly #watchers = new Set<SegmentWatcher>();
  readonly #closing = new AbortController();
  #fold!: Fold<Part>;
  #stopFold = (): void => {};
  #moments = new Map<Moment, number>();
  #isCorrecting: boolean;
  #corrected = 0;
  #volume?: { key: string; volume: Volume };

  constructor(store: Store, query: Query, { facets = [] }: { facets?: readonly Field[] } = {}) {
    super();
    this.store = store;
    this.query = query;
    this.#facets = facets;
    this.#tallies = facets.map(() => new Map());
    this.#isCorrecting = fuzzyWords(query).length > 0;
    this.highlights = highlighter(query, []);
    this.#resolveMoments();
    // In a loaded log, one scan shows both whether a word occurs and what else it may be, so that comes first.
    const isHeld = this.#isCorrecting && store.loaded;
    this.#start({ isHeld });
    void this.#settleMeanings(isHeld);
  }

  get progress(): number {
    return this.#isCorrecting && this.store.loaded ? this.#corrected : this.#fold.progress;
  }

  /** Every event that the store has so far has been filtered. */
  get settled(): boolean {
    return this.#fold.isIdle && !(this.#isCorrecting && !this.error);
  }

  /** A facet's counts obey every term but its own. */
  counts(field: Field): Map<string | null, number> {
    return this.#tallies[this.#facets.indexOf(field)] ?? new Map();
  }

  has(ref: EventRef): boolean {
    const place = placeOf(ref);
    return place?.ordinal === ref.ordinal && this.maskOf(place.segment)?.[place.index] === 1;
  }

  /** A byte for each event, which is 1 if it matches. Nothing if the segment is still to be filtered. */
  maskOf(segment: Segment): Uint8Array | undefined {
    return this.#fold.parts.get(segment.id)?.mask;
  }

  /** For a segment that has been filtered, as every one has once the selection is settled. */
  matchesOf(segment: Segment): Matches {
    return { segment, mask: this.maskOf(segment) as Uint8Array };
  }

  /** The matches in display order, from `from` itself on. */
  walk({ from, backward, where }: WalkOptions = {}): Generator<EventPosition> {
    return walk(this.store.inputs, this.#picker(where), backward ? -1 : 1, from);
  }

  /** The first match at or after a time, or else the last. */
  seek(time: number): EventRef | undefined {
    const chains = this.store.inputs.map((input) => [input.segments, ordinalAt(input, time)] as const);
    return merge(chains, this.#picker(), 1).next().value ?? this.walk({ backward: true }).next().value;
  }

  /** How many matches come before an event. */
  rank(ref: EventRef): number {
    return sum(this.store.inputs, (input) => {
      const ordinal = ordinalFrom(input, ref);
      return sum(input.segments, ({ id, first, count }) => {
        const part = first < ordinal ? this.#fold.parts.get(id) : undefined;
        if (!part) return 0;
        return first + count <= ordinal ? part.count : countMatches(part.mask.subarray(0, ordinal - first));
      });
    });
  }

  histogram(start: number, end: number, bins: number): Volume {
    const key = `${start} ${end} ${bins}`;
    if (this.#volume?.key !== key)
      this.#volume = { key, volume: volumeOf(this.#fold.parts.values(), start, end, bins) };
    return this.#volume.volume;
  }

  /** Tells of every segment that has been filtered, and then of each change. */
  watch(watcher: SegmentWatcher): () => void {
    for (const { segment } of this.#fold.parts.values()) watcher.added(segment);
    this.#watchers.add(watcher);
    return () => this.#watchers.delete(watcher);
  }

  close(): void {
    this.#closing.abort();
    this.#stopFold();
  }

  #picker(where?: JumpTarget): Picker {
    return (segment, from, step) => {
      const part = this.#fold.parts.get(segment.id);
      if (!part?.count) return -1;
      let index = nextMatch(part.mask, from, step);
      if (!where) return index;
      const isTarget = jumpTargetTest(part.segment, where);
      for (; isTarget && index >= 0 && index < part.mask.length; index += step) {
        if (part.mask[index] === 1 && isTarget(index)) return index;
      }
      return -1;
    };
  }

  /** Whether any time in the query now means something else. */
  #resolveMoments(): boolean {
    const before = this.#moments;
    const moments = momentsIn(this.query);
    this.#moments = new Map(moments.map((moment) => [moment, resolveMoment(moment, this.store)]));
    return moments.some((moment) => !Object.is(before.get(moment), this.#moments.get(moment)));
  }

  /** Times and fuzzy words depend on the whole log. Once it has loaded they are settled, and then stay put. */
  async #settleMeanings(isHeld: boolean): Promise<void> {
    const { signal } = this.#closing;
    try {
      await this.store.until(() => this.store.loaded || signal.aborted);
      if (signal.aborted) return;
      const hasMoved = this.#resolveMoments();
      const progressed = (share: number): void => {
        this.#corrected = share;
        this.changed();
      };
      this.corrections = await correctionsFor(this.query, { store: this.store, signal, progressed });
      this.highlights = highlighter(this.query, this.corrections);
      this.#isCorrecting = false;
      if ((isHeld || hasMoved || this.corrections.length) && !signal.aborted && !this.error) this.#start();
    } catch (error) {
      this.error = error as Error;
    }
    if (!signal.aborted) this.changed();
  }

  #start({ isHeld = false } = {}): void {
    this.#stopFold();
    for (const { segment } of this.#fold?.parts.values() ?? []) this.#fold.dropped(segment);
    const resolve = (moment: Moment): number => this.#moments.get(moment) ?? Number.NaN;
    const filter = new Filter(this.query, { corrections: this.corrections, resolve }, this.#facets);
    // Whoever has the severity facet has a timeline and landmarks too.
    const forLandmarks = this.#facets.includes("severity") ? (["kind", "duration"] as const) : [];
    const columns = new Set([...filter.needs.columns, ...columnsFor(this.#facets), ...forLandmarks]);
    const fold = new Fold<Part>(this.store, {
      needs: { columns: [...columns], probes: filter.needs.probes },
      partOf: (segment) => new Part(segment, filter),
      exchanged: (segment, added, removed) => this.#exchange(segment, added, removed),
      progressed: () => this.changed(),
      failed: (error) => {
        this.error = error;
        this.#stopFold();
        this.changed();
      },
    });
    const unwatch = isHeld ? undefined : this.store.watch(fold);
    this.#stopFold = () => {
      unwatch?.();
      fold.close();
    };
    this.#fold = fold;
    fold.work();
  }

  #exchange(segment: Segment, added: Part | undefined, removed: Part | undefined): void {
    if (removed) this.#tally(removed, -1);
    if (added) this.#tally(added, 1);
    this.#volume = undefined;
    for (const watcher of this.#watchers) watcher[added ? "added" : "dropped"](segment);
  }

  #tally({ segment, count, byFacet }: Part, sign: number): void {
    this.count += sign * count;
    this.#facets.forEach((field, facet) => {
      addCounts(this.#tallies[facet], coded(segment, field).values, byFacet[facet], sign);
    });
  }
}
