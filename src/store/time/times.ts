// Each event's time as its own header and its wrapper give it. The clock settles the rest later.
import type { Block } from "../../decode/block.ts";
import type { ParsedEvent } from "../../parse/parsed-event.ts";
import { traceStart } from "../../parse/trace/head.ts";
import { DAY, hasZone, NO_YEAR, NO_ZONE, QUARTER, SECOND, type Stamp, wallClock } from "../../util/time.ts";

export type StatedTimes = {
  times: Float64Array;
  /** One for each event, or a single one that they all share. */
  zones: Int8Array;
  /** The first wall-clock time with a year, and the event that it is near. */
  dated?: { index: number; wall: number };
};

export const zoneAt = ({ zones }: StatedTimes, index: number): number => zones[zones.length > 1 ? index : 0];

const YEAR = 365.2425 * DAY;
export const yearsBetween = (from: number, to: number): number => Math.round((to - from) / YEAR);

/** What to add to a time to move it by whole years. */
export function yearShift(time: number, years: number): number {
  const moved = new Date(time);
  const from = moved.getTime();
  return moved.setUTCFullYear(moved.getUTCFullYear() + years) - from;
}

/** A wrapper stamps a line within moments of its being written, so a larger gap says nothing about the zone. */
const MAX_WRAPPER_DELAY = 10 * SECOND;
const MAX_ZONE = 14 * 4;

export class TimesBuilder {
  readonly #times: Float64Array;
  readonly #zones: Int8Array;
  readonly #wrapper: Block["stamps"];
  #dated: StatedTimes["dated"];
  #zone = NO_ZONE;
  #shifted = { day: Number.NaN, years: 0, by: 0 };

  constructor(count: number, wrapper: Block["stamps"]) {
    this.#times = new Float64Array(count);
    this.#zones = new Int8Array(count);
    this.#wrapper = wrapper;
  }

  add(events: ParsedEvent[], first: number): void {
    for (let index = 0; index < events.length; index++) this.#addOne(events[index], first + index);
  }

  #addOne(event: ParsedEvent, index: number): void {
    let stamp = event.record.stamp;
    if (this.#wrapper)
      stamp = this.#completed(stamp, { time: this.#wrapper.times[index], zone: this.#wrapper.zones[index] });
    this.#times[index] = stamp.time;
    this.#zones[index] = stamp.zone;
    if (this.#dated) return;
    const wall = event.trace ? traceStart(event.trace) : stamp.zone === NO_YEAR ? Number.NaN : wallClock(stamp);
    if (!Number.isNaN(wall)) this.#dated = { index, wall };
  }

  finish(): StatedTimes {
    const zones = this.#zones;
    return { times: this.#times, zones: isUniform(zones) ? zones.slice(0, 1) : zones, dated: this.#dated };
  }

  /** The record keeps its own clock, and takes from the wrapper only the year and the zone that it lacks. */
  #completed(own: Stamp, wrapper: Stamp): Stamp {
    if (Number.isNaN(own.time)) return wrapper;
    if (hasZone(own.zone) || wrapper.zone === NO_YEAR || Number.isNaN(wrapper.time)) return own;
    const wall = own.zone === NO_YEAR ? this.#inYearOf(own.time, wrapper.time) : own.time;
    if (!hasZone(wrapper.zone)) return { time: wall, zone: NO_ZONE };
    const apart = Math.round((wall - wrapper.time) / QUARTER);
    const agree = Math.abs(wall - apart * QUARTER - wrapper.time) < MAX_WRAPPER_DELAY && Math.abs(apart) <= MAX_ZONE;
    if (agree) this.#zone = apart;
    const zone = hasZone(this.#zone) ? this.#zone : wrapper.zone;
    return { time: wall - zone * QUARTER, zone };
  }

  #inYearOf(yearless: number, near: number): number {
    const day = Math.floor(yearless / DAY);
    const years = yearsBetween(yearless, near);
    if (day !== this.#shifted.day || years !== this.#shifted.years) {
      this.#shifted = { day, years, by: yearShift(yearless, years) };
    }
    return yearless + this.#shifted.by;
  }
}

function isUniform(zones: Int8Array): boolean {
  for (let index = 1; index < zones.length; index++) if (zones[index] !== zones[0]) return false;
  return true;
}
