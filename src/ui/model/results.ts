// The engine's live answers to what is on screen. Each is started when first wanted, and cancelled when outdated.
import { entryOf } from "../../collections.ts";
import { type Field, parseQuery, QueryError } from "../../query/grammar.ts";
import { Selection } from "../../query/selection.ts";
import type { EventRef } from "../../store/order.ts";
import { type ReadEvent, readEvent } from "../../store/read-event.ts";
import type { Store } from "../../store/store.ts";
import { PANE_FIELDS } from "../state/state.ts";

export type Live = { settled: boolean; subscribe(listener: () => void): () => void; close(): void };

/** Several screens' worth. */
const MOST_REMEMBERED = 500;

export class Results {
  readonly store: Store;
  readonly everything: Selection;
  /** For the last query that could be read, so that a half-typed term does not empty the list. */
  matches: Selection;
  query = "";
  queryError: QueryError | undefined;
  #typed = "";
  readonly #ofEverything = new Map<string, Live>();
  readonly #ofMatches = new Map<string, Live>();
  readonly #remembered = new Map<string, unknown>();
  readonly #onChange: () => void;

  constructor(store: Store, onChange: () => void) {
    this.store = store;
    this.#onChange = onChange;
    store.subscribe(() => this.#changed());
    this.everything = this.matches = this.#select("", [...PANE_FIELDS]);
  }

  /** Whether an answer is still on its way. */
  get isBusy(): boolean {
    return [this.matches, ...this.#ofMatches.values(), ...this.#ofEverything.values()].some(({ settled }) => !settled);
  }

  setQuery(text: string): void {
    if (text === this.#typed) return;
    this.#typed = text;
    this.queryError = undefined;
    if (text.trim() === this.query) return;
    try {
      const matches = text.trim() === "" ? this.everything : this.#select(text, [...PANE_FIELDS]);
      this.#closeMatches();
      this.matches = matches;
      this.query = text.trim();
      this.#remembered.clear();
    } catch (error) {
      if (!(error instanceof QueryError)) throw error;
      this.queryError = error;
    }
  }

  /** An analysis of a selection, started on the first call and kept for as long as the selection is. */
  analysis<Analysis extends Live>(name: string, of: Selection, start: (selection: Selection) => Analysis): Analysis {
    const running = of === this.everything ? this.#ofEverything : this.#ofMatches;
    return entryOf(running, name, () => this.#watched(start(of))) as Analysis;
  }

  /** The values that a field has anywhere in the log. */
  valuesOf(field: Field): Map<string | null, number> {
    const isPane = (PANE_FIELDS as readonly string[]).includes(field);
    const tally = isPane
      ? this.everything
      : entryOf(this.#ofEverything, `values ${field}`, () => this.#select("", [field]));
    return (tally as Selection).counts(field);
  }

  /** Works something out once, until the log or the query changes. */
  remember<Value>(key: string, compute: () => Value): Value {
    if (this.#remembered.size > MOST_REMEMBERED) this.#remembered.clear();
    return entryOf(this.#remembered, key, compute) as Value;
  }

  /** Names an event, for `remember`. */
  keyOf({ input, ordinal }: EventRef): string {
    return `${input.index}:${ordinal}`;
  }

  read(ref: EventRef): ReadEvent {
    return this.remember(this.keyOf(ref), () => readEvent(ref));
  }

  close(): void {
    this.#closeMatches();
    for (const live of this.#ofEverything.values()) live.close();
    this.everything.close();
  }

  #closeMatches(): void {
    for (const live of this.#ofMatches.values()) live.close();
    this.#ofMatches.clear();
    if (this.matches !== this.everything) this.matches.close();
  }

  #select(text: string, facets: Field[]): Selection {
    return this.#watched(new Selection(this.store, parseQuery(text, { fuzzy: true }), { facets }));
  }

  #watched<Source extends Live>(source: Source): Source {
    source.subscribe(() => this.#changed());
    return source;
  }

  #changed(): void {
    this.#remembered.clear();
    this.#onChange();
  }
}
