// Counts a segment's matches for the panes. A facet is a field whose values are counted.
import type { Field } from "../store/fields.ts";
import type { Segment } from "../store/segment.ts";
import { aggregate, type EventList, type Groups, weightOf } from "./aggregate.ts";
import { combinationsOf } from "./combinations.ts";
import type { Filter } from "./filter.ts";
import { indexesIn } from "./mask.ts";

export type FacetCounts = {
  count: number;
  /** The matches of each severity, if that is a facet. */
  bySeverity: number[];
  /** A facet's counts obey every clause but its own. */
  byFacet: Groups[];
};

export class FacetCounter {
  readonly #filter: Filter;
  readonly #facets: readonly Field[];
  readonly #usesCombinations: boolean;
  /** For each facet: whether the query has a clause on it, and whether it has no other. */
  readonly #clauses: { hasOwn: boolean; hasNoOther: boolean }[];
  // Ticking a pane visits thousands of segments, and fresh arrays for each would double its time.
  #mask = new Uint8Array(0);
  #indexes = new Uint32Array(0);

  constructor(filter: Filter, facets: readonly Field[]) {
    this.#filter = filter;
    this.#facets = facets;
    this.#usesCombinations = facets.length > 1 && filter.readsOnly(facets);
    this.#clauses = facets.map((field) => ({
      hasOwn: filter.hasClauseOn(field),
      hasNoOther: filter.readsOnly([field]),
    }));
  }

  count(segment: Segment): FacetCounts {
    const [facets, clauses] = [this.#facets, this.#clauses];
    const few = this.#usesCombinations ? combinationsOf(segment, facets) : undefined;
    const all = few ?? { segment };
    const byFacet = facets.map((field, at) => {
      if (few && clauses[at].hasNoOther) return few.totalsOf(field);
      return clauses[at].hasOwn
        ? this.#withMatches(all, field, (events) => aggregate({ by: [field] }, events))
        : undefined;
    });
    return this.#withMatches(all, undefined, (matches) => {
      const groups = byFacet.map((counted, at) => counted ?? aggregate({ by: [facets[at]] }, matches));
      const severity = facets.indexOf("severity");
      const bySeverity = clauses[severity]?.hasOwn ? aggregate({ by: ["severity"] }, matches) : groups[severity];
      return { count: weightOf(matches), bySeverity: bySeverity?.counts ?? [], byFacet: groups };
    });
  }

  #withMatches<Result>(
    { segment, weights }: Omit<EventList, "indexes">,
    without: Field | undefined,
    use: (matches: EventList) => Result,
  ): Result {
    if (this.#mask.length < segment.count) {
      this.#mask = new Uint8Array(2 * segment.count);
      this.#indexes = new Uint32Array(2 * segment.count);
    }
    const mask = this.#mask.subarray(0, segment.count).fill(1);
    this.#filter.narrow(segment, mask, without);
    return use({ segment, indexes: indexesIn(mask, this.#indexes), weights });
  }
}
