// klog does not say its zone, and an audit log is in UTC. Opened together, they would be merged hours apart. One
// request that both logs have gives the difference.
import { hasZone, QUARTER } from "../parse/stamp.ts";
import type { Input } from "./input.ts";
import { numeric, type Segment, timingOf } from "./segment.ts";
import { yearShift, yearsBetween } from "./times.ts";

export type Alignment = { input: Input; years: number; offset: number };

/** Reading every audit id of two large logs would double the time to open them, so only their ends are compared. */
const SEGMENTS_AT_EACH_END = 8;
const MAX_OFFSET = 56 * QUARTER;

type Indexer = (segment: Segment) => Promise<unknown>;

async function timesById({ segments }: Input, indexIds: Indexer): Promise<Map<number, number>> {
  const times = new Map<number, number>();
  for (const segment of new Set([
    ...segments.slice(0, SEGMENTS_AT_EACH_END),
    ...segments.slice(-SEGMENTS_AT_EACH_END),
  ])) {
    await indexIds(segment);
    const { indexes, numbers } = numeric(segment, "auditKey");
    for (const [at, key] of numbers.entries()) times.set(key, timingOf(segment).times[indexes[at]]);
  }
  return times;
}

function alignmentOf(input: Input, own: Map<number, number>, known: Map<number, number>): Alignment | undefined {
  for (const [key, wall] of own) {
    const utc = known.get(key);
    if (utc === undefined) continue;
    const years = yearsBetween(wall, utc);
    const offset = Math.round((wall + yearShift(wall, years) - utc) / QUARTER) * QUARTER;
    if (Math.abs(offset) <= MAX_OFFSET) return { input, years, offset };
  }
  return undefined;
}

/** What the inputs that know their zone say about those that do not. */
export async function alignments(inputs: readonly Input[], indexIds: Indexer): Promise<Alignment[]> {
  const zoned = inputs.filter(({ clock }) => !clock.hasYearless && hasZone(clock.lastZone));
  const unzoned = inputs.filter(({ clock }) => clock.isWallClock);
  if (!zoned.length || !unzoned.length) return [];
  const known = new Map<number, number>();
  for (const input of zoned) for (const [key, time] of await timesById(input, indexIds)) known.set(key, time);
  const found: Alignment[] = [];
  for (const input of known.size ? unzoned : []) {
    const alignment = alignmentOf(input, await timesById(input, indexIds), known);
    if (alignment && (alignment.years || alignment.offset)) found.push(alignment);
  }
  return found;
}
