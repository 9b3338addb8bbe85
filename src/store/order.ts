// The order in which events are shown: each input as it was written, and several inputs merged by time.
// Nothing is sorted or stored for it. Neighbouring times run backwards a little, so inputs are merged by the latest
// time that each has reached, which never falls.
import { Heap } from "heap-js";
import { firstIndex } from "../util/collections.ts";
import type { Input } from "./input.ts";
import { type Segment, timingOf } from "./segment.ts";

/** Names an event for as long as it is kept. */
export type EventRef = { input: Input; ordinal: number };
export type EventPosition = EventRef & { segment: Segment; index: number };
export type Direction = 1 | -1;
/** The nearest wanted event of a segment at or beyond `index`, or -1. */
export type Picker = (segment: Segment, index: number, step: Direction) => number;

export const sameEvent = (a: EventRef | undefined, b: EventRef | undefined): boolean =>
  a?.input === b?.input && a?.ordinal === b?.ordinal;

export const isKept = ({ input, ordinal }: EventRef): boolean => input.placeOf(ordinal) >= 0;

export const placeIn = (segment: Segment, index: number): EventPosition => ({
  input: segment.input,
  ordinal: segment.first + index,
  segment,
  index,
});

/** Finds an event by its number among all those of these segments. */
export function placesByNumber(segments: readonly Segment[]): (number: number) => EventPosition {
  const firsts = [0];
  for (const { count } of segments) firsts.push(firsts[firsts.length - 1] + count);
  return (number) => {
    const place = firstIndex(firsts.length, (at) => firsts[at] > number) - 1;
    return placeIn(segments[place], number - firsts[place]);
  };
}

/** An event that has been let go stands for the oldest that is kept. */
export function placeOf({ input, ordinal }: EventRef): EventPosition | undefined {
  const segment = input.segments[Math.max(0, input.placeOf(ordinal))];
  return segment && placeIn(segment, Math.max(0, ordinal - segment.first));
}

/** NaN in a log that has no times. */
export function timeOf(ref: EventRef): number {
  const place = placeOf(ref);
  return place ? timingOf(place.segment).times[place.index] : Number.NaN;
}

/** Only the segments being merged or shown need these, and each is quick to make again. */
const reachedTimes = new WeakMap<object, WeakRef<Float64Array>>();

function reachedIn(segment: Segment): Float64Array {
  const { times, shifts, reachedBefore } = timingOf(segment);
  let reached = reachedTimes.get(shifts)?.deref();
  if (!reached) {
    reached = new Float64Array(times.length);
    for (let index = 0, latest = reachedBefore; index < times.length; index++) {
      if (times[index] > latest) latest = times[index];
      reached[index] = latest;
    }
    reachedTimes.set(shifts, new WeakRef(reached));
  }
  return reached;
}

function reachedAt(ref: EventRef): number {
  const place = placeOf(ref);
  return place ? reachedIn(place.segment)[place.index] : Number.NEGATIVE_INFINITY;
}

export const compareEvents = (a: EventRef, b: EventRef): number =>
  a.input === b.input ? a.ordinal - b.ordinal : reachedAt(a) - reachedAt(b) || a.input.index - b.input.index;

/** The ordinal of an input's first event that has reached this time, or passed it; one past its last if none has. */
export function ordinalAt(input: Input, time: number, mustPass = false): number {
  const isThere = (reached: number): boolean => (mustPass ? reached > time : reached >= time);
  const segment =
    input.segments[firstIndex(input.segments.length, (place) => isThere(timingOf(input.segments[place]).reached))];
  if (!segment) return input.total;
  const reached = reachedIn(segment);
  return segment.first + firstIndex(segment.count, (index) => isThere(reached[index]));
}

/** The ordinal of an input's first event that is not before `ref`. */
export const ordinalFrom = (input: Input, ref: EventRef): number =>
  input === ref.input ? ref.ordinal : ordinalAt(input, reachedAt(ref), input.index < ref.input.index);

/** Steps through the wanted events of one input. */
class MergeCursor {
  segment: Segment | undefined;
  index = -1;
  readonly #segments: readonly Segment[];
  readonly #pick: Picker;
  readonly #step: Direction;
  #place: number;
  #reached: Float64Array | undefined;

  constructor(segments: readonly Segment[], ordinal: number, pick: Picker, step: Direction) {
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
      const { count } = this.segment;
      const at = this.#step > 0 ? from : Math.min(from, count - 1);
      this.index = at >= 0 && at < count ? this.#pick(this.segment, at, this.#step) : -1;
      if (this.index >= 0) return;
      this.#place += this.#step;
      this.segment = this.#segments[this.#place];
      this.#reached = undefined;
    }
  }
}

/** Each chain is one input's segments, and the ordinal at which to start in them. */
export function* merge(
  chains: (readonly [readonly Segment[], number])[],
  pick: Picker,
  step: Direction,
): Generator<EventPosition> {
  const cursors = chains.map(([segments, ordinal]) => new MergeCursor(segments, ordinal, pick, step));
  const inputOf = (cursor: MergeCursor): number => cursor.segment?.input.index ?? 0;
  const order = (a: MergeCursor, b: MergeCursor): number => step * (a.reached - b.reached || inputOf(a) - inputOf(b));
  const heap = new Heap(order);
  for (const cursor of cursors) if (cursor.segment) heap.push(cursor);
  for (let cursor = heap.pop(); cursor; cursor = heap.pop()) {
    const rival = heap.peek();
    while (cursor.segment && (!rival || order(cursor, rival) < 0)) {
      yield placeIn(cursor.segment, cursor.index);
      cursor.advance();
    }
    if (cursor.segment) heap.push(cursor);
  }
}

/** The wanted events from `from` on, itself included; from the first or the last if there is no `from`. */
export function walk(
  inputs: readonly Input[],
  pick: Picker,
  step: Direction,
  from?: EventRef,
): Generator<EventPosition> {
  const startIn = (input: Input): number => {
    if (!from) return step > 0 ? 0 : input.total;
    return ordinalFrom(input, from) - Number(step < 0 && input !== from.input);
  };
  return merge(
    inputs.map((input) => [input.segments, startIn(input)]),
    pick,
    step,
  );
}
