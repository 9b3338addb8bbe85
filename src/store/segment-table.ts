// The segments of every input, and their totals.
import { Observable } from "../util/observable.ts";
import type { TimeRange } from "../util/time.ts";
import type { Input } from "./input.ts";
import { inputToTrim, weightOf } from "./retention.ts";
import { type Segment, timeRangeOf } from "./segment.ts";
import { Spool } from "./spool.ts";

export type SegmentWatcher = { added(segment: Segment): void; dropped(segment: Segment): void };

export class SegmentTable extends Observable {
  readonly inputs: Input[] = [];
  readonly spool: Spool;
  eventCount = 0;
  droppedCount = 0;
  heldBytes = 0;
  readonly #keepBytes: number;
  readonly #watchers = new Set<SegmentWatcher>();
  #nextId = 0;
  #timeRange: TimeRange | undefined;

  constructor(keepBytes = Number.POSITIVE_INFINITY) {
    super();
    this.#keepBytes = keepBytes;
    this.spool = new Spool(keepBytes);
  }

  get segments(): Segment[] {
    return this.inputs.flatMap(({ segments }) => segments);
  }

  timeRange(): TimeRange | undefined {
    this.#timeRange ??= timeRangeOf(this.segments);
    return this.#timeRange;
  }

  /** Tells of every segment there is, and then of each change. A segment is added again when its times move. */
  watch(watcher: SegmentWatcher): () => void {
    for (const segment of this.segments) watcher.added(segment);
    this.#watchers.add(watcher);
    return () => this.#watchers.delete(watcher);
  }

  /** Gives a segment its place at the end of its input, or in the place of the last one. */
  append(unplaced: Omit<Segment, "id" | "first">, replacesLast: boolean): void {
    const { input } = unplaced;
    const replaced = replacesLast ? input.segments.pop() : undefined;
    if (replaced) this.#count(replaced, -1);
    if (replaced?.timing) input.timings.pop();
    const segment = Object.assign(unplaced, {
      id: replaced?.id ?? this.#nextId++,
      first: replaced?.first ?? input.total,
    });
    input.segments.push(segment);
    if (segment.timing) input.timings.push(segment.timing);
    input.total = segment.first + segment.count;
    this.#count(segment, 1);
    this.announce([segment]);
    for (let full = this.#inputToTrim(); full; full = this.#inputToTrim()) this.dropFirst(full);
    this.changed();
  }

  /** Tells the watchers of segments that are new, or whose times have moved. */
  announce(segments: readonly Segment[]): void {
    this.#timeRange = undefined;
    for (const segment of segments) for (const watcher of this.#watchers) watcher.added(segment);
  }

  /** Lets the oldest segment of an input go. */
  dropFirst(input: Input): void {
    const segment = input.segments.shift();
    if (!segment) return;
    if (segment.timing) input.timings.shift();
    this.#count(segment, -1);
    this.#timeRange = undefined;
    this.droppedCount += segment.count;
    this.spool.release(segment.text);
    for (const watcher of this.#watchers) watcher.dropped(segment);
    this.changed();
  }

  #inputToTrim(): Input | undefined {
    return inputToTrim(this.inputs, this.heldBytes, this.#keepBytes);
  }

  #count(segment: Segment, sign: number): void {
    this.eventCount += sign * segment.count;
    this.heldBytes += sign * weightOf(segment);
  }
}
