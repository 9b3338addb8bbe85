import type { Segment } from "../store/segment.ts";
import type { FacetCounts } from "./facet-counter.ts";
import type { Filter } from "./filter.ts";

/** One segment's share of a selection. */
export class FilteredSegment {
  readonly segment: Segment;
  readonly count: number;
  readonly bySeverity: FacetCounts["bySeverity"];
  readonly byFacet: FacetCounts["byFacet"];
  readonly #filter: Filter;
  /** The segment with its hits as they are now, since later searches take their place. */
  readonly #searched: Segment;
  #mask: Uint8Array | undefined;

  constructor(segment: Segment, filter: Filter, counts: FacetCounts) {
    this.segment = segment;
    this.count = counts.count;
    this.bySeverity = counts.bySeverity;
    this.byFacet = counts.byFacet;
    this.#filter = filter;
    this.#searched = filter.needs.probes.length ? { ...segment, hits: new Map(segment.hits) } : segment;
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
