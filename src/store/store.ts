// The events of every input, and how far their loading has got. The screen and the printers are its two clients.
import { setMaxListeners } from "node:events";
import type { SegmentSummary } from "../kinds/summary.ts";
import { hostsByFolder } from "../kube/log-names.ts";
import type { Sources } from "../sources/source.ts";
import { sum } from "../util/collections.ts";
import { writeTime } from "../util/time-text.ts";
import { INDEX_JOB, type Indexed, type IndexOptions, type Needs } from "./jobs/index-job.ts";
import { Pool } from "./jobs/pool.ts";
import { Loader } from "./load/loader.ts";
import type { LoadOptions } from "./load/loading.ts";
import { absorb, missingFrom, present, type Segment, timingOf } from "./segment.ts";
import { SegmentTable } from "./segment-table.ts";

export type StoreOptions = LoadOptions & {
  /** Past this much text, the oldest events are let go. */
  keepBytes?: number;
};

export class Store extends SegmentTable {
  readonly options: StoreOptions;
  readonly pool = new Pool();
  /** What the user should know about the inputs. */
  readonly notes: string[];
  /** What could not be read. Each is among the notes too. */
  readonly losses: string[];
  /** Loading waits while more than this is held, so that a slow reader slows the source. */
  pauseAtBytes = Number.POSITIVE_INFINITY;
  /** Whatever had been written before kaplore started has been indexed. */
  loaded = false;
  /** Every input has ended, and no more will come. */
  ended = false;
  /** The first failure. What was read before it is still here. */
  error?: Error;
  readonly #sources: Sources;
  readonly #closing = new AbortController();

  constructor(sources: Sources, options: StoreOptions = {}) {
    super(options.keepBytes);
    this.#sources = sources;
    this.options = options;
    this.notes = [...sources.notes, ...sources.losses];
    this.losses = [...sources.losses];
    setMaxListeners(0, this.#closing.signal);
    void new Loader(this, sources, this.#closing.signal).loadAll();
    const hostOf = hostsByFolder(sources.initial.map(({ location }) => location));
    for (const { source, instances } of this.inputs) instances.folderHost = hostOf(source.location);
  }

  /** From 0 to 1, if every input knows its length. */
  get progress(): number | undefined {
    if (!this.inputs.every(({ source }) => source.progress)) return undefined;
    const read = sum(this.inputs, ({ source, bytesInPlace }) => Math.max(bytesInPlace, source.progress?.read ?? 0));
    return Math.min(1, read / (sum(this.inputs, ({ source }) => source.progress?.total ?? 0) || 1));
  }

  /** By the clock of the first input. */
  formatTime(time: number, digits?: number): string {
    return writeTime(time, this.inputs[0]?.offsetAt(time), digits);
  }

  /** Works out whichever of these columns and searches the segment lacks. */
  async ensure(segment: Segment, needs: Needs, signal?: AbortSignal): Promise<Segment> {
    for (let missing = missingFrom(segment, needs); missing; missing = missingFrom(segment, needs)) {
      absorb(segment, await this.#index(segment, missing, signal), missing.probes, needs.probes);
    }
    return segment;
  }

  /** Sums up the symptoms of just the events that a mask picks. */
  async summarise(segment: Segment, mask: Uint8Array): Promise<SegmentSummary> {
    const { summary } = await this.#index(segment, { columns: [], probes: [], summary: true, mask });
    return present(summary, "the summary");
  }

  note(text: string): void {
    if (!this.notes.includes(text)) this.notes.push(text);
    this.changed();
  }

  loss(text: string): void {
    if (!this.losses.includes(text)) this.losses.push(text);
    this.note(text);
  }

  close(): void {
    if (this.#closing.signal.aborted) return;
    this.#sources.close();
    this.pool.close();
    this.#closing.abort();
    this.spool.close();
  }

  #index(segment: Segment, options: IndexOptions, signal?: AbortSignal): Promise<Indexed> {
    const { text, starts, origins, input } = segment;
    const times = options.summary ? timingOf(segment).times : undefined;
    const programs = input.instances.programsOf(origins);
    return this.pool.run(INDEX_JOB, { ...options, times, programs, located: { text, starts, origins } }, signal);
  }
}
