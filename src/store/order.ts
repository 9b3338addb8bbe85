// The order in which events are shown. Nothing is sorted: the lanes of all inputs (time/lanes.ts) are merged by the
// time that each has reached, and ties go to the earlier input and then the earlier lane.
import { Heap } from "heap-js";
import { firstIndex, sum } from "../util/collections.ts";
import type { Input } from "./input.ts";
import { type Segment, timingOf } from "./segment.ts";
import { type Lanes, reachedTimes } from "./time/lanes.ts";

/** Names an event for as long as it is kept. */
export type EventRef = { input: Input; ordinal: number };
/** An event, and where it is kept now. */
export type EventPosition = EventRef & { segment: Segment; index: number };
export type Direction = 1 | -1;
/** The nearest wanted event of a segment at or beyond `index`, or -1. */
export type Picker = (segment: Segment, index: number, step: Direction) => number;

export const sameEvent = (a: EventRef | undefined, b: EventRef | undefined): boolean =>
  a?.input === b?.input && a?.ordinal === b?.ordinal;

export const isKept = ({ input, ordinal }: EventRef): boolean => input.segmentIndexOf(ordinal) >= 0;

export const positionIn = (segment: Segment, index: number): EventPosition => ({
  input: segment.input,
  ordinal: segment.first + index,
  segment,
  index,
});

/** Finds an event by its number among all those of these segments. */
export function positionsByNumber(segments: readonly Segment[]): (number: number) => EventPosition {
  const firsts = [0];
  for (const { count } of segments) firsts.push(firsts[firsts.length - 1] + count);
  return (number) => {
    const place = firstIndex(firsts.length, (at) => firsts[at] > number) - 1;
    return positionIn(segments[place], number - firsts[place]);
  };
}

/** An event that has been let go stands for the oldest that is kept. */
export function positionOf({ input, ordinal }: EventRef): EventPosition | undefined {
  const segment = input.segments[Math.max(0, input.segmentIndexOf(ordinal))];
  return segment && positionIn(segment, Math.max(0, ordinal - segment.first));
}

/** NaN in a log that has no times. */
export function timeOf(ref: EventRef): number {
  const position = positionOf(ref);
  return position ? timingOf(position.segment).times[position.index] : Number.NaN;
}

const NEVER = Number.NEGATIVE_INFINITY;

/** Only the segments being merged or shown need these, and each is quick to make again. */
const reachedCache = new WeakMap<Lanes, WeakRef<Float64Array>>();

function reachedIn({ timing, count }: Segment): Float64Array {
  if (!timing) return new Float64Array(count).fill(NEVER);
  let reached = reachedCache.get(timing.lanes)?.deref();
  if (!reached) {
    reached = reachedTimes(timing, timing.lanes);
    reachedCache.set(timing.lanes, new WeakRef(reached));
  }
  return reached;
}

const lanesOf = (segments: readonly Segment[]): number[] => Array.from(segments.at(-1)?.timing?.lanes.to.keys() ?? [0]);

/** All that decides an event's place in the order. */
type SortKey = { reached: number; input: number; lane: number; ordinal: number };

const compareKeys = (a: SortKey, b: SortKey): number =>
  a.reached - b.reached || a.input - b.input || a.lane - b.lane || a.ordinal - b.ordinal;

function keyOf(ref: EventRef): SortKey {
  const position = positionOf(ref);
  return {
    reached: position ? reachedIn(position.segment)[position.index] : NEVER,
    input: ref.input.index,
    lane: position?.segment.timing?.lanes.ids?.[position.index] ?? 0,
    ordinal: ref.ordinal,
  };
}

export const compareEvents = (a: EventRef, b: EventRef): number =>
  a.input === b.input && a.input.laneCount === 1 ? a.ordinal - b.ordinal : compareKeys(keyOf(a), keyOf(b));

/** The ordinal that parts a lane's events before `key` from the rest. */
function boundary(input: Input, lane: number, key: SortKey): number {
  if (input.index === key.input && lane === key.lane) return key.ordinal;
  const isPast = (reached = NEVER): boolean =>
    (reached - key.reached || input.index - key.input || lane - key.lane) > 0;
  const { segments } = input;
  const segment = segments[firstIndex(segments.length, (at) => isPast(segments[at].timing?.lanes.to[lane]))];
  if (!segment) return input.total;
  const reached = reachedIn(segment);
  const ids = segment.timing?.lanes.ids;
  if (!ids) return segment.first + (lane ? 0 : firstIndex(segment.count, (index) => isPast(reached[index])));
  const index = ids.findIndex((id, at) => id === lane && isPast(reached[at]));
  return segment.first + (index < 0 ? segment.count : index);
}

/** Steps through the wanted events of one lane. */
class LaneCursor {
  segment: Segment | undefined;
  index = -1;
  readonly lane: number;
  readonly #segments: readonly Segment[];
  readonly #pick: Picker;
  readonly #step: Direction;
  #place: number;
  #reached: Float64Array | undefined;

  constructor(segments: readonly Segment[], lane: number, ordinal: number, pick: Picker, step: Direction) {
    this.lane = lane;
    this.#segments = segments;
    this.#pick = pick;
    this.#step = step;
    const place = firstIndex(segments.length, (at) => segments[at].first > ordinal) - 1;
    this.#place = step > 0 ? Math.max(0, place) : place;
    this.segment = segments[this.#place];
    if (this.segment) this.#seek(step > 0 ? Math.max(0, ordinal - this.segment.first) : ordinal - this.segment.first);
  }

  get reached(): number {
    this.#reached ??= reachedIn(this.segment as Segment);
    return this.#reached[this.index];
  }

  advance(): void {
    this.#seek(this.index + this.#step);
  }

  #seek(start: number): void {
    for (let from = start; this.segment; from = this.#step > 0 ? 0 : Number.POSITIVE_INFINITY) {
      this.index = this.#nextIn(this.segment, this.#step > 0 ? from : Math.min(from, this.segment.count - 1));
      if (this.index >= 0) return;
      this.#place += this.#step;
      this.segment = this.#segments[this.#place];
      this.#reached = undefined;
    }
  }

  #nextIn(segment: Segment, from: number): number {
    const lanes = segment.timing?.lanes;
    const ids = lanes?.ids;
    if (ids ? !lanes.used.has(this.lane) : this.lane > 0) return -1;
    for (let at = from; at >= 0 && at < segment.count; ) {
      const index = this.#pick(segment, at, this.#step);
      if (index < 0 || !ids || ids[index] === this.lane) return index;
      at = this.#step > 0 ? ids.indexOf(this.lane, index) : ids.lastIndexOf(this.lane, index);
    }
    return -1;
  }
}

function* mergeCursors(cursors: LaneCursor[], step: Direction): Generator<EventPosition> {
  const inputOf = (cursor: LaneCursor): number => cursor.segment?.input.index ?? 0;
  const order = (a: LaneCursor, b: LaneCursor): number =>
    step * (a.reached - b.reached || inputOf(a) - inputOf(b) || a.lane - b.lane);
  const heap = new Heap(order);
  for (const cursor of cursors) if (cursor.segment) heap.push(cursor);
  for (let cursor = heap.pop(); cursor; cursor = heap.pop()) {
    const rival = heap.peek();
    while (cursor.segment && (!rival || order(cursor, rival) < 0)) {
      yield positionIn(cursor.segment, cursor.index);
      cursor.advance();
    }
    if (cursor.segment) heap.push(cursor);
  }
}

/** Each chain is some of one input's segments, and the ordinal at which to start in them. */
export function merge(
  chains: (readonly [readonly Segment[], number])[],
  pick: Picker,
  step: Direction,
): Generator<EventPosition> {
  const cursors = chains.flatMap(([segments, ordinal]) =>
    lanesOf(segments).map((lane) => new LaneCursor(segments, lane, ordinal, pick, step)),
  );
  return mergeCursors(cursors, step);
}

function walkFromKey(inputs: readonly Input[], pick: Picker, step: Direction, key: SortKey): Generator<EventPosition> {
  const cursors = inputs.flatMap((input) =>
    lanesOf(input.segments).map((lane) => {
      const isOwn = input.index === key.input && lane === key.lane;
      return new LaneCursor(input.segments, lane, boundary(input, lane, key) - Number(step < 0 && !isOwn), pick, step);
    }),
  );
  return mergeCursors(cursors, step);
}

/** The wanted events from `from` on, itself included; from the first or the last if there is no `from`. */
export function walk(
  inputs: readonly Input[],
  pick: Picker,
  step: Direction,
  from?: EventRef,
): Generator<EventPosition> {
  if (from) return walkFromKey(inputs, pick, step, keyOf(from));
  return merge(
    inputs.map((input) => [input.segments, step > 0 ? 0 : input.total]),
    pick,
    step,
  );
}

/** The wanted events from the first that has reached this time. */
export const walkFromTime = (inputs: readonly Input[], pick: Picker, time: number): Generator<EventPosition> =>
  walkFromKey(inputs, pick, 1, { reached: time, input: -1, lane: 0, ordinal: 0 });

/** Counts the wanted events of a segment from index `from` up to `to`. */
export type RangeCounter = (segment: Segment, from: number, to: number) => number;

/** `ends` has the ordinal at which to stop in each lane. */
function countBefore(segment: Segment, ends: number[], count: RangeCounter): number {
  const { ids, used = [0] } = segment.timing?.lanes ?? {};
  const endOf = (lane: number): number => Math.min(segment.count, ends[lane] - segment.first);
  const last = Math.max(...Array.from(used, endOf));
  if (last <= 0) return 0;
  if (!ids || [...used].every((lane) => endOf(lane) === last)) return count(segment, 0, last);
  let total = 0;
  for (let from = 0, to = 1; from < last; from = to++) {
    if (from >= endOf(ids[from])) continue;
    while (to < last && to < endOf(ids[to])) to++;
    total += count(segment, from, to);
  }
  return total;
}

/** How many wanted events come before this one. */
export function rankOf(inputs: readonly Input[], ref: EventRef, count: RangeCounter): number {
  const key = keyOf(ref);
  return sum(inputs, (input) => {
    const ends = lanesOf(input.segments).map((lane) => boundary(input, lane, key));
    return sum(input.segments, (segment) => countBefore(segment, ends, count));
  });
}
