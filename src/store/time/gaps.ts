// An event with no time of its own takes that of the one before it or, at the start of a log or a pod, the one after.
import { NO_ZONE, type Stamp } from "../../util/time.ts";
import { type AxisTimes, eventsAfter, originAt } from "./axis.ts";
import { zoneAt } from "./times.ts";

/** The last event of the segments so far. */
export type LastEvent = Stamp & { origin: string | undefined };

export const NO_EVENT: LastEvent = { time: Number.NaN, zone: NO_ZONE, origin: undefined };

/** `indexes` are the events that were given a time. It is provisional if a later segment may have a better one. */
export type Gaps = { indexes: Uint32Array; isProvisional: boolean; last: LastEvent };

const stampAt = (segment: AxisTimes, index: number): Stamp => ({
  time: segment.times[index],
  zone: zoneAt(segment, index),
});

/** The next time before the origin changes, or any next time if `isAny`. Null if the events run out first. */
function nextStamp(segments: readonly AxisTimes[], index: number, isAny: boolean): Stamp | undefined | null {
  const origin = originAt(segments[0], index);
  for (const [segment, at] of eventsAfter(segments, index)) {
    if (!isAny && originAt(segment, at) !== origin) return undefined;
    if (!Number.isNaN(segment.times[at])) return stampAt(segment, at);
  }
  return null;
}

/** A loop over every event stands alone, where V8 keeps it optimised whatever the shapes of its caller's objects. */
function nextGap(times: Float64Array, from: number): number {
  let index = from;
  while (index < times.length && !Number.isNaN(times[index])) index++;
  return index;
}

/** Fills the first of these segments in place. The others are only looked ahead into. */
export function fillGaps(segments: readonly AxisTimes[], before: LastEvent): Gaps {
  const [segment] = segments;
  const { times } = segment;
  const indexes: number[] = [];
  let isProvisional = false;
  for (let index = nextGap(times, 0); index < times.length; index = nextGap(times, index + 1)) {
    let stamp = index ? stampAt(segment, index - 1) : before;
    const originBefore = index ? originAt(segment, index - 1) : before.origin;
    if (!isProvisional && originAt(segment, index) !== originBefore) {
      const next = nextStamp(segments, index, Number.isNaN(stamp.time));
      isProvisional = next === null;
      stamp = next ?? stamp;
    }
    if (Number.isNaN(stamp.time)) continue;
    if (segment.zones.length < times.length && segment.zones[0] !== stamp.zone)
      segment.zones = new Int8Array(times.length).fill(segment.zones[0]);
    times[index] = stamp.time;
    segment.zones[segment.zones.length > 1 ? index : 0] = stamp.zone;
    indexes.push(index);
  }
  const last = { ...stampAt(segment, times.length - 1), origin: originAt(segment, times.length - 1) };
  return { indexes: Uint32Array.from(indexes), isProvisional, last };
}
