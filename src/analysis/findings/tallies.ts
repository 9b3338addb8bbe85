// What the events of some bursts come to, read from their segments' columns.

import type { Clue } from "../../kinds/clue.ts";
import type { Coded, Whole } from "../../store/columns.ts";
import { coded, durationAt } from "../../store/read-column.ts";
import type { Segment } from "../../store/segment.ts";
import { addCounts } from "../../util/collections.ts";
import type { Burst, Testimony } from "./sightings.ts";

/** How long the slowest of a burst's requests took. */
export function worstMsIn({ testimony: { segment, indexes }, from, count }: Burst): number {
  let worst = 0;
  for (let at = from; at < from + count; at++) worst = Math.max(worst, durationAt(segment, indexes[at]) || 0);
  return worst;
}

type Counted = { counts: number[]; testimony: Testimony; ids: Whole };

function countBySegment(bursts: Burst[], columnOf: (segment: Segment) => Coded): Iterable<Counted> {
  const bySegment = new Map<Segment, Counted>();
  let last: Counted | undefined;
  for (const { testimony, from, count } of bursts) {
    const { segment, indexes } = testimony;
    if (last?.testimony.segment !== segment) {
      const { ids, values } = columnOf(segment);
      last = bySegment.get(segment) ?? { counts: new Array<number>(values.length).fill(0), testimony, ids };
      bySegment.set(segment, last);
    }
    for (let at = from; at < from + count; at++) last.counts[last.ids[indexes[at]]]++;
  }
  return bySegment.values();
}

function tallyIn<Value>(
  bursts: Burst[],
  columnOf: (segment: Segment) => Coded,
  valuesOf: (testimony: Testimony) => Value[],
): Map<Value, number> {
  const tally = new Map<Value, number>();
  for (const { testimony, counts } of countBySegment(bursts, columnOf)) addCounts(tally, valuesOf(testimony), counts);
  return tally;
}

/** How many of the bursts' events have each clue. */
export const cluesIn = (bursts: Burst[]): Map<Clue, number> =>
  tallyIn(
    bursts,
    (segment) => coded(segment, "clue"),
    ({ clues }) => clues,
  );

const stalledNamespaces = (segment: Segment): Coded =>
  coded(segment, segment.columns.stalled ? "stalled" : "namespace");

/** How many of a stall's requests were in each namespace. */
export const namespacesIn = (bursts: Burst[]): Map<string | null, number> =>
  tallyIn(bursts, stalledNamespaces, ({ segment }) => stalledNamespaces(segment).values);
