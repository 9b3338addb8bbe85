// klog states no year and no zone, and audit logs and etcd state both. Opened together they could be merged hours or
// years apart, so those that do not say take the word of those that do.
import { DAY, MINUTE, QUARTER, SECOND, type TimeRange } from "../../util/time.ts";
import type { Input } from "../input.ts";
import { timeRangeOf } from "../segment.ts";
import type { Alignment } from "./clock.ts";
import { type Indexer, provenOffset, readRequests } from "./offsets.ts";
import { YEAR, yearsBetween } from "./years.ts";
import { isRealOffset } from "./zone.ts";

/** Logs this near in the calendar are of one year. */
const SAME_SEASON = 31 * DAY;
/** Logs that begin or end this near each other are on one clock. */
const TOGETHER = QUARTER / 2;
/** To reveal an offset that no log states, both ends must be this near, in logs of at least this length. */
const CLOSE_TOGETHER = 2 * MINUTE;
const MIN_LENGTH = 20 * SECOND;

function rangeOf({ segments, clock }: Input): TimeRange | undefined {
  const range = timeRangeOf(segments.filter(({ timing }) => timing));
  return range && { start: range.start, end: Math.max(range.start, clock.reached) };
}

const moved = ({ start, end }: TimeRange, by: number): TimeRange => ({ start: start + by, end: end + by });
/** Negative if they overlap. */
const gapBetween = (a: TimeRange, b: TimeRange): number => Math.max(a.start - b.end, b.start - a.end);
const union = (ranges: TimeRange[]): TimeRange =>
  ranges.reduce((a, b) => ({ start: Math.min(a.start, b.start), end: Math.max(a.end, b.end) }));
const areTogether = (a: TimeRange, b: TimeRange): boolean =>
  Math.abs(a.start - b.start) < TOGETHER || Math.abs(a.end - b.end) < TOGETHER;

/** The fewest years that bring a log near one that has a year. */
function yearsOut(own: TimeRange, dated: TimeRange[]): number {
  const candidates = dated.flatMap((other) =>
    [0, yearsBetween(own.start, other.start), yearsBetween(own.end, other.end)].filter(
      (years) => gapBetween(moved(own, years * YEAR), other) < SAME_SEASON,
    ),
  );
  return candidates.sort((a, b) => Math.abs(a) - Math.abs(b))[0] ?? 0;
}

/** The offset at which two logs both begin and end together. */
function offsetByEnds(wall: TimeRange, utc: TimeRange): number | undefined {
  const offset = Math.round((wall.start - utc.start) / QUARTER) * QUARTER;
  const apart = Math.max(Math.abs(wall.start - offset - utc.start), Math.abs(wall.end - offset - utc.end));
  return isRealOffset(offset) && apart < CLOSE_TOGETHER && utc.end - utc.start >= MIN_LENGTH ? offset : undefined;
}

/** A log whose place on the axis is known, and the offset of its clock. */
type Anchor = { range: TimeRange; offset: number; hasWallClock: boolean };

/** Works out the offsets of the logs that state none. */
class Offsets {
  readonly found = new Map<Input, number>();
  /** By their wall clocks. */
  readonly waiting: Map<Input, TimeRange>;
  readonly #anchors: Anchor[];

  constructor(waiting: Map<Input, TimeRange>, anchors: Anchor[]) {
    this.waiting = waiting;
    this.#anchors = anchors;
  }

  /** The offsets that the other logs have, those of logs that are written by the wall clock first. */
  get #candidates(): number[] {
    const ranked = this.#anchors.toSorted((a, b) => Number(b.hasWallClock) - Number(a.hasWallClock));
    return [...new Set([...ranked.map(({ offset }) => offset), 0])];
  }

  settle(input: Input, offset: number): void {
    this.#anchors.push({ range: moved(this.waiting.get(input) as TimeRange, -offset), offset, hasWallClock: true });
    this.found.set(input, offset);
    this.waiting.delete(input);
  }

  /** Settles each log that begins or ends with a settled one, at an offset that some log has. */
  spread(): void {
    for (let count = 0; count !== this.waiting.size; ) {
      count = this.waiting.size;
      for (const [input, wall] of this.waiting) {
        const offset = this.#offsetWhere(wall, areTogether);
        if (offset !== undefined) this.settle(input, offset);
      }
    }
  }

  /** Settles the logs that begin and end with the settled ones, at any offset. Gives those it took. */
  matchEnds(): Input[] {
    const ranges = this.#anchors.map(({ range }) => range);
    const inputs = [...this.waiting.keys()];
    const shared = inputs.length ? offsetByEnds(union([...this.waiting.values()]), union(ranges)) : undefined;
    for (const [input, wall] of this.waiting) {
      const offset = shared ?? ranges.map((range) => offsetByEnds(wall, range)).find((each) => each !== undefined);
      if (offset !== undefined) this.settle(input, offset);
    }
    this.spread();
    return inputs.filter((input) => this.found.has(input));
  }

  /** For a log that nothing settles: an offset at which it at least overlaps another. */
  likeliest(wall: TimeRange): number {
    const fallback = this.#anchors.find(({ hasWallClock }) => hasWallClock)?.offset ?? 0;
    return this.#offsetWhere(wall, (a, b) => gapBetween(a, b) <= 0) ?? fallback;
  }

  #offsetWhere(wall: TimeRange, fits: (a: TimeRange, b: TimeRange) => boolean): number | undefined {
    return this.#candidates.find((offset) => this.#anchors.some(({ range }) => fits(moved(wall, -offset), range)));
  }
}

/** Moves one input's times, in place of any earlier alignment. */
export type Aligner = (input: Input, alignment: Alignment) => void;

function rangesOf(inputs: readonly Input[]): Map<Input, TimeRange> {
  const ranges = inputs.map((input) => [input, rangeOf(input)] as const);
  return new Map(ranges.flatMap(([input, range]) => (range ? [[input, range]] : [])));
}

function alignYears(inputs: readonly Input[], align: Aligner): Map<Input, number> {
  const isAssumed = ({ clock }: Input): boolean => clock.hasYearless && !clock.knowsYear;
  const dated = [...rangesOf(inputs.filter((input) => !isAssumed(input))).values()];
  const years = new Map<Input, number>();
  for (const [input, range] of rangesOf(inputs.filter(isAssumed))) years.set(input, yearsOut(range, dated));
  for (const [input, count] of years) align(input, { years: count, offset: undefined });
  return years;
}

/** Gives the inputs whose offset is not certain, each with the one that it was given. */
export async function alignInputs(
  inputs: readonly Input[],
  index: Indexer,
  align: Aligner,
): Promise<Map<Input, number>> {
  for (const input of inputs) align(input, { years: 0, offset: undefined });
  const years = alignYears(inputs, align);
  const zoned = rangesOf(inputs.filter(({ clock }) => clock.knowsZone));
  const unzoned = rangesOf(inputs.filter(({ clock }) => !clock.knowsZone));
  if (!zoned.size || !unzoned.size) return new Map();
  const anchors = Array.from(zoned, ([input, range]) => ({
    range,
    offset: input.offsetAt(range.end) ?? 0,
    hasWallClock: input.clock.hasZoneless,
  }));
  const offsets = new Offsets(unzoned, anchors);
  const known = await readRequests([...zoned.keys()], index);
  for (const input of unzoned.keys()) {
    const offset = await provenOffset(input, known, index);
    if (offset !== undefined) offsets.settle(input, offset);
  }
  offsets.spread();
  const doubts = new Map(offsets.matchEnds().map((input) => [input, offsets.found.get(input) ?? 0]));
  for (const [input, wall] of offsets.waiting) doubts.set(input, offsets.likeliest(wall));
  for (const [input, offset] of [...offsets.found, ...doubts])
    align(input, { years: years.get(input) ?? 0, offset: offset || undefined });
  return doubts;
}
