// Between UTC and the clock on the wall.
import { tzOffset } from "@date-fns/tz/tzOffset";
import { entryOf } from "../../util/collections.ts";
import { DAY, HOUR, hasZone, MAX_ZONE, MINUTE, NO_YEAR, QUARTER, SECOND } from "../../util/time.ts";
import { type AxisTimes, originAt, writerOf } from "./axis.ts";
import { zoneAt } from "./times.ts";
import { inYearNear } from "./years.ts";

/** Neighbouring times are never further out of order than this, unless the clock was changed. */
export const MAX_JITTER = MINUTE;

/** The zones in use that are not a whole number of hours from UTC. */
const ODD_HOURS = [-9.5, -3.5, -2.5, 3.5, 4.5, 5.5, 5.75, 6.5, 8.75, 9.5, 10.5, 12.75, 13.75];

export const isRealOffset = (offset: number): boolean =>
  Math.abs(offset) <= MAX_ZONE * QUARTER && (offset % HOUR === 0 || ODD_HOURS.includes(offset / HOUR));

const MAX_REMEMBERED = 1000;

/** A zone by its IANA name, as `--tz` gives it. */
export class NamedZone {
  readonly #name: string;
  readonly #offsets = new Map<number, number>();

  constructor(name: string) {
    this.#name = name;
  }

  /** How far the wall clock is ahead of UTC. */
  offsetAt(time: number): number {
    const quarter = Math.floor(time / QUARTER);
    if (this.#offsets.size > MAX_REMEMBERED) this.#offsets.clear();
    return entryOf(this.#offsets, quarter, () => tzOffset(this.#name, new Date(time)) * MINUTE);
  }

  /** When the clocks go back an hour happens twice: it is the first, unless the log has already passed that. */
  fromWallClock(wall: number, notBefore = Number.NEGATIVE_INFINITY): number {
    const candidates = [wall - DAY, wall + DAY].map((near) => wall - this.offsetAt(near));
    const real = candidates.filter((time) => time + this.offsetAt(time) === wall);
    return real.find((time) => time >= notBefore) ?? real.at(-1) ?? candidates[0];
  }
}

/**
 * A record that states a zone, between two lines that state none, shows which zone those are in. It need not be the
 * record's own: audit events and JSON logging are always in UTC. `segment` still has its stated times.
 */
export function zoneByNeighbours(segment: AxisTimes): { stated: number; actual: number } | undefined {
  const { times, zones } = segment;
  let [before, zoned] = [-1, -1];
  for (let index = 0; zones.length > 1 && index < times.length; index++) {
    if (Number.isNaN(times[index])) continue;
    if (hasZone(zones[index])) zoned = index;
    else {
      if (before >= 0 && zoned > before) {
        const [start, end] = [before, index].map((at) =>
          zoneAt(segment, at) === NO_YEAR ? inYearNear(times[at], times[zoned]) : times[at],
        );
        const actual = Math.round(((start + end) / 2 - times[zoned]) / QUARTER);
        const wall = times[zoned] + actual * QUARTER;
        const isBetween = wall > start - SECOND && wall < end + SECOND && end - start < QUARTER / 2;
        const writers = new Set([before, zoned, index].map((at) => writerOf(originAt(segment, at))));
        if (isBetween && writers.size === 1 && isRealOffset(actual * QUARTER)) return { stated: zones[zoned], actual };
      }
      before = index;
    }
  }
  return undefined;
}
