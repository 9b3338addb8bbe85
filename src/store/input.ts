import type { Source, SourceState } from "../sources/source.ts";
import { firstIndex } from "../util/collections.ts";
import { Instances } from "./instances.ts";
import type { Segment } from "./segment.ts";
import { writerOf } from "./time/axis.ts";
import type { Clock, Timing } from "./time/clock.ts";

/** A journal that is in order for this many events is taken to be one journal, and is printed as it is read. */
const LONG_JOURNAL = 100_000;

/** One source's events, in the order in which they were written. */
export class Input {
  readonly source: Source;
  readonly name: string;
  /** Its place among the store's inputs, which breaks ties of time. */
  readonly index: number;
  readonly clock: Clock;
  readonly instances: Instances;
  readonly segments: Segment[] = [];
  /** Those of the segments that have one, which are the last. */
  readonly timings: Timing[] = [];
  /** For a chain of rotated files: each one's name, and the ordinal of its first event. */
  readonly files: { first: number; name: string }[] = [];
  state: SourceState = "reading";
  detail?: string;
  /** Whether all that was written before it was opened has been indexed. */
  isCaughtUp = false;
  /** The bytes indexed where they lie, which the source knows nothing of. */
  bytesInPlace = 0;
  /** How many events it has had, with those that were let go. */
  total = 0;

  constructor(source: Source, index: number, clock: Clock) {
    this.source = source;
    this.name = source.name;
    this.index = index;
    this.clock = clock;
    this.instances = new Instances(source.location);
  }

  /** The index of the segment that holds this event; -1 if it has been let go. */
  segmentIndexOf(ordinal: number): number {
    return firstIndex(this.segments.length, (place) => this.segments[place].first > ordinal) - 1;
  }

  /** The file in which an event's line is counted, if that is not the one that the input is named after. */
  fileOf(ordinal: number): string | undefined {
    const name = this.files.findLast(({ first }) => first <= ordinal)?.name;
    return name && !this.name.endsWith(name) ? name : undefined;
  }

  get laneCount(): number {
    return this.segments.at(-1)?.timing?.lanes.to.length ?? 1;
  }

  /** Whether events still to be read may belong before those that have been, as when pods follow one another. */
  get mayBeReordered(): boolean {
    const origins = this.segments.flatMap((segment) => segment.origins?.names.filter(Boolean) ?? []);
    const isLongJournal = this.total >= LONG_JOURNAL && origins.every((origin) => writerOf(origin) !== origin);
    return this.laneCount > 1 || (origins.length > 0 && !isLongJournal);
  }

  /** How far the log's own clock is ahead of the axis at this time, if that is known. */
  offsetAt(time: number): number | undefined {
    if (this.clock.named) return this.clock.named.offsetAt(time);
    if (this.clock.separateOffset !== undefined) return this.clock.separateOffset;
    if (this.clock.offsets.size === 1) return this.clock.offsets.values().next().value;
    const { segments } = this;
    const place = firstIndex(segments.length, (at) => (segments[at].timing?.latest ?? 0) >= time);
    const timing = segments[Math.min(place, segments.length - 1)]?.timing;
    if (!timing) return undefined;
    const { shifts, times } = timing;
    return shifts[Math.max(0, firstIndex(shifts.length, (at) => times[shifts[at].index] > time) - 1)]?.offset;
  }

  fromWallClock(wall: number): number {
    return this.clock.named?.fromWallClock(wall) ?? wall - (this.offsetAt(wall - (this.offsetAt(wall) ?? 0)) ?? 0);
  }
}
