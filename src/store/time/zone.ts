// Between the store's time axis and the clock on the wall. The axis is UTC where the zone is known.
import { tzOffset } from "@date-fns/tz/tzOffset";
import { DAY, hasZone, MINUTE, QUARTER } from "../../util/time.ts";

/** What is known of a log's zone besides what its events state: an IANA name, an offset in milliseconds, or nothing. */
export class Zone {
  readonly given: string | number | undefined;
  #last = { quarter: Number.NaN, offset: 0 };

  constructor(given: string | number | undefined) {
    this.given = given;
  }

  /** How far the wall clock is ahead of the axis, for an event that stated `zone`. Nothing if that is unknown. */
  offsetAt(time: number, zone: number): number | undefined {
    if (typeof this.given !== "string") return this.given ?? (hasZone(zone) ? zone * QUARTER : undefined);
    const quarter = Math.floor(time / QUARTER);
    if (quarter !== this.#last.quarter) this.#last = { quarter, offset: tzOffset(this.given, new Date(time)) * MINUTE };
    return this.#last.offset;
  }

  /** When the clocks go back an hour happens twice: it is the first, unless the log has already passed that. */
  fromWallClock(wall: number, zone: number, notBefore = Number.NEGATIVE_INFINITY): number {
    const candidates = [wall - DAY, wall + DAY].map((near) => wall - (this.offsetAt(near, zone) ?? 0));
    const real = candidates.filter((time) => time + (this.offsetAt(time, zone) ?? 0) === wall);
    return real.find((time) => time >= notBefore) ?? real.at(-1) ?? candidates[0];
  }
}
