// Keeps one small result for each segment of a growing store, so that following only ever does the new ones.
import type { Needs } from "./jobs/index-job.ts";
import { JOBS_AT_ONCE } from "./jobs/pool.ts";
import { missingFrom, type Segment } from "./segment.ts";
import type { SegmentWatcher } from "./segment-table.ts";
import type { Store } from "./store.ts";

export type Folding<Part> = {
  needs: Needs;
  partOf(segment: Segment): Part | Promise<Part>;
  /** Told of each part as it comes, and as it goes or is replaced. */
  exchanged(segment: Segment, added: Part | undefined, removed: Part | undefined): void;
  /** Told after each batch of work. */
  progressed(): void;
  failed(error: Error): void;
};

/** Keys wait no longer than this for a turn. */
const SLICE_MS = 8;

export class Fold<Part> implements SegmentWatcher {
  /** By segment id. */
  readonly parts = new Map<number, Part>();
  readonly #store: Store;
  readonly #folding: Folding<Part>;
  readonly #waiting = new Map<number, Segment>();
  readonly #running = new Map<number, Segment>();
  readonly #closing = new AbortController();
  #turn: NodeJS.Immediate | undefined;

  constructor(store: Store, folding: Folding<Part>) {
    this.#store = store;
    this.#folding = folding;
  }

  get isIdle(): boolean {
    return !this.#waiting.size && !this.#running.size;
  }

  get progress(): number {
    return this.isIdle ? 1 : this.parts.size / (this.parts.size + this.#waiting.size + this.#running.size);
  }

  added(segment: Segment): void {
    this.#waiting.set(segment.id, segment);
    this.#schedule();
  }

  dropped(segment: Segment): void {
    this.#waiting.delete(segment.id);
    this.#running.delete(segment.id);
    const removed = this.parts.get(segment.id);
    if (this.parts.delete(segment.id)) this.#folding.exchanged(segment, undefined, removed);
    this.#schedule();
  }

  close(): void {
    this.#closing.abort();
    this.#waiting.clear();
    this.#running.clear();
  }

  /** Does one slice of work now, and sees to it that the rest follows. */
  work(): void {
    const deadline = performance.now() + SLICE_MS;
    for (const segment of this.#waiting.values()) {
      if (this.#running.size >= JOBS_AT_ONCE) break;
      if (performance.now() > deadline) {
        this.#schedule();
        break;
      }
      if (this.#running.has(segment.id)) continue;
      this.#waiting.delete(segment.id);
      const part = missingFrom(segment, this.#folding.needs) ? this.#fetch(segment) : this.#folding.partOf(segment);
      if (part instanceof Promise) void this.#takeLater(segment, part);
      else this.#take(segment, part);
    }
    if (!this.#closing.signal.aborted) this.#folding.progressed();
  }

  #schedule(): void {
    this.#turn ??= setImmediate(() => {
      this.#turn = undefined;
      this.work();
    });
  }

  async #fetch(segment: Segment): Promise<Part> {
    await this.#store.ensure(segment, this.#folding.needs, this.#closing.signal);
    this.#closing.signal.throwIfAborted();
    return this.#folding.partOf(segment);
  }

  async #takeLater(segment: Segment, coming: Promise<Part>): Promise<void> {
    this.#running.set(segment.id, segment);
    try {
      const part = await coming;
      if (this.#running.delete(segment.id)) this.#take(segment, part);
      this.#schedule();
    } catch (error) {
      // A segment that has been let go may well be unreadable.
      if (!this.#running.has(segment.id)) return;
      this.close();
      this.#folding.failed(error as Error);
    }
  }

  #take(segment: Segment, added: Part): void {
    const removed = this.parts.get(segment.id);
    this.parts.set(segment.id, added);
    this.#folding.exchanged(segment, added, removed);
  }
}
