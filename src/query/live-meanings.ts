// Keeps a query's meanings right while a log loads and grows.
import { provenanceOf } from "../store/fields.ts";
import type { Input } from "../store/input.ts";
import type { Segment } from "../store/segment.ts";
import type { Store } from "../store/store.ts";
import { entryOf, sum } from "../util/collections.ts";
import { correctionsFor, fuzzyWords } from "./fuzzy/corrections.ts";
import { haveSameTimes, type Meanings, meaningsOf, timesIn } from "./meanings.ts";
import type { Query } from "./tree.ts";

type MeaningsListener = {
  /** `isNew` if events that have been filtered must be filtered again. */
  settled(isNew: boolean): void;
  progressed(): void;
  failed(error: Error): void;
  hasMatches(): boolean;
};

/** Looking again for a word that is not there takes no more than about a twentieth of the time. */
const REST_FACTOR = 20;
const LEAST_REST_MS = 500;

/** Times and fuzzy words depend on the whole log. Once it has loaded they are settled, and then stay put. */
export class LiveMeanings {
  current: Meanings;
  isCorrecting: boolean;
  /** How far the search for corrections has got, from 0 to 1. */
  progress = 0;

  constructor(
    readonly query: Query,
    readonly store: Store,
  ) {
    this.current = { corrections: [], times: timesIn(query, store) };
    this.isCorrecting = fuzzyWords(query).length > 0;
  }

  async keep(listener: MeaningsListener, signal: AbortSignal): Promise<void> {
    const { query, store } = this;
    try {
      await store.until(() => store.loaded || signal.aborted);
      if (signal.aborted) return;
      const progressed = (share: number): void => {
        this.progress = share;
        listener.progressed();
      };
      const [before, searched] = [this.current, this.#eventsRead];
      this.current = await meaningsOf(query, { store, signal, progressed });
      this.isCorrecting = false;
      if (signal.aborted) return;
      listener.settled(this.current.corrections.length > 0 || !haveSameTimes(before, this.current));
      await this.#correctLater(searched, listener, signal);
    } catch (error) {
      if (!signal.aborted) listener.failed(error as Error);
    }
  }

  get #eventsRead(): number {
    return sum(this.store.inputs, ({ total }) => total);
  }

  /** In a live log, the word that was meant may be yet to come. */
  async #correctLater(eventsSearched: number, listener: MeaningsListener, signal: AbortSignal): Promise<void> {
    const { query, store } = this;
    let restMs = LEAST_REST_MS;
    for (let searched = eventsSearched; this.current.corrections.length < fuzzyWords(query).length; ) {
      await store.until(() => this.#eventsRead > searched || store.ended || signal.aborted);
      if (this.#eventsRead === searched) return;
      await new Promise((resolve) => setTimeout(resolve, restMs).unref());
      if (signal.aborted || listener.hasMatches()) return;
      const began = performance.now();
      searched = this.#eventsRead;
      const corrections = await correctionsFor(query, { store, signal });
      restMs = Math.max(LEAST_REST_MS, (performance.now() - began) * REST_FACTOR);
      if (signal.aborted || corrections.length <= this.current.corrections.length) continue;
      this.current = { ...this.current, corrections };
      listener.settled(true);
    }
  }
}

/** Whether any of these fields can change its value as more of the log is read. */
export const dependsOnInstances = (fields: readonly string[]): boolean =>
  fields.map(provenanceOf).some((provenance) => provenance === "program" || provenance === "host");

/** What each origin's program and host were when its events were filtered. */
export class InstancesSeen {
  readonly #seen = new Map<Input, Map<string, { program: string | null; host: string | null }>>();

  add({ input, origins }: Segment): void {
    const seen = entryOf(this.#seen, input, () => new Map());
    for (const origin of origins?.names ?? [""]) entryOf(seen, origin, () => ({ ...input.instances.of(origin) }));
  }

  get haveChanged(): boolean {
    return [...this.#seen].some(([{ instances }, seen]) =>
      [...seen].some(([origin, { program, host }]) => {
        const now = instances.of(origin);
        return now.program !== program || now.host !== host;
      }),
    );
  }
}
