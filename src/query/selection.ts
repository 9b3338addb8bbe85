// The live result of a query: filled in behind the scenes, and kept current as the store grows.

import type { Field } from "../store/fields.ts";
import { Fold } from "../store/fold.ts";
import {
  type EventPosition,
  type EventRef,
  type Picker,
  positionOf,
  rankOf,
  walk,
  walkFromTime,
} from "../store/order.ts";
import { columnsFor } from "../store/read-column.ts";
import type { Segment } from "../store/segment.ts";
import type { SegmentWatcher } from "../store/segment-table.ts";
import type { Store } from "../store/store.ts";
import { addCounts } from "../util/collections.ts";
import { Observable } from "../util/observable.ts";
import { FacetCounter } from "./facet-counter.ts";
import { Filter } from "./filter.ts";
import { FilteredSegment } from "./filtered-segment.ts";
import type { Correction } from "./fuzzy/corrections.ts";
import { type Highlight, highlighter } from "./highlights.ts";
import { type JumpTarget, jumpTargetTest } from "./jump-targets.ts";
import { dependsOnInstances, InstancesSeen, LiveMeanings } from "./live-meanings.ts";
import { countMatches, nextMatch } from "./mask.ts";
import type { Matches } from "./matches.ts";
import { type NearMiss, NearMisses } from "./near-misses.ts";
import { fieldsIn, type Query } from "./tree.ts";
import { type Volume, volumeOf } from "./volume.ts";

export type WalkOptions = { from?: EventRef; backward?: boolean; where?: JumpTarget };

export class Selection extends Observable {
  readonly store: Store;
  readonly query: Query;
  count = 0;
  error?: Error;
  /** Finds what the query looks for in a text. */
  highlights: (text: string) => Highlight[];
  readonly #facets: readonly Field[];
  readonly #tallies: Map<string | null, number>[];
  readonly #meanings: LiveMeanings;
  readonly #watchers = new Set<SegmentWatcher>();
  readonly #closing = new AbortController();
  #fold!: Fold<FilteredSegment>;
  #stopFold = (): void => {};
  #volume?: { key: string; volume: Volume };

  /** `facets` are the fields whose values are counted, for panes. */
  constructor(store: Store, query: Query, { facets = [] }: { facets?: readonly Field[] } = {}) {
    super();
    this.store = store;
    this.query = query;
    this.#facets = facets;
    this.#tallies = facets.map(() => new Map());
    this.#meanings = new LiveMeanings(query, store);
    this.highlights = highlighter(query, []);
    // In a loaded log, one scan shows both whether a word occurs and what else it may be, so that comes first.
    const isHeld = this.#meanings.isCorrecting && store.loaded;
    this.#start({ isHeld });
    const settled = (isNew: boolean): void => {
      this.highlights = highlighter(query, this.corrections);
      if ((isHeld || isNew) && !this.error) this.#start();
      this.changed();
    };
    void this.#meanings.keep(
      {
        settled,
        progressed: () => this.changed(),
        failed: (error) => this.#fail(error),
        hasMatches: () => this.count > 0,
      },
      this.#closing.signal,
    );
  }

  get corrections(): readonly Correction[] {
    return this.#meanings.current.corrections;
  }

  get progress(): number {
    return this.#meanings.isCorrecting && this.store.loaded ? this.#meanings.progress : this.#fold.progress;
  }

  /** Every event that the store has so far has been filtered. */
  get settled(): boolean {
    return this.#fold.isIdle && !(this.#meanings.isCorrecting && !this.error);
  }

  /** What was probably meant, once it is known that nothing matches. */
  findNearMisses(): NearMiss[] {
    if (this.count || !this.settled) return [];
    const misses = new NearMisses(this.query);
    for (const { segment } of this.#fold.parts.values()) misses.add(segment);
    return misses.list();
  }

  /** A facet's counts obey every term but its own. */
  counts(field: Field): Map<string | null, number> {
    return this.#tallies[this.#facets.indexOf(field)] ?? new Map();
  }

  has(ref: EventRef): boolean {
    const place = positionOf(ref);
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

  /** The mask of only those clauses that leave events out. Nothing if there are none. */
  exclusionsOf(segment: Segment): Uint8Array | undefined {
    return this.#fold.parts.get(segment.id)?.exclusions;
  }

  /** The matches in display order, from `from` itself on. */
  walk({ from, backward, where }: WalkOptions = {}): Generator<EventPosition> {
    return walk(this.store.inputs, this.#picker(where), backward ? -1 : 1, from);
  }

  /** The first match at or after a time, or else the last. */
  seek(time: number): EventRef | undefined {
    const [first] = walkFromTime(this.store.inputs, this.#picker(), time);
    return first ?? this.walk({ backward: true }).next().value;
  }

  /** How many matches come before an event. */
  rank(ref: EventRef): number {
    return rankOf(this.store.inputs, ref, (segment, from, to) => {
      const part = this.#fold.parts.get(segment.id);
      if (!part) return 0;
      return to - from === segment.count ? part.count : countMatches(part.mask.subarray(from, to));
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

  #fail(error: Error): void {
    this.error = error;
    this.#stopFold();
    this.changed();
  }

  #start({ isHeld = false } = {}): void {
    this.#stopFold();
    for (const { segment } of this.#fold?.parts.values() ?? []) this.#fold.dropped(segment);
    const facets = this.#facets;
    const filter = new Filter(this.query, this.#meanings.current);
    // Whoever has the severity facet has a timeline and jump targets too.
    const forJumps = facets.includes("severity") ? (["traits", "duration"] as const) : [];
    const columns = new Set([...filter.needs.columns, ...columnsFor(facets), ...forJumps]);
    const instances = dependsOnInstances([...facets, ...fieldsIn(this.query)]) ? new InstancesSeen() : undefined;
    const counter = new FacetCounter(filter, facets);
    const fold = new Fold<FilteredSegment>(this.store, {
      needs: { columns: [...columns], probes: filter.needs.probes },
      partOf: (segment) => {
        instances?.add(segment);
        return new FilteredSegment(segment, filter, counter.count(segment));
      },
      exchanged: (segment, added, removed) => this.#exchange(segment, added, removed),
      progressed: () => this.changed(),
      failed: (error) => this.#fail(error),
    });
    const stops = isHeld
      ? []
      : [this.store.watch(fold), this.store.subscribe(() => instances?.haveChanged && this.#start())];
    this.#stopFold = () => {
      for (const stop of stops) stop();
      fold.close();
    };
    this.#fold = fold;
    fold.work();
  }

  #exchange(segment: Segment, added: FilteredSegment | undefined, removed: FilteredSegment | undefined): void {
    if (removed) this.#tally(removed, -1);
    if (added) this.#tally(added, 1);
    this.#volume = undefined;
    for (const watcher of this.#watchers) watcher[added ? "added" : "dropped"](segment);
  }

  #tally({ count, byFacet }: FilteredSegment, sign: number): void {
    this.count += sign * count;
    for (const [facet, { values, counts }] of byFacet.entries())
      addCounts(this.#tallies[facet], values[0], counts, sign);
  }
}
