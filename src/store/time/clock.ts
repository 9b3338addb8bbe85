// Puts an input's times on the store's axis. klog has no year, and the first word of one may come far down the file,
// so what is added to each time is recorded and can be taken off again.
import { DAY, HOUR, hasZone, NO_YEAR, NO_ZONE, PLACEHOLDER_YEAR, QUARTER } from "../../util/time.ts";
import { type StatedTimes, yearShift, yearsBetween, zoneAt } from "./times.ts";
import { Zone } from "./zone.ts";

export type Timing = StatedTimes & {
  /** From each `index` on, `by` was added. */
  shifts: { index: number; by: number }[];
  earliest: number;
  latest: number;
  /** The latest time of the input up to the start, and up to the end, of this segment. Merging goes by these. */
  reachedBefore: number;
  reached: number;
};

/** Months that jump further than this have crossed New Year. */
const NEW_YEAR_JUMP = 270 * DAY;
/** A clock of unknown zone can be this far ahead of UTC. */
const FURTHEST_ZONE = 14 * HOUR;
const LEAP_DAY = Date.UTC(PLACEHOLDER_YEAR, 1, 29);
const MAX_YEARS_BACK = 9;

/** Moves the times from `first` on while they share its zone and quarter. Widens `range`, and gives the next index. */
function shiftQuarter(
  times: Float64Array,
  zones: Int8Array,
  first: number,
  from: number,
  by: number,
  range: Float64Array,
): number {
  const isMixed = zones.length > 1;
  let index = first;
  for (; index < times.length && !(isMixed && zones[index] !== zones[first]); index++) {
    const time = times[index];
    if (Number.isNaN(from) ? !Number.isNaN(time) : !(time >= from && time < from + QUARTER)) break;
    times[index] = time + by;
    if (time + by < range[0]) range[0] = time + by;
    if (time + by > range[1]) range[1] = time + by;
  }
  return Math.max(index, first + 1);
}

export class Clock {
  /** False while the year is only assumed. */
  knowsYear: boolean;
  hasYearless = false;
  /** What the latest event stated. */
  lastZone = NO_ZONE;
  zone: Zone;
  readonly #writtenBy: () => number;
  #firstYear: number;
  #year = 0;
  #lastYearless = Number.NaN;
  #lastStated = Number.NaN;
  #isImpossible = false;

  /** `writtenBy` is a time by which the whole log had been written. */
  constructor(year: number | undefined, zone: Zone, writtenBy: () => number) {
    this.knowsYear = year !== undefined;
    this.zone = zone;
    this.#writtenBy = writtenBy;
    this.#firstYear = this.#year = year ?? new Date(writtenBy() + FURTHEST_ZONE).getUTCFullYear();
  }

  /** Settles a new segment's times in place. `isRevised` says that those of the earlier segments moved too. */
  add(
    stated: StatedTimes,
    earlier: () => Timing[],
    previous: Timing | undefined,
  ): { timing: Timing; isRevised: boolean } {
    this.#fillGaps(stated);
    this.hasYearless ||= stated.zones.includes(NO_YEAR);
    const timing: Timing = { ...stated, shifts: [], earliest: 0, latest: 0, reachedBefore: 0, reached: 0 };
    this.#settle(timing, previous);
    let isRevised = false;
    for (let tries = 0; !this.knowsYear && tries < MAX_YEARS_BACK; tries++) {
      const years = this.#yearsOut(timing);
      if (!years) break;
      this.#settleAgain([...earlier(), timing], years);
      isRevised = true;
    }
    this.lastZone = zoneAt(timing, timing.times.length - 1);
    return { timing, isRevised };
  }

  /** Takes another log's word for the year and the zone. */
  align(timings: Timing[], years: number, offset: number): void {
    this.zone = new Zone(offset);
    this.#settleAgain(timings, this.knowsYear ? 0 : years);
    this.knowsYear = true;
  }

  #yearsOut(timing: Timing): number {
    const { zones, dated, times } = timing;
    if (!dated || !zones.includes(NO_YEAR)) return this.#isImpossible ? -1 : 0;
    const after = zones.length > 1 ? zones.indexOf(NO_YEAR, dated.index) : dated.index;
    this.knowsYear = true;
    return yearsBetween(times[after < 0 ? zones.lastIndexOf(NO_YEAR) : after], dated.wall);
  }

  /** An event with no time of its own takes its neighbour's. */
  #fillGaps({ times, zones }: StatedTimes): void {
    let time = this.#lastStated;
    let zone = this.lastZone;
    this.#lastStated = times[times.length - 1];
    if (!times.includes(Number.NaN)) return;
    if (Number.isNaN(time)) {
      const first = times.findIndex((each) => !Number.isNaN(each));
      if (first >= 0) [time, zone] = [times[first], zoneAt({ times, zones }, first)];
    }
    for (let index = 0; index < times.length; index++) {
      const at = zones.length > 1 ? index : 0;
      if (Number.isNaN(times[index])) {
        times[index] = time;
        zones[at] = zone;
      }
      time = times[index];
      zone = zones[at];
    }
    this.#lastStated = time;
  }

  #settleAgain(timings: Timing[], years: number): void {
    this.#firstYear += years;
    this.#year = this.#firstYear;
    this.#lastYearless = Number.NaN;
    this.#isImpossible = false;
    timings.forEach((timing, place) => {
      const { times, shifts } = timing;
      shifts.forEach(({ index, by }, run) => {
        for (let at = index; at < (shifts[run + 1]?.index ?? times.length); at++) times[at] -= by;
      });
      this.#settle(timing, timings[place - 1]);
    });
  }

  #settle(timing: Timing, previous: Timing | undefined): void {
    const { times, zones } = timing;
    const reachedBefore = previous?.reached ?? Number.NEGATIVE_INFINITY;
    const shifts: Timing["shifts"] = [];
    const range = Float64Array.of(Number.POSITIVE_INFINITY, Number.NEGATIVE_INFINITY);
    for (let index = 0; index < times.length; ) {
      // One shift holds for a quarter of an hour at least, which is as often as a zone can change.
      const from = Math.floor(times[index] / QUARTER) * QUARTER;
      const by = Number.isNaN(from) ? 0 : this.#shiftAt(from, zoneAt(timing, index), Math.max(reachedBefore, range[1]));
      if (by !== shifts.at(-1)?.by) shifts.push({ index, by });
      index = shiftQuarter(times, zones, index, from, by, range);
    }
    const [earliest, latest] = range;
    Object.assign(timing, { shifts, earliest, latest, reachedBefore, reached: Math.max(reachedBefore, latest) });
  }

  /** Whether this input's axis is its wall clock, even for the few records in it that state a zone. */
  get isWallClock(): boolean {
    return this.hasYearless && this.zone.given === undefined;
  }

  #shiftAt(time: number, zone: number, reached: number): number {
    if (hasZone(zone)) return this.isWallClock ? zone * QUARTER : 0;
    const wall = zone === NO_YEAR ? this.#withYear(time) : time;
    return this.zone.fromWallClock(wall, zone, reached - 2 * QUARTER) - time;
  }

  #withYear(yearless: number): number {
    const jump = yearless - this.#lastYearless;
    if (Math.abs(jump) > NEW_YEAR_JUMP) this.#year -= Math.sign(jump);
    this.#lastYearless = yearless;
    const wall = yearless + yearShift(yearless, this.#year - PLACEHOLDER_YEAR);
    const isMissingLeapDay = yearless >= LEAP_DAY && yearless < LEAP_DAY + DAY && new Date(wall).getUTCDate() !== 29;
    this.#isImpossible ||= isMissingLeapDay || wall > this.#writtenBy() + FURTHEST_ZONE;
    return wall;
  }
}
