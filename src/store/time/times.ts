// Each event's time as its own header and its wrapper state it. `Clock` supplies what they leave out.
import type { Block } from "../../decode/block.ts";
import type { ParsedEvent } from "../../parse/parsed-event.ts";
import { traceStart } from "../../parse/trace/head.ts";
import { NO_YEAR, wallClock } from "../../util/time.ts";
import { completeFromWrapper } from "./wrapper-times.ts";

/** The two halves of each event's `Stamp`. */
export type StatedTimes = {
  times: Float64Array;
  /** One for each event, or a single one that they all share. */
  zones: Int8Array;
  /** The first wall-clock time with a year, and the event that it is near. */
  dated?: { index: number; wall: number };
};

export const zoneAt = ({ zones }: StatedTimes, index: number): number => zones[zones.length > 1 ? index : 0];

function isUniform(zones: Int8Array): boolean {
  for (let index = 1; index < zones.length; index++) if (zones[index] !== zones[0]) return false;
  return true;
}

export class TimesBuilder {
  readonly #times: Float64Array;
  readonly #zones: Int8Array;
  readonly #wrapper: Block["stamps"];
  #firstTrace: StatedTimes["dated"];

  constructor(count: number, wrapper: Block["stamps"]) {
    this.#times = new Float64Array(count);
    this.#zones = new Int8Array(count);
    this.#wrapper = wrapper;
  }

  add(events: ParsedEvent[], first: number): void {
    for (let at = 0; at < events.length; at++) {
      const { record, trace } = events[at];
      const { time, zone } = record.stamp;
      this.#times[first + at] = time;
      this.#zones[first + at] = zone;
      const wall = trace && !this.#firstTrace ? traceStart(trace) : Number.NaN;
      if (!Number.isNaN(wall)) this.#firstTrace = { index: first + at, wall };
    }
  }

  finish(): StatedTimes {
    const [times, zones] = [this.#times, this.#zones];
    if (this.#wrapper) completeFromWrapper({ times, zones }, this.#wrapper);
    return { times, zones: isUniform(zones) ? zones.slice(0, 1) : zones, dated: this.#firstDated() };
  }

  #firstDated(): StatedTimes["dated"] {
    const [times, zones] = [this.#times, this.#zones];
    for (let index = 0; index < (this.#firstTrace?.index ?? times.length); index++) {
      if (zones[index] !== NO_YEAR && !Number.isNaN(times[index]))
        return { index, wall: wallClock({ time: times[index], zone: zones[index] }) };
    }
    return this.#firstTrace;
  }
}
