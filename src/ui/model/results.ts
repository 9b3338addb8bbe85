// The engine's live answers to what is on screen. Each is started when first wanted, and cancelled when outdated.

import type { Analysis } from "../../analysis/analysis.ts";
import { diagnose } from "../../analysis/findings/diagnose.ts";
import type { Diagnosis } from "../../analysis/findings/finding.ts";
import { parseLeniently, parseQuery, type QueryError } from "../../query/grammar.ts";
import { Selection } from "../../query/selection.ts";
import type { Query } from "../../query/tree.ts";
import type { Field } from "../../store/fields.ts";
import { type EventRef, positionOf } from "../../store/order.ts";
import { durationAt } from "../../store/read-column.ts";
import { type ReadEvent, readEvent } from "../../store/read-event.ts";
import { type Mark, Marks } from "../../store/state/marks.ts";
import type { Store } from "../../store/store.ts";
import { entryOf } from "../../util/collections.ts";
import { TimeLabels } from "../draw/time-labels.ts";
import type { EngineRange } from "./engine.ts";
import { type RecordCounts, recordCounts } from "./record-counts.ts";
import { PatternKeys } from "./runs.ts";

type Subscribable = { subscribe(listener: () => void): () => void; close(): void };

/** The cache is cleared at this many entries, which is enough for several screens. */
const MOST_CACHED = 1000;

/** Counted in every log, as the list's columns depend on them. */
export const USUAL_FACETS: readonly Field[] = [
  "severity",
  "component",
  "namespace",
  "program",
  "host",
  "input",
  "origin",
];

export class Results {
  readonly store: Store;
  /** Set if the store holds a part of what a log engine has. */
  readonly engine: EngineRange | undefined;
  readonly everything: Selection;
  /** Of the whole log, whatever the query. */
  readonly diagnosis: Analysis<Diagnosis>;
  matches: Selection;
  /** About a term that `matches` leaves out. */
  queryError: QueryError | undefined;
  #typed = "";
  #facets = USUAL_FACETS;
  /** Of the whole log, while there are more than the usual facets. */
  #faceted: Selection | undefined;
  #patternKeys: PatternKeys | undefined;
  readonly #marks: Marks;
  readonly #analyses = new Map<Selection, { name: string; analysis: Subscribable }>();
  readonly #tallies = new Map<Field, Selection>();
  readonly #cache = new Map<string, unknown>();
  readonly #onChange: () => void;

  constructor(store: Store, onChange: () => void, engine?: EngineRange) {
    this.store = store;
    this.engine = engine;
    this.#onChange = onChange;
    this.#marks = new Marks(store);
    store.subscribe(() => this.#changed());
    this.everything = this.matches = this.#selectAll(USUAL_FACETS);
    this.diagnosis = this.#watched(diagnose(this.everything));
  }

  /** The part of the query that could be read. */
  get query(): string {
    return this.matches.query.text;
  }

  get times(): TimeLabels {
    return this.cached("times", () => new TimeLabels(this.store, this.engine?.browser.range));
  }

  get records(): RecordCounts {
    return this.cached("records", () => recordCounts(this.store));
  }

  get markList(): Mark[] {
    return this.cached("marks", () => this.#marks.list());
  }

  /** With no note, removes the mark. Throws a `UserError` if the change cannot be saved. */
  setMark(ref: EventRef, note: string | undefined): void {
    this.#changed();
    if (note === undefined) this.#marks.remove(ref);
    else this.#marks.set(ref, note);
  }

  /** Patterns are worked out only while they are wanted, as that costs time for every event. */
  patternKeys(isWanted: boolean): PatternKeys | undefined {
    if (!isWanted) this.#patternKeys?.close();
    this.#patternKeys = isWanted ? (this.#patternKeys ?? this.#watched(new PatternKeys(this.store))) : undefined;
    return this.#patternKeys;
  }

  setQuery(text: string): void {
    if (text === this.#typed) return;
    this.#typed = text;
    // A half-typed term is left out, so that it does not empty the list.
    const { query, errors } = parseLeniently(text, { fuzzy: true });
    this.queryError = errors.at(0);
    if (query.text !== this.query) this.#select(query);
  }

  /** Has these fields counted too, for their panes. */
  setFacets(fields: readonly Field[]): void {
    if (fields.every((field) => this.#facets.includes(field))) return;
    this.#facets = [...new Set([...USUAL_FACETS, ...fields])];
    this.#faceted?.close();
    this.#faceted = this.#selectAll(this.#facets);
    this.#select(this.matches.query);
  }

  /** A facet's counts, which obey every term of the query but its own. */
  countsOf(field: Field): Map<string | null, number> {
    return this.matches === this.everything ? this.valuesOf(field) : this.matches.counts(field);
  }

  /** An analysis of the matches. Only the last that was asked for is kept up, as each costs time while following. */
  analysis<Value>(name: string, start: (selection: Selection) => Analysis<Value>): Analysis<Value> {
    const running = this.#analyses.get(this.matches);
    if (running?.name === name) return running.analysis as Analysis<Value>;
    running?.analysis.close();
    const analysis = this.#watched(start(this.matches));
    this.#analyses.set(this.matches, { name, analysis });
    return analysis;
  }

  /** The values that a field has anywhere in the log. */
  valuesOf(field: Field): Map<string | null, number> {
    if (USUAL_FACETS.includes(field)) return this.everything.counts(field);
    if (this.#faceted && this.#facets.includes(field)) return this.#faceted.counts(field);
    return entryOf(this.#tallies, field, () => this.#selectAll([field])).counts(field);
  }

  /** Works something out once, until the log or the query changes. */
  cached<Value>(key: string, compute: () => Value): Value {
    if (this.#cache.size > MOST_CACHED) this.#cache.clear();
    return entryOf(this.#cache, key, compute) as Value;
  }

  /** Names an event, for `cached`. */
  keyOf({ input, ordinal }: EventRef): string {
    return `${input.index}:${ordinal}`;
  }

  read(ref: EventRef): ReadEvent {
    return this.cached(this.keyOf(ref), () => readEvent(ref));
  }

  /** How long a request, a trace or one of etcd's operations took. 0 for any other event. */
  durationOf(ref: EventRef): number {
    const position = positionOf(ref);
    return (position?.segment.columns.duration && durationAt(position.segment, position.index)) || 0;
  }

  close(): void {
    this.diagnosis.close();
    this.#patternKeys?.close();
    this.#faceted?.close();
    for (const selection of [this.matches, this.everything, ...this.#tallies.values()]) this.#release(selection);
  }

  #select(query: Query): void {
    if (this.matches !== this.everything) this.#release(this.matches);
    this.matches =
      query.text === "" ? this.everything : this.#watched(new Selection(this.store, query, { facets: this.#facets }));
    this.#cache.clear();
  }

  #release(selection: Selection): void {
    this.#analyses.get(selection)?.analysis.close();
    this.#analyses.delete(selection);
    selection.close();
  }

  #selectAll(facets: readonly Field[]): Selection {
    return this.#watched(new Selection(this.store, parseQuery("", { fuzzy: false }), { facets }));
  }

  #watched<Source extends Subscribable>(source: Source): Source {
    source.subscribe(() => this.#changed());
    return source;
  }

  #changed(): void {
    this.#cache.clear();
    this.#onChange();
  }
}
