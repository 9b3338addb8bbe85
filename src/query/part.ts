// One segment's share of a selection.
import { entryOf } from "../collections.ts";
import { coded, type Segment } from "../store/segment.ts";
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

export class Part {
  readonly segment: Segment;
  readonly count: number;
  /** These count the matches for each value of the segment's column. A facet's obey every term but its own. */
  readonly bySeverity: number[];
  readonly byFacet: number[][];
  readonly #filter: Filter;
  /** The segment with its hits as they are now, since later searches take their place. */
  readonly #searched: Segment;
  #failures: Uint8Array | undefined;

  constructor(segment: Segment, filter: Filter) {
    const { facets } = filter;
    this.segment = segment;
    this.#filter = filter;
    this.#searched = filter.needs.probes.length ? { ...segment, hits: new Map(segment.hits) } : segment;
    const census = facets.length > 1 && filter.isOnFacets ? censusFor(segment, facets) : null;
    const failures = filter.borrowFailures(census?.rows ?? segment);
    const countOf = (field: Field, indexes: Uint32Array): number[] =>
      countValues(coded(census?.rows ?? segment, field), indexes, census?.weights);
    const matches = matchesIn(failures);
    this.count = totalOf(matches, census?.weights);
    this.bySeverity = facets.includes("severity") ? countOf("severity", matches) : [];
    this.byFacet = facets.map((field, facet) => (filter.marks & (1 << facet) ? [] : countOf(field, matches)));
    // These come last, as they overwrite `matches`.
    facets.forEach((field, facet) => {
      const own = 1 << facet;
      const count = (): number[] => countOf(field, matchesIn(failures, own));
      if (filter.marks === own && census) this.byFacet[facet] = entryOf(census.totals, field, count);
      else if (filter.marks & own) this.byFacet[facet] = count();
    });
    if (census && !filter.marks)
      for (const [facet, field] of facets.entries()) census.totals.set(field, this.byFacet[facet]);
  }

  /** A byte for each event, which is 0 if it matches. Most segments are only counted, and never need them. */
  get failures(): Uint8Array {
    this.#failures ??= this.#filter.failuresIn(this.#searched);
    return this.#failures;
  }
}
