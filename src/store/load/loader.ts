// Reads every source into a store.
import type { Source, Sources } from "../../sources/source.ts";
import { groupBy } from "../../util/collections.ts";
import { messageOf } from "../../util/errors.ts";
import { writeOffset } from "../../util/time-text.ts";
import { Input } from "../input.ts";
import type { Indexed } from "../jobs/index-job.ts";
import { absorb } from "../segment.ts";
import { type Aligner, alignInputs } from "../time/align.ts";
import { Clock } from "../time/clock.ts";
import type { Indexer } from "../time/offsets.ts";
import { NamedZone } from "../time/zone.ts";
import { loadPlain } from "./in-place.ts";
import type { Loading, LoadTarget, NewSegment } from "./loading.ts";

const FILES_AT_ONCE = 8;

const withName = ({ name }: Input, text: string): string => (text.includes(name) ? text : `${name}: ${text}`);

export class Loader {
  readonly #store: LoadTarget;
  readonly #sources: Sources;
  readonly #signal: AbortSignal;
  readonly #zone: NamedZone | undefined;

  constructor(store: LoadTarget, sources: Sources, signal: AbortSignal) {
    this.#store = store;
    this.#sources = sources;
    this.#signal = signal;
    this.#zone = store.options.tz === undefined ? undefined : new NamedZone(store.options.tz);
  }

  async loadAll(): Promise<void> {
    const store = this.#store;
    const waiting = this.#sources.initial.map((source) => this.#inputFor(source)).reverse();
    const work = async (): Promise<void> => {
      for (let input = waiting.pop(); input; input = waiting.pop()) await this.#load(input);
    };
    const workers = Array.from({ length: store.options.follow ? waiting.length : FILES_AT_ONCE }, work);
    const running = [this.#finishHistory(Promise.all(workers))];
    try {
      for await (const source of this.#sources.later) running.push(this.#load(this.#inputFor(source)));
    } catch (error) {
      store.note(`no longer looking for new logs: ${messageOf(error)}`);
    }
    await Promise.all(running);
    store.ended = true;
    store.changed();
  }

  /** Without --follow, a pipe that has paused counts as caught up, so the inputs are aligned again when it ends. */
  async #finishHistory(reading: Promise<unknown>): Promise<void> {
    const store = this.#store;
    await store.until(() => store.inputs.every(({ isCaughtUp }) => isCaughtUp));
    const isFinal = store.options.follow || store.inputs.every(({ state }) => state === "ended");
    await this.#align(isFinal);
    store.loaded = true;
    store.changed();
    await reading;
    if (!isFinal) await this.#align(true);
  }

  async #align(isFinal: boolean): Promise<void> {
    const store = this.#store;
    if (store.inputs.length < 2) return;
    const index: Indexer = (segment) => store.ensure(segment, { columns: ["auditKey", "duration"], probes: [] });
    const align: Aligner = ({ clock, segments, timings }, alignment) => {
      if (clock.align(timings, alignment)) store.announce(segments);
    };
    // Segments that are let go meanwhile cannot be read, and then the logs stay as they are.
    const doubts = await alignInputs(store.inputs, index, align).catch(() => []);
    for (const [offset, inputs] of groupBy(isFinal ? doubts : [], ([, each]) => each)) {
      const names = inputs[0][0].name + (inputs.length > 1 ? " and others" : "");
      const zone = `UTC${offset ? writeOffset(offset) : ""}`;
      store.note(`the zone of ${names} is unknown, and is merged as ${zone}: if it is another, give --tz`);
    }
  }

  #inputFor(source: Source): Input {
    const { inputs, options } = this.#store;
    const writtenBy = (): number => Math.min(Date.now(), (!options.follow && source.modified) || Date.now());
    const input = new Input(source, inputs.length, new Clock(options.year, this.#zone, writtenBy));
    inputs.push(input);
    return input;
  }

  #loadingOf(input: Input, isInPlace: boolean): Loading {
    const store = this.#store;
    const { needs = { columns: [], probes: [] }, untimed, readOnce, follow = false } = store.options;
    return {
      input,
      signal: this.#signal,
      pool: store.pool,
      spool: store.spool,
      follow,
      mayGrow: !readOnce,
      indexOptions: { ...needs, timed: !untimed?.(this.#sources.initial.length, isInPlace) },
      add: (segment, indexed, replacesLast = false) => this.#add(input, segment, indexed, replacesLast),
      room: () => store.until(() => store.heldBytes <= store.pauseAtBytes),
      note: (text) => store.note(withName(input, text)),
      loss: (text) => store.loss(withName(input, text)),
      changed: () => store.changed(),
    };
  }

  /** A failure ends this input alone. */
  async #load(input: Input): Promise<void> {
    const store = this.#store;
    try {
      const rest = await loadPlain(input.source, (isInPlace) => this.#loadingOf(input, isInPlace));
      if (rest?.offset === 0) input.instances.forget();
      if (rest) await (await import("./stream.ts")).loadStream(this.#loadingOf(input, false), rest);
    } catch (error) {
      if (!this.#signal.aborted) this.#fail(input, error as Error);
    }
    input.state = "ended";
    input.isCaughtUp = true;
    store.changed();
  }

  /** The first failure is shown as the store's error, so it needs no note. */
  #fail(input: Input, error: Error): void {
    const store = this.#store;
    const text = withName(input, messageOf(error));
    if (store.error) store.loss(text);
    else store.losses.push(text);
    store.error ??= error;
  }

  #add(input: Input, found: NewSegment, indexed: Indexed, replacesLast: boolean): void {
    const store = this.#store;
    const { text, starts, origins, lines, lineBase } = found;
    const end = input.segments.length - Number(replacesLast);
    const earlier = replacesLast && input.segments[end]?.timing ? input.timings.slice(0, -1) : input.timings;
    const settled = indexed.stated && input.clock.add(indexed.stated, origins, earlier, replacesLast);
    const segment = {
      text,
      starts,
      origins,
      lines,
      lineBase,
      input,
      count: starts.length,
      timing: settled?.timing,
      columns: {},
      hits: new Map(),
      summary: undefined,
    };
    absorb(segment, indexed, store.options.needs?.probes ?? []);
    if (settled) store.announce(input.segments.slice(end - earlier.length + settled.movedFrom, end));
    store.append(segment, replacesLast);
  }
}
