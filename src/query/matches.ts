// A query's matches for a client that reads each segment once, in order, and then lets it go.
import type { ColumnName } from "../store/columns.ts";
import type { Needs } from "../store/jobs/index-job.ts";
import { inOrder } from "../store/jobs/pool.ts";
import type { Segment } from "../store/segment.ts";
import type { Store } from "../store/store.ts";
import { needsOfAll } from "./checks.ts";
import { Filter } from "./filter.ts";
import type { Meanings } from "./meanings.ts";
import { NearMisses } from "./near-misses.ts";
import type { Query } from "./tree.ts";

/** `mask` has a byte for each event, which is 1 if it matches. */
export type Matches = { segment: Segment; mask: Uint8Array };

/** Loading runs this far ahead of the reader, which is little enough to stay in the spool's memory. */
const READ_AHEAD_BYTES = 4 * 2 ** 20;

export class Scan {
  readonly store: Store;
  /** Nothing once an event has matched. */
  nearMisses: NearMisses | undefined;
  readonly #filter: Filter;
  readonly #needs: Needs;

  /** `columns` are those that the client will read. */
  constructor(store: Store, query: Query, meanings: Meanings, columns: readonly ColumnName[]) {
    this.store = store;
    this.nearMisses = new NearMisses(query);
    this.#filter = new Filter(query, meanings);
    this.#needs = needsOfAll([this.#filter.needs, { columns }]);
  }

  match(segments: Iterable<Segment>): AsyncGenerator<Matches> {
    return inOrder(segments, async (segment) => {
      const mask = this.#filter.maskOf(await this.store.ensure(segment, this.#needs));
      if (this.nearMisses && mask.includes(1)) this.nearMisses = undefined;
      this.nearMisses?.add(segment);
      return { segment, mask };
    });
  }

  /** Gives all the segments that have arrived, again and again until the inputs end, and drops each lot once used. */
  async *arrivals(): AsyncGenerator<Segment[]> {
    const { store } = this;
    store.pauseAtBytes = READ_AHEAD_BYTES;
    for (;;) {
      await store.until(() => store.eventCount || store.ended);
      const { segments } = store;
      if (!segments.length) return;
      yield segments;
      for (const { input, id } of segments) if (input.segments[0]?.id === id) store.dropFirst(input);
    }
  }

  async *toEnd(): AsyncGenerator<Matches> {
    for await (const segments of this.arrivals()) yield* this.match(segments);
  }
}
