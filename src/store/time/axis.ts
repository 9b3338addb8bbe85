// A segment's times on the store's axis, which is UTC where the zone is known and otherwise the wall clock.
import type { Block } from "../../decode/block.ts";
import { firstIndex } from "../../util/collections.ts";
import type { StatedTimes } from "./times.ts";

/** From `index` on, `by` was added to the stated times, and the log's clock is `offset` ahead of the axis, if known. */
export type Shift = { index: number; by: number; offset: number | undefined };

export type AxisTimes = StatedTimes & {
  origins: Block["origins"];
  shifts: Shift[];
  earliest: number;
  latest: number;
};

export const offsetOf = ({ shifts }: AxisTimes, index: number): number | undefined =>
  shifts[firstIndex(shifts.length, (at) => shifts[at].index > index) - 1]?.offset;

export const originAt = ({ origins }: AxisTimes, index: number): string => origins?.names[origins.ids[index]] ?? "";

/** Who keeps an origin's lines in order: the pod, or for `host/unit` the host, whose units share one journal. */
export const writerOf = (origin: string): string => origin.slice(0, origin.indexOf("/") + 1) || origin;

/** The events that follow one of the first segment, up to `limit` of them. */
export function* eventsAfter(
  segments: readonly AxisTimes[],
  index: number,
  limit = Number.POSITIVE_INFINITY,
): Generator<[AxisTimes, number]> {
  let [from, left] = [index + 1, limit];
  for (const segment of segments) {
    for (let at = from; at < segment.times.length; at++) {
      if (left-- <= 0) return;
      yield [segment, at];
    }
    from = 0;
  }
}

export const countAfter = (segments: readonly AxisTimes[], index: number): number =>
  segments.reduce((count, { times }) => count + times.length, -index - 1);
