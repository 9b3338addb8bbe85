// Moves one segment's stated times to the store's axis, by adding the year and taking off the zone.
import { DAY, hasZone, NO_YEAR, NO_ZONE, PLACEHOLDER_YEAR, QUARTER, SECOND } from "../../util/time.ts";
import { type AxisTimes, countAfter, eventsAfter, originAt, writerOf } from "./axis.ts";
import { fillGaps, type LastEvent, NO_EVENT } from "./gaps.ts";
import { zoneAt } from "./times.ts";
import { countYears, inYear, isSameDay, NO_YEARS, type YearCount } from "./years.ts";
import { MAX_JITTER, type NamedZone } from "./zone.ts";

/** What is known of a whole input. */
export type Calendar = {
  firstYear: number;
  named: NamedZone | undefined;
  /** That of the times that state no zone: all of them or, if `followsStated`, those before the first that does. */
  offset: number | undefined;
  followsStated: boolean;
};

/** What one segment hands on to the next. `zone` is the last that was stated, and `time` the last on the axis. */
export type Progress = { event: LastEvent; years: YearCount; zone: number; time: number };

export const NO_PROGRESS: Progress = {
  event: NO_EVENT,
  years: NO_YEARS,
  zone: NO_ZONE,
  time: Number.NEGATIVE_INFINITY,
};

export type Settlement = {
  before: Progress;
  after: Progress;
  /** The events that state no time. */
  gaps: Uint32Array;
  /** Whether it was settled for want of events that may yet follow. */
  isProvisional: boolean;
  /** Whether the log has a 29 February, and the year that it was given has none. */
  lacksLeapDay: boolean;
};

export const UNSETTLED: Settlement = {
  before: NO_PROGRESS,
  after: NO_PROGRESS,
  gaps: new Uint32Array(0),
  isProvisional: false,
  lacksLeapDay: false,
};

const LEAP_DAY = Date.UTC(PLACEHOLDER_YEAR, 1, 29);
/** A machine that starts with a wrong date has set its clock within this many events. */
const MAX_MISDATED = 2000;

class Settler implements Settlement {
  readonly before: Progress;
  readonly after: Progress;
  readonly gaps: Uint32Array;
  isProvisional: boolean;
  lacksLeapDay = false;
  readonly #segments: readonly AxisTimes[];
  readonly #calendar: Calendar;
  #nextZoned = -1;

  constructor(segments: readonly AxisTimes[], before: Progress, calendar: Calendar) {
    const { indexes, isProvisional, last } = fillGaps(segments, before.event);
    this.before = before;
    this.after = { ...before, event: last };
    this.gaps = indexes;
    this.isProvisional = isProvisional;
    this.#segments = segments;
    this.#calendar = calendar;
  }

  run(): void {
    const [segment] = this.#segments;
    const { times } = segment;
    const { named } = this.#calendar;
    Object.assign(segment, { shifts: [], earliest: Number.POSITIVE_INFINITY, latest: Number.NEGATIVE_INFINITY });
    for (let index = 0; index < times.length; ) {
      if (Number.isNaN(times[index])) {
        index++;
        continue;
      }
      // Whole seconds keep the arithmetic exact.
      const stated = Math.floor(times[index] / SECOND) * SECOND;
      const zone = zoneAt(segment, index);
      const wall = zone === NO_YEAR ? this.#withYear(stated, index) : stated;
      if (hasZone(zone)) this.after.zone = zone;
      const offset = hasZone(zone) ? (named?.offsetAt(stated) ?? zone * QUARTER) : this.#offsetOf(wall, index);
      const by = hasZone(zone) ? 0 : wall - (offset ?? 0) - stated;
      const last = segment.shifts.at(-1);
      if (last?.by !== by || last.offset !== offset) segment.shifts.push({ index, by, offset });
      index = shiftQuarter(segment, index, by);
      this.after.time = times[index - 1];
    }
  }

  #withYear(yearless: number, index: number): number {
    const [segment] = this.#segments;
    const originBefore = (): string => (index ? originAt(segment, index - 1) : (this.before.event.origin ?? ""));
    this.after.years = countYears(this.after.years, yearless, {
      isAnotherWriter: () => writerOf(originAt(segment, index)) !== writerOf(originBefore()),
      comesBackTo: (time) => this.#comesBackTo(time, index),
    });
    const wall = inYear(yearless, this.#calendar.firstYear + this.after.years.passed);
    this.lacksLeapDay ||= yearless >= LEAP_DAY && yearless < LEAP_DAY + DAY && new Date(wall).getUTCDate() !== 29;
    return wall;
  }

  #comesBackTo(yearless: number, index: number): boolean {
    for (const [segment, at] of eventsAfter(this.#segments, index, MAX_MISDATED)) {
      if (isSameDay(segment.times[at], yearless)) return true;
    }
    this.isProvisional ||= countAfter(this.#segments, index) < MAX_MISDATED;
    return false;
  }

  /** The last stated zone holds, unless only the next one keeps the log in order: then the clocks have changed. */
  #offsetOf(wall: number, index: number): number | undefined {
    const { named, offset, followsStated } = this.#calendar;
    const notBefore = this.after.time - MAX_JITTER;
    if (named) return wall - named.fromWallClock(wall, notBefore);
    if (!followsStated || !hasZone(this.after.zone)) return offset;
    const [segment] = this.#segments;
    const { times } = segment;
    this.#nextZoned = Math.max(this.#nextZoned, index);
    while (this.#nextZoned < times.length && !hasZone(zoneAt(segment, this.#nextZoned))) this.#nextZoned++;
    const fits = (zone: number): boolean =>
      wall - zone * QUARTER >= notBefore && wall - zone * QUARTER <= times[this.#nextZoned] + MAX_JITTER;
    const next = zoneAt(segment, this.#nextZoned);
    return (!fits(this.after.zone) && fits(next) ? next : this.after.zone) * QUARTER;
  }
}

/** Where times stop running forwards in one zone and one quarter of an hour, within which no date or offset changes. */
function endOfQuarter(times: Float64Array, zones: Int8Array, first: number): number {
  const from = Math.floor(times[first] / QUARTER) * QUARTER;
  const isMixed = zones.length > 1;
  let high = times[first];
  let index = first;
  for (; index < times.length && !(isMixed && zones[index] !== zones[first]); index++) {
    const time = times[index];
    if (!(time >= from && time < from + QUARTER && time >= high - MAX_JITTER)) break;
    if (time > high) high = time;
  }
  return index;
}

/** Gives the range of the shifted times. */
function shift(times: Float64Array, first: number, end: number, by: number): [earliest: number, latest: number] {
  let low = times[first];
  let high = low;
  for (let index = first; index < end; index++) {
    const time = times[index];
    if (time > high) high = time;
    else if (time < low) low = time;
    times[index] = time + by;
  }
  return [low + by, high + by];
}

/** Shifts the times of one quarter of an hour, and gives the next index. */
function shiftQuarter(segment: AxisTimes, first: number, by: number): number {
  const end = endOfQuarter(segment.times, segment.zones, first);
  const [earliest, latest] = shift(segment.times, first, end, by);
  segment.earliest = Math.min(segment.earliest, earliest);
  segment.latest = Math.max(segment.latest, latest);
  return Math.max(end, first + 1);
}

/** Settles the first of these segments in place. The others, still as stated, are only looked ahead into. */
export function settle(segments: readonly AxisTimes[], before: Progress, calendar: Calendar): Settlement {
  const settler = new Settler(segments, before, calendar);
  settler.run();
  const { after, gaps, isProvisional, lacksLeapDay } = settler;
  return { before, after, gaps, isProvisional, lacksLeapDay };
}

/** Gives a segment its stated times back. */
export function unsettle({ times, shifts }: AxisTimes, { gaps }: Settlement): void {
  shifts.forEach(({ index, by }, run) => {
    const end = shifts[run + 1]?.index ?? times.length;
    for (let at = index; at < end; at++) times[at] -= by;
  });
  for (const index of gaps) times[index] = Number.NaN;
}
