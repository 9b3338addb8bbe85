import type { Field } from "../store/fields.ts";
import type { Segment } from "../store/segment.ts";
import { sum } from "../util/collections.ts";
import { aggregate, type EventList, type Groups } from "./aggregate.ts";
import { combinationsOf } from "./combinations.ts";
import type { Filter } from "./filter.ts";
import { countMatches, indexesIn } from "./mask.ts";

/** One segment's share of a selection. A facet is a field whose values are counted for a pane. */
export class FilteredSegment {
  readonly segment: Segment;
  readonly count: number;
  /** The matches of each severity, if that is a facet. */
  readonly bySeverity: number[] = [];
  /** A facet's counts obey every clause but its own. */
  readonly byFacet: Groups[] = [];
  readonly #filter: Filter;
  /** The segment with its hits as they are now, since later searches take their place. */
  readonly #searched: Segment;
  #mask: Uint8Array | undefined;

  constructor(segment: Segment, filter: Filter, facets: readonly Field[]) {
    this.segment = segment;
    this.#filter = filter;
    this.#searched = filter.needs.probes.length ? { ...segment, hits: new Map(segment.hits) } : segment;
    if (!facets.length) {
      this.count = countMatches(filter.maskOf(segment));
      return;
    }
    const counted = facets.length > 1 && filter.readsOnly(facets) ? combinationsOf(segment, facets) : { segment };
    const { weights } = counted;
    const listOf = (mask: Uint8Array): EventList => ({ segment: counted.segment, indexes: indexesIn(mask), weights });
    const matches = listOf(filter.maskOf(counted.segment));
    this.byFacet = facets.map((field) =>
      aggregate(
        { by: [field] },
        filter.hasClauseOn(field) ? listOf(filter.maskWithout(field, counted.segment)) : matches,
      ),
    );
    const { counts } = aggregate({ by: [facets.includes("severity") ? "severity" : facets[0]] }, matches);
    this.count = sum(counts, Number);
    if (facets.includes("severity")) this.bySeverity = counts;
  }

  /** Most segments are only counted, and never need it. */
  get mask(): Uint8Array {
    this.#mask ??= this.#filter.maskOf(this.#searched);
    return this.#mask;
  }

  get exclusions(): Uint8Array | undefined {
    return this.#filter.exclusionsOf(this.#searched);
  }
}
