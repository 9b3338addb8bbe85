// A query made ready to run on segments.
import type { Needs } from "../store/jobs/index-job.ts";
import type { Segment } from "../store/segment.ts";
import { type Check, checkFor, type Meanings, OTHER } from "./checks.ts";
import type { Field, Query } from "./grammar.ts";

let scratch = new Uint8Array(0);

export class Filter {
  readonly needs: Needs;
  /** Every mark that one of its terms can leave. */
  readonly marks: number;
  readonly facets: readonly Field[];
  readonly #checks: Check[];

  /** A facet's terms leave a mark of their own, so that its pane can count as if they were not there. */
  constructor(query: Query, meanings: Meanings, facets: readonly Field[] = []) {
    this.facets = facets;
    this.#checks = query.terms.map((term) => checkFor(term, meanings, facets));
    this.marks = this.#checks.reduce((marks, { mark }) => marks | mark, 0);
    this.needs = {
      columns: [...new Set(this.#checks.flatMap(({ needs }) => needs.columns ?? []))],
      probes: this.#checks.flatMap(({ needs }) => needs.probes ?? []),
    };
  }

  /** It has no terms but those of its facets. */
  get isOnFacets(): boolean {
    return !(this.marks & OTHER);
  }

  /** A byte for each event, which is 1 if it matches. The segment must have what `needs` lists. */
  maskOf(segment: Segment): Uint8Array {
    const mask = new Uint8Array(segment.count).fill(1);
    if (!this.#checks.length) return mask;
    const failures = this.borrowFailures(segment);
    for (let index = 0; index < mask.length; index++) mask[index] = Number(failures[index] === 0);
    return mask;
  }

  /** The marks of the terms that each event fails, valid only until the next call. */
  borrowFailures(segment: Segment): Uint8Array {
    // Hits are marked eight at a time.
    if (scratch.length < segment.count + 8) scratch = new Uint8Array(2 * segment.count + 8);
    const failures = scratch.subarray(0, segment.count).fill(0);
    for (const { run } of this.#checks) run(segment, failures);
    return failures;
  }
}

/** What a query needs from the text, so that it can be worked out while the log loads. */
export const needsOf = (query: Query): Needs => new Filter(query, { corrections: [], resolve: () => 0 }).needs;

export const nextMatch = (mask: Uint8Array, index: number, step: number): number =>
  mask[index] === 1 ? index : step > 0 ? mask.indexOf(1, index) : mask.lastIndexOf(1, index);
