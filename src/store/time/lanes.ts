// How one input is put in order of time. Its events are dealt into lanes, each of which keeps the order of the file,
// and lanes are merged as inputs are. Most inputs have one lane: a pod gets another only when it is found to lag.
// Neighbouring times run backwards a little, so an event is merged by the latest time that its lane has reached.
import { entryOf } from "../../util/collections.ts";
import { MINUTE, SECOND } from "../../util/time.ts";
import { type AxisTimes, countAfter, originAt, writerOf } from "./axis.ts";

/** Some logs have only whole seconds, so less than one is no lag. */
const MIN_LAG = SECOND;
/** A unit that begins this far behind its host's journal was saved by itself, and appended. */
const MIN_UNIT_LAG = MINUTE;
/** An event is misdated if it leaps ahead by this, and one of the next `LOOKAHEAD` comes back. */
const LEAP = MINUTE;
const LOOKAHEAD = 16;
/** Further origins stay in the order of the file. */
const MAX_ORIGINS = 4096;
const MAX_LANES = 4096;
const NEVER = Number.NEGATIVE_INFINITY;

/** A pod or a journal: its lane, the time of its last event, and what the lane had reached by then. */
type WriterState = { lane: number; time: number; reached: number };
type Lane = { reached: number; last: WriterState | undefined };
/** `writers` has an entry for each origin and each host. */
type LaneState = { lanes: Lane[]; writers: Map<string, WriterState> };

/** The lanes of one segment. */
export type Lanes = {
  /** Each event's lane. Absent if all are in the first. */
  ids: Uint16Array | undefined;
  used: Set<number>;
  /** The time that each lane had reached before the segment, and after it. */
  from: number[];
  to: number[];
  misdated: Set<number>;
  /** Whether the segment ends too soon after a leap to tell if that event is misdated. */
  isProvisional: boolean;
  before: LaneState;
  after: LaneState;
};

export const NO_LANES: LaneState = { lanes: [{ reached: NEVER, last: undefined }], writers: new Map() };

export const UNDEALT: Lanes = {
  ids: undefined,
  used: new Set(),
  from: [],
  to: [],
  misdated: new Set(),
  isProvisional: false,
  before: NO_LANES,
  after: NO_LANES,
};

function copyOf({ lanes, writers }: LaneState): LaneState {
  const copies = new Map<WriterState, WriterState>();
  const copy = (writer: WriterState): WriterState => entryOf(copies, writer, () => ({ ...writer }));
  return {
    lanes: lanes.map(({ reached, last }) => ({ reached, last: last && copy(last) })),
    writers: new Map(Array.from(writers, ([name, writer]) => [name, copy(writer)])),
  };
}

function writerFor({ writers }: LaneState, origin: string, time: number, lane: number): WriterState {
  const known = writers.get(origin);
  if (known) return known;
  const name = writers.size < MAX_ORIGINS ? origin : "";
  return entryOf(writers, name, () => {
    const journal = writers.get(writerOf(name));
    const writer = journal && !(journal.time - time >= MIN_UNIT_LAG) ? journal : { lane, time: NEVER, reached: NEVER };
    writers.set(writerOf(name), writer);
    return writer;
  });
}

function comesBack(segments: readonly AxisTimes[], index: number, reached: number, { writers }: LaneState): boolean {
  const writer = writers.get(originAt(segments[0], index));
  const leapt = segments[0].times[index];
  let isBack = false;
  for (let place = 0, at = index + 1, left = LOOKAHEAD; place < segments.length && left; place++, at = 0) {
    const segment = segments[place];
    for (; at < segment.times.length && left; at++, left--) {
      const time = segment.times[at];
      const comes = time < leapt - LEAP && time >= reached - LEAP;
      if (comes === isBack || writers.get(originAt(segment, at)) !== writer) continue;
      // At the start there is no time to come back to, and one line that is dated behind must not pass for a return.
      if (reached !== NEVER) return true;
      isBack = comes;
    }
  }
  return isBack;
}

/** Follows a writer's events up to `end`, or to one that leaps ahead of its lane. Gives the index at which it stopped. */
function advance(times: Float64Array, start: number, end: number, writer: WriterState, lane: Lane): number {
  let reached = Math.max(lane.reached, Number.isNaN(times[start]) ? NEVER : times[start]);
  let index = start + 1;
  for (; index < end && !(times[index] > reached + LEAP); index++) if (times[index] > reached) reached = times[index];
  lane.reached = writer.reached = reached;
  lane.last = writer;
  writer.time = times[index - 1];
  return index;
}

function endOfOrigin({ times, origins }: AxisTimes, start: number): number {
  if (!origins) return times.length;
  let end = start + 1;
  while (end < times.length && origins.ids[end] === origins.ids[start]) end++;
  return end;
}

/** A writer whose own clock has stepped back is not lagging. */
const lags = (writer: WriterState, time: number, { last }: Lane): boolean =>
  last !== undefined && last !== writer && last.time - time >= MIN_LAG && writer.time - time < MIN_LAG;

/** Deals the events of the first of these segments. The others are only looked ahead into. */
export function dealLanes(segments: readonly AxisTimes[], before: LaneState): Lanes {
  const [segment] = segments;
  const { times } = segment;
  const after = copyOf(before);
  const { lanes } = after;
  const from = lanes.map(({ reached }) => reached);
  const dealt: Lanes = { ...UNDEALT, used: new Set(), misdated: new Set(), from, before, after };
  for (let index = 0, end = 0; index < times.length; ) {
    if (index === end) end = endOfOrigin(segment, index);
    const time = times[index];
    const writer = writerFor(after, originAt(segment, index), time, lanes.length - 1);
    if (lanes.length < MAX_LANES && lags(writer, time, lanes[writer.lane])) {
      writer.lane = lanes.push({ reached: writer.reached, last: undefined }) - 1;
      from.push(writer.reached);
    }
    const lane = lanes[writer.lane];
    const leaps = time > lane.reached + LEAP;
    const start = index;
    dealt.isProvisional ||= leaps && countAfter(segments, index) < LOOKAHEAD;
    if (leaps && comesBack(segments, index, lane.reached, after)) {
      dealt.misdated.add(index++);
      writer.reached = lane.reached;
    } else index = advance(times, index, end, writer, lane);
    dealt.used.add(writer.lane);
    if (writer.lane) dealt.ids = (dealt.ids ?? new Uint16Array(times.length)).fill(writer.lane, start, index);
  }
  dealt.to = lanes.map(({ reached }) => reached);
  return dealt;
}

/** For each event, the time that its lane has reached, which never falls. */
export function reachedTimes({ times }: AxisTimes, { ids, from, misdated }: Lanes): Float64Array {
  const byLane = Float64Array.from(from);
  const reached = new Float64Array(times.length);
  for (let index = 0; index < times.length; index++) {
    const lane = ids ? ids[index] : 0;
    if (times[index] > byLane[lane] && !(misdated.size && misdated.has(index))) byLane[lane] = times[index];
    reached[index] = byLane[lane];
  }
  return reached;
}
