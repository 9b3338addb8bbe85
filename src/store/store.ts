// The events of every input, as segments. The screen and the printers are its two clients.

import { setMaxListeners } from "node:events";
import type { Source, Sources } from "../sources/source.ts";
import { sum } from "../util/collections.ts";
import { messageOf } from "../util/errors.ts";
import { Observable } from "../util/observable.ts";
import type { TimeRange } from "../util/time.ts";
import { writeTime } from "../util/time-text.ts";
import { Input } from "./input.ts";
import type { Indexed, Needs, Task } from "./jobs/index-job.ts";
import { Pool } from "./jobs/pool.ts";
import { IN_PLACE_BYTES, loadInPlace } from "./load/in-place.ts";
import type { Loading, NewSegment } from "./load/loading.ts";
import { absorb, missingFrom, type Segment, timeRangeOf, timingOf } from "./segment.ts";
import { Spool } from "./spool.ts";
import { alignments } from "./time/align.ts";
import { Clock } from "./time/clock.ts";
import { Zone } from "./time/zone.ts";

export type StoreOptions = {
  /** Worked out while loading, which saves reading the text again. Anything else can be asked for later. */
  needs?: Needs;
  /** Times cannot be asked for later. Only a job that never looks at them should leave them out. */
  untimed?: (sourceCount: number) => boolean;
  year?: number;
  tz?: string;
  follow?: boolean;
  /** Past this much text, the oldest events are let go. */
  keepBytes?: number;
  /** Each segment is read once and then dropped, so none may be replaced. */
  readOnce?: boolean;
};

export type SegmentWatcher = { added(segment: Segment): void; dropped(segment: Segment): void };

const FILES_AT_ONCE = 8;
/** Very short lines cost more in columns than in text. */
const LEAST_BYTES_PER_EVENT = 48;
const weightOf = ({ text, count }: Segment): number => Math.max(text.length, count * LEAST_BYTES_PER_EVENT);

export class Store extends Observable {
  readonly inputs: Input[] = [];
  readonly notes: string[];
  /** What could not be read. Each is among the notes too. */
  readonly losses: string[];
  readonly options: StoreOptions;
  readonly pool = new Pool();
  eventCount = 0;
  droppedCount = 0;
  heldBytes = 0;
  /** Loading waits while more than this is held, so that a slow reader slows the source. */
  pauseAtBytes = Number.POSITIVE_INFINITY;
  /** Whatever had been written before kaplore started has been indexed. */
  loaded = false;
  /** Every input has ended, and no more will come. */
  ended = false;
  /** The first failure. What was read before it is still here. */
  error?: Error;
  readonly #sources: Sources;
  readonly #spool: Spool;
  readonly #zone: Zone;
  readonly #watchers = new Set<SegmentWatcher>();
  readonly #closing = new AbortController();
  #nextId = 0;
  #timeRange: TimeRange | undefined;

  constructor(sources: Sources, options: StoreOptions = {}) {
    super();
    this.#sources = sources;
    this.options = options;
    this.notes = [...sources.notes, ...sources.losses];
    this.losses = [...sources.losses];
    this.#spool = new Spool(options.keepBytes ?? Number.POSITIVE_INFINITY);
    this.#zone = new Zone(options.tz);
    setMaxListeners(0, this.#closing.signal);
    void this.#loadAll();
  }

  /** From 0 to 1, if every input knows its length. */
  get progress(): number | undefined {
    if (!this.inputs.every(({ source }) => source.progress)) return undefined;
    const read = sum(this.inputs, ({ source, bytesInPlace }) => Math.max(bytesInPlace, source.progress?.read ?? 0));
    return Math.min(1, read / (sum(this.inputs, ({ source }) => source.progress?.total ?? 0) || 1));
  }

  get segments(): Segment[] {
    const all: Segment[] = [];
    for (const { segments } of this.inputs) for (const segment of segments) all.push(segment);
    return all;
  }

  timeRange(): TimeRange | undefined {
    this.#timeRange ??= timeRangeOf(this.segments);
    return this.#timeRange;
  }

  /** By the clock of the first input. */
  formatTime(time: number, digits?: number): string {
    return writeTime(time, this.inputs[0]?.offsetAt(time), digits);
  }

  /** Tells of every segment there is, and then of each change. A segment is added again when its times move. */
  watch(watcher: SegmentWatcher): () => void {
    for (const segment of this.segments) watcher.added(segment);
    this.#watchers.add(watcher);
    return () => this.#watchers.delete(watcher);
  }

  async ensure(segment: Segment, needs: Needs, signal?: AbortSignal): Promise<Segment> {
    for (let missing = missingFrom(segment, needs); missing; missing = missingFrom(segment, needs)) {
      absorb(segment, await this.examine(segment, missing, signal), missing.probes, needs.probes);
    }
    return segment;
  }

  examine(segment: Segment, needs: Omit<Task, "program">, signal?: AbortSignal): Promise<Indexed> {
    const { text, leadIn, starts, origins, program } = segment;
    return this.pool.run({ ...needs, program, located: { text, leadIn, starts, origins } }, signal);
  }

  /** Lets the oldest segment of an input go. */
  dropFirst(input: Input): void {
    const segment = input.segments.shift();
    if (!segment) return;
    this.#count(segment, -1);
    this.#timeRange = undefined;
    this.droppedCount += segment.count;
    this.#spool.release(segment.text);
    for (const watcher of this.#watchers) watcher.dropped(segment);
    this.changed();
  }

  close(): void {
    if (this.#closing.signal.aborted) return;
    this.#sources.close();
    this.pool.close();
    this.#closing.abort();
    this.#spool.close();
  }

  async #loadAll(): Promise<void> {
    const waiting = this.#sources.initial.map((source) => this.#inputFor(source)).reverse();
    const work = async (): Promise<void> => {
      for (let input = waiting.pop(); input; input = waiting.pop()) await this.#load(input);
    };
    const running = Array.from({ length: this.options.follow ? waiting.length : FILES_AT_ONCE }, work);
    running.push(this.#finishHistory());
    try {
      for await (const source of this.#sources.later) running.push(this.#load(this.#inputFor(source)));
    } catch (error) {
      this.#note(`no longer looking for new logs: ${messageOf(error)}`);
    }
    await Promise.all(running);
    this.ended = true;
    this.changed();
  }

  async #finishHistory(): Promise<void> {
    await this.until(() => this.inputs.every(({ isCaughtUp }) => isCaughtUp));
    const indexRequests = (segment: Segment): Promise<Segment> =>
      this.ensure(segment, { columns: ["auditKey", "duration"], probes: [] });
    // Segments that are let go meanwhile cannot be read, and then the logs stay as they are.
    const { found, doubt } = await alignments(this.inputs, indexRequests).catch(() => ({ found: [], doubt: [] }));
    if (doubt.length) {
      const names = doubt.length > 1 ? `${doubt[0].name} and others` : doubt[0].name;
      this.#note(`the zone of ${names} is unknown, and is merged as UTC: if it is another, give --tz`);
    }
    for (const { input, years, offset } of found) {
      input.clock.align(input.segments.map(timingOf), years, offset);
      this.#announce(input.segments);
    }
    this.loaded = true;
    this.changed();
  }

  #announce(segments: Segment[]): void {
    this.#timeRange = undefined;
    for (const segment of segments) for (const watcher of this.#watchers) watcher.added(segment);
  }

  #inputFor(source: Source): Input {
    const { year, follow } = this.options;
    const writtenBy = (): number => Math.min(Date.now(), (!follow && source.modified) || Date.now());
    const input = new Input(source, this.inputs.length, new Clock(year, this.#zone, writtenBy));
    this.inputs.push(input);
    return input;
  }

  async #load(input: Input): Promise<void> {
    const { needs = { columns: [], probes: [] }, untimed, readOnce } = this.options;
    const { signal } = this.#closing;
    const loading: Loading = {
      input,
      signal,
      pool: this.pool,
      spool: this.#spool,
      mayGrow: !readOnce,
      task: () => ({ ...needs, timed: !untimed?.(this.#sources.initial.length), program: input.program }),
      add: (segment, indexed, replacesLast) => this.#add(input, segment, indexed, replacesLast),
      room: () => this.until(() => this.heldBytes <= this.pauseAtBytes),
      note: (text) => this.#note(text.includes(input.name) ? text : `${input.name}: ${text}`),
      loss: (text) => {
        this.losses.push(text.includes(input.name) ? text : `${input.name}: ${text}`);
        loading.note(text);
      },
      changed: () => this.changed(),
    };
    try {
      const { path, progress } = input.source;
      const isInPlace = path !== undefined && (progress?.total ?? 0) >= IN_PLACE_BYTES;
      const rest = isInPlace ? await loadInPlace(loading, path) : undefined;
      if (!isInPlace || rest) await (await import("./load/stream.ts")).loadStream(loading, rest);
    } catch (error) {
      if (!signal.aborted) this.error ??= error as Error;
    }
    input.state = "ended";
    input.isCaughtUp = true;
    this.changed();
  }

  #note(text: string): void {
    if (!this.notes.includes(text)) this.notes.push(text);
    this.changed();
  }

  #count(segment: Segment, sign: number): void {
    this.eventCount += sign * segment.count;
    this.heldBytes += sign * weightOf(segment);
  }

  #add(input: Input, found: NewSegment, indexed: Indexed, replacesLast = false): void {
    const { segments } = input;
    const replaced = replacesLast ? segments.pop() : undefined;
    if (replaced) this.#count(replaced, -1);
    const id = replaced?.id ?? this.#nextId++;
    const first = replaced?.first ?? input.total;
    const count = found.starts.length;
    const settled =
      indexed.stated && input.clock.add(indexed.stated, () => segments.map(timingOf), segments.at(-1)?.timing);
    const segment: Segment = {
      ...found,
      id,
      input,
      first,
      count,
      timing: settled?.timing,
      columns: {},
      hits: new Map(),
    };
    absorb(segment, indexed, this.options.needs?.probes ?? []);
    segments.push(segment);
    input.total = first + count;
    this.#count(segment, 1);
    this.#announce(settled?.isRevised ? segments : [segment]);
    this.#letOldestGo();
    this.changed();
  }

  #letOldestGo(): void {
    const { keepBytes = Number.POSITIVE_INFINITY } = this.options;
    while (this.heldBytes > keepBytes) {
      // The newest segment of an input that goes on may be about to be replaced.
      const candidates = this.inputs.filter(({ segments, state }) => segments.length > Number(state !== "ended"));
      if (!candidates.length) return;
      const oldest = candidates.reduce((a, b) => (a.segments[0].id < b.segments[0].id ? a : b));
      // One segment can be most of a small allowance.
      if (this.heldBytes - weightOf(oldest.segments[0]) < keepBytes / 2) return;
      this.dropFirst(oldest);
    }
  }
}
