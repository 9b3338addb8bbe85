import type { Source, SourceState } from "../sources/source.ts";
import { firstIndex } from "../util/collections.ts";
import { NO_ZONE } from "../util/time.ts";
import { Instances } from "./instances.ts";
import type { Segment } from "./segment.ts";
import type { Clock } from "./time/clock.ts";

/** One source's events, in the order in which they were written. */
export class Input {
  readonly source: Source;
  readonly name: string;
  /** Its place among the store's inputs, which breaks ties of time. */
  readonly index: number;
  readonly clock: Clock;
  readonly instances: Instances;
  readonly segments: Segment[] = [];
  /** For a chain of rotated files: each one's name, and the ordinal of its first event. */
  readonly files: { first: number; name: string }[] = [];
  state: SourceState = "reading";
  detail?: string;
  /** Whatever had been written before it was opened has been indexed. */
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
  placeOf(ordinal: number): number {
    return firstIndex(this.segments.length, (place) => this.segments[place].first > ordinal) - 1;
  }

  /** The file in which an event's line is counted, if that is not the one that the input is named after. */
  fileOf(ordinal: number): string | undefined {
    const name = this.files.findLast(({ first }) => first <= ordinal)?.name;
    return name && !this.name.endsWith(name) ? name : undefined;
  }

  /** How far the log's own clock is ahead of the axis, for an event that stated `zone`, if that is known. */
  offsetAt(time: number, zone = this.clock.lastZone): number | undefined {
    return this.clock.zone.offsetAt(time, this.clock.isWallClock ? NO_ZONE : zone);
  }

  fromWallClock(wall: number): number {
    return this.clock.zone.fromWallClock(wall, this.clock.isWallClock ? NO_ZONE : this.clock.lastZone);
  }
}
