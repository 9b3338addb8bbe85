// Reads every source into a store.
import type { Source, Sources } from "../../sources/source.ts";
import { messageOf } from "../../util/errors.ts";
import { Input } from "../input.ts";
import type { Indexed } from "../jobs/index-job.ts";
import { absorb, type Segment, timingOf } from "../segment.ts";
import type { Store } from "../store.ts";
import { alignments } from "../time/align.ts";
import { Clock } from "../time/clock.ts";
import { Zone } from "../time/zone.ts";
import { IN_PLACE_BYTES, loadInPlace } from "./in-place.ts";
import type { Loading, NewSegment } from "./loading.ts";

const FILES_AT_ONCE = 8;

export class Loader {
  readonly #store: Store;
  readonly #sources: Sources;
  readonly #signal: AbortSignal;
  readonly #zone: Zone;

  constructor(store: Store, sources: Sources, signal: AbortSignal) {
    this.#store = store;
    this.#sources = sources;
    this.#signal = signal;
    this.#zone = new Zone(store.options.tz);
  }

  async loadAll(): Promise<void> {
    const store = this.#store;
    const waiting = this.#sources.initial.map((source) => this.#inputFor(source)).reverse();
    const work = async (): Promise<void> => {
      for (let input = waiting.pop(); input; input = waiting.pop()) await this.#load(input);
    };
    const running = Array.from({ length: store.options.follow ? waiting.length : FILES_AT_ONCE }, work);
    running.push(this.#finishHistory());
    try {
      for await (const source of this.#sources.later) running.push(this.#load(this.#inputFor(source)));
    } catch (error) {
      store.note(`no longer looking for new logs: ${messageOf(error)}`);
    }
    await Promise.all(running);
    store.ended = true;
    store.changed();
  }

  async #finishHistory(): Promise<void> {
    const store = this.#store;
    await store.until(() => store.inputs.every(({ isCaughtUp }) => isCaughtUp));
    const indexRequests = (segment: Segment): Promise<Segment> =>
      store.ensure(segment, { columns: ["auditKey", "duration"], probes: [] });
    // Segments that are let go meanwhile cannot be read, and then the logs stay as they are.
    const { found, doubt } = await alignments(store.inputs, indexRequests).catch(() => ({ found: [], doubt: [] }));
    if (doubt.length) {
      const names = doubt.length > 1 ? `${doubt[0].name} and others` : doubt[0].name;
      store.note(`the zone of ${names} is unknown, and is merged as UTC: if it is another, give --tz`);
    }
    for (const { input, years, offset } of found) {
      input.clock.align(input.segments.map(timingOf), years, offset);
      store.announce(input.segments);
    }
    store.loaded = true;
    store.changed();
  }

  #inputFor(source: Source): Input {
    const { inputs, options } = this.#store;
    const writtenBy = (): number => Math.min(Date.now(), (!options.follow && source.modified) || Date.now());
    const input = new Input(source, inputs.length, new Clock(options.year, this.#zone, writtenBy));
    inputs.push(input);
    return input;
  }

  async #load(input: Input): Promise<void> {
    const store = this.#store;
    const { needs = { columns: [], probes: [] }, untimed, readOnce } = store.options;
    const named = (text: string): string => (text.includes(input.name) ? text : `${input.name}: ${text}`);
    const loading: Loading = {
      input,
      signal: this.#signal,
      pool: store.pool,
      spool: store.spool,
      mayGrow: !readOnce,
      indexOptions: { ...needs, timed: !untimed?.(this.#sources.initial.length) },
      add: (segment, indexed, replacesLast = false) => this.#add(input, segment, indexed, replacesLast),
      room: () => store.until(() => store.heldBytes <= store.pauseAtBytes),
      note: (text) => store.note(named(text)),
      loss: (text) => store.loss(named(text)),
      changed: () => store.changed(),
    };
    try {
      const { path, progress } = input.source;
      const isInPlace = path !== undefined && (progress?.total ?? 0) >= IN_PLACE_BYTES;
      const rest = isInPlace ? await loadInPlace(loading, path) : undefined;
      if (!isInPlace || rest) await (await import("./stream.ts")).loadStream(loading, rest);
    } catch (error) {
      if (!this.#signal.aborted) store.error ??= error as Error;
    }
    input.state = "ended";
    input.isCaughtUp = true;
    store.changed();
  }

  #add(input: Input, found: NewSegment, indexed: Indexed, replacesLast: boolean): void {
    const store = this.#store;
    const earlier = (): Segment[] => input.segments.slice(0, replacesLast ? -1 : undefined);
    const previous = input.segments.at(replacesLast ? -2 : -1)?.timing;
    const settled = indexed.stated && input.clock.add(indexed.stated, () => earlier().map(timingOf), previous);
    const segment = {
      ...found,
      input,
      count: found.starts.length,
      timing: settled?.timing,
      columns: {},
      hits: new Map(),
    };
    absorb(segment, indexed, store.options.needs?.probes ?? []);
    if (settled?.isRevised) store.announce(earlier());
    store.append(segment, replacesLast);
  }
}
