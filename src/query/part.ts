// One segment's share of a selection.

import { coded } from "../store/read-column.ts";
import type { Segment } from "../store/segment.ts";
import { entryOf } from "../util/collections.ts";
import { type Census, censusOf } from "./census.ts";
import { countValues, matchesIn, totalOf } from "./counting.ts";
import type { Filter } from "./filter.ts";
import type { Field } from "./grammar.ts";

const censuses = new WeakMap<readonly Field[], WeakMap<Segment, Census | null>>();

/** The screen's selections all have the same facets, and share these. */
function censusFor(segment: Segment, facets: readonly Field[]): Census | null {
  const known = entryOf(censuses, facets, () => new WeakMap());
  return entryOf(known, segment, () => censusOf(segment, facets) ?? null);
}

/** As `matchesIn`, but asking the same again costs nothing. */
function passingIn(failures: Uint8Array): (forgiven: number) => Uint32Array {
  let last = { forgiven: 0, indexes: matchesIn(failures) };
  return (forgiven) => {
    if (forgiven !== last.forgiven) last = { forgiven, indexes: matchesIn(failures, forgiven) };
    return last.indexes;
  };
}

export class Part {
  readonly segment: Segment;
  readonly count: number;
  /** These count the matches for each value of the segment's column. A facet's obey every term but its own. */
  readonly bySeverity: number[];
  readonly byFacet: number[][];
  readonly #filter: Filter;
  /** The segment with its hits as they are now, since later searches take their place. */
  readonly #searched: Segment;
  #mask: Uint8Array | undefined;

  constructor(segment: Segment, filter: Filter) {
    const { facets } = filter;
    this.segment = segment;
    this.#filter = filter;
    this.#searched = filter.needs.probes.length ? { ...segment, hits: new Map(segment.hits) } : segment;
    const census = facets.length > 1 && filter.isOnFacets ? censusFor(segment, facets) : null;
    const rows = census?.rows ?? segment;
    const passing = passingIn(filter.borrowFailures(rows));
    const countOf = (field: Field, forgiven: number): number[] =>
      countValues(coded(rows, field), passing(forgiven), census?.weights);
    this.count = totalOf(passing(0), census?.weights);
    this.bySeverity = facets.includes("severity") ? countOf("severity", 0) : [];
    this.byFacet = facets.map((field, facet) => {
      const own = filter.marks & (1 << facet);
      const isUnfiltered = census && filter.marks === own;
      return isUnfiltered ? entryOf(census.totals, field, () => countOf(field, own)) : countOf(field, own);
    });
  }

  /** A byte for each event, which is 1 if it matches. Most segments are only counted, and never need them. */
  get mask(): Uint8Array {
    this.#mask ??= this.#filter.maskOf(this.#searched);
    return this.#mask;
  }
}
