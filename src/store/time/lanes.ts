// How one input is put in order of time. Its events are dealt into lanes, each of which keeps the order of the file,
// and lanes are merged as inputs are. Most inputs have one lane: a pod gets another only when it is found to lag.
// Neighbouring times run backwards a little, so an event is merged by the latest time that its lane has reached.
import { entryOf } from "../../util/collections.ts";
import { MINUTE, SECOND } from "../../util/time.ts";
import { type AxisTimes, countAfter, eventsAfter, originAt, writerOf } from "./axis.ts";

/** Some logs have only whole seconds, so less than one is no lag. */
const MIN_LAG = SECOND;
/** A unit that begins this far behind its host's journal was saved by itself, and appended. */
const MIN_UNIT_LAG = MINUTE;
/** An event is misdated if it leaps ahead by this, and one of the next `LOOKAHEAD` comes back. */
const LEAP = MINUTE;
const LOOKAHEAD = 16;
/** Further origins stay in the order of the file. */
const MAX_ORIGINS = 4096;
const NEVER = Number.NEGATIVE_INFINITY;

/** A pod or a journal: its lane, the time of its last event, and what the lane had reached by then. */
type Writer = { lane: number; time: number; reached: number };
type Lane = { reached: number; last: Writer | undefined };
/** `writers` has an entry for each origin and each host. */
type LaneState = { lanes: Lane[]; writers: Map<string, Writer> };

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
  const copies = new Map<Writer, Writer>();
  const copy = (writer: Writer): Writer => entryOf(copies, writer, () => ({ ...writer }));
  return {
    lanes: lanes.map(({ reached, last }) => ({ reached, last: last && copy(last) })),
    writers: new Map(Array.from(writers, ([name, writer]) => [name, copy(writer)])),
  };
}

function writerFor({ writers }: LaneState, origin: string, time: number, lane: number): Writer {
  const name = writers.size < MAX_ORIGINS || writers.has(origin) ? origin : "";
  return entryOf(writers, name, () => {
    const journal = writers.get(writerOf(name));
    const writer = journal && !(journal.time - time >= MIN_UNIT_LAG) ? journal : { lane, time: NEVER, reached: NEVER };
    writers.set(writerOf(name), writer);
    return writer;
  });
}

function comesBack(segments: readonly AxisTimes[], index: number, reached: number, { writers }: LaneState): boolean {
  const writer = writers.get(originAt(segments[0], index));
  for (const [segment, at] of eventsAfter(segments, index, LOOKAHEAD)) {
    const time = segment.times[at];
    const isBack = time < segments[0].times[index] - LEAP && time >= reached - LEAP;
    if (isBack && writers.get(originAt(segment, at)) === writer) return true;
  }
  return false;
}

/** Deals the events of the first of these segments. The others are only looked ahead into. */
export function dealLanes(segments: readonly AxisTimes[], before: LaneState): Lanes {
  const { times, origins } = segments[0];
  const after = copyOf(before);
  const { lanes } = after;
  const from = lanes.map(({ reached }) => reached);
  const ids = origins || lanes.length > 1 ? new Uint16Array(times.length) : undefined;
  const byOrigin: Writer[] = [];
  const misdated = new Set<number>();
  let isProvisional = false;
  for (let index = 0; index < times.length; index++) {
    const time = times[index];
    const id = origins ? origins.ids[index] : 0;
    byOrigin[id] ??= writerFor(after, origins?.names[id] ?? "", time, lanes.length - 1);
    const writer = byOrigin[id];
    const { last } = lanes[writer.lane];
    // A writer whose own clock has stepped back is not lagging.
    if (last && last !== writer && last.time - time >= MIN_LAG && writer.time - time < MIN_LAG) {
      writer.lane = lanes.push({ reached: writer.reached, last: undefined }) - 1;
      from.push(writer.reached);
    }
    if (ids) ids[index] = writer.lane;
    const lane = lanes[writer.lane];
    if (time > lane.reached + LEAP) {
      if (comesBack(segments, index, lane.reached, after)) {
        writer.reached = lane.reached;
        misdated.add(index);
        continue;
      }
      isProvisional ||= countAfter(segments, index) < LOOKAHEAD;
    }
    if (time > lane.reached) lane.reached = time;
    lane.last = writer;
    writer.time = time;
    writer.reached = lane.reached;
  }
  const to = lanes.map(({ reached }) => reached);
  const used = new Set(lanes.length > 1 ? ids : [0]);
  return { ids: lanes.length > 1 ? ids : undefined, used, from, to, misdated, isProvisional, before, after };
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
