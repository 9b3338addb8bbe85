// A live summary of a selection: a small part for each segment, and a conclusion drawn from all the parts.
import type { Matches } from "../query/matches.ts";
import type { Selection } from "../query/selection.ts";
import type { ColumnName } from "../store/columns.ts";
import { Fold } from "../store/fold.ts";
import { Observable } from "../util/observable.ts";

export type Method<Part, Value> = {
  columns: readonly ColumnName[];
  /** It reads each segment's summary of symptoms. */
  summary?: boolean;
  partOf(matches: Matches): Part | Promise<Part>;
  conclude(parts: Part[]): Value;
};

/** While more is on its way, concluding takes no more than about a thirtieth of the time. */
const REST_FACTOR = 30;
const LEAST_REST_MS = 100;

export class Analysis<Value, Part = unknown> extends Observable {
  value: Value;
  error?: Error;
  readonly #selection: Selection;
  readonly #method: Method<Part, Value>;
  readonly #fold: Fold<Part>;
  readonly #stops: (() => void)[];
  #isStale = false;
  #notBefore = 0;
  #timer: NodeJS.Timeout | undefined;

  /** With `onlyAtEnd`, nothing is concluded until every input has ended. */
  constructor(selection: Selection, method: Method<Part, Value>, { onlyAtEnd = false } = {}) {
    super();
    this.#selection = selection;
    this.#method = method;
    this.value = method.conclude([]);
    if (onlyAtEnd) this.#notBefore = Number.POSITIVE_INFINITY;
    this.#fold = new Fold<Part>(selection.store, {
      needs: { columns: method.columns, probes: [], summary: method.summary },
      partOf: (segment) => method.partOf(selection.matchesOf(segment)),
      exchanged: () => {
        this.#isStale = true;
      },
      progressed: () => this.#refresh(),
      failed: (error) => {
        this.error = error;
        this.changed();
      },
    });
    const refresh = (): void => this.#refresh();
    this.#stops = [selection.watch(this.#fold), selection.subscribe(refresh), selection.store.subscribe(refresh)];
    this.#fold.work();
  }

  get progress(): number {
    return this.#selection.progress * this.#fold.progress;
  }

  /** `value` takes in every event that the store has so far. */
  get settled(): boolean {
    return this.#isCaughtUp && !this.#isStale;
  }

  /** Waits for every input to end, and gives the last word. */
  async result(): Promise<Value> {
    const { store } = this.#selection;
    const failure = (): Error | undefined => this.error ?? this.#selection.error;
    await this.until(() => (store.ended && this.settled) || failure());
    this.close();
    if (failure()) throw failure();
    return this.value;
  }

  close(): void {
    for (const stop of this.#stops) stop();
    this.#fold.close();
    clearTimeout(this.#timer);
  }

  get #isCaughtUp(): boolean {
    return this.#fold.isIdle && this.#selection.settled;
  }

  #refresh(): void {
    const began = performance.now();
    const isFinal = this.#isCaughtUp && this.#selection.store.ended;
    if (this.#isStale && (isFinal || began >= this.#notBefore)) {
      this.#isStale = false;
      this.value = this.#method.conclude([...this.#fold.parts.values()]);
      this.#notBefore = performance.now() + Math.max(LEAST_REST_MS, (performance.now() - began) * REST_FACTOR);
    } else if (this.#isStale && Number.isFinite(this.#notBefore)) {
      clearTimeout(this.#timer);
      this.#timer = setTimeout(() => this.#refresh(), this.#notBefore - began + 1);
    }
    this.changed();
  }
}
