// Puts an input's times on the store's axis. klog has no year and no zone, and the first word of either may come far
// down the file, so the segments before it are then settled again.
import type { Block } from "../../decode/block.ts";
import { hasZone, MAX_ZONE, NO_YEAR, QUARTER } from "../../util/time.ts";
import type { AxisTimes } from "./axis.ts";
import { dealLanes, type Lanes, NO_LANES, UNDEALT } from "./lanes.ts";
import { type Calendar, NO_PROGRESS, type Settlement, settle, UNSETTLED, unsettle } from "./settle.ts";
import { type StatedTimes, zoneAt } from "./times.ts";
import { yearsBetween } from "./years.ts";
import { type NamedZone, zoneByNeighbours } from "./zone.ts";

export type Timing = AxisTimes & { settlement: Settlement; lanes: Lanes };

/** What other inputs show of one that does not say: how many years its assumed year is out, and its offset. */
export type Alignment = { years: number; offset: number | undefined };

const NOT_ALIGNED: Alignment = { years: 0, offset: undefined };

/** Far enough to reach a leap year. */
const MAX_YEARS_BACK = 9;

const isProvisional = ({ settlement, lanes }: Timing): boolean => settlement.isProvisional || lanes.isProvisional;

export class Clock {
  /** False while the year is only assumed. */
  knowsYear: boolean;
  hasYearless = false;
  /** Whether some event has a time without a zone. */
  hasZoneless = false;
  readonly named: NamedZone | undefined;
  readonly #writtenBy: () => number;
  #firstYear: number;
  /** What was added to `#firstYear` on the word of events that the next ones may show to be misdated. */
  #provisionalYears = 0;
  #firstOffset: number | undefined;
  /** Whether the lines that state no zone are in that of those that do. Undefined until neighbours show. */
  #sharesZone: boolean | undefined;
  #firstDate: number | undefined;
  #alignment = NOT_ALIGNED;
  /** The newest segment's, which is remembered even when the segment has been let go. */
  #last: Timing | undefined;
  /** Those that are provisional or lack a leap day, which spares each new segment a search of all the others. */
  readonly #doubtful = new Set<Timing>();
  /** Every offset that an event has been given. */
  readonly offsets = new Set<number | undefined>();

  /** `writtenBy` is a time by which the whole log had been written. */
  constructor(year: number | undefined, named: NamedZone | undefined, writtenBy: () => number) {
    this.knowsYear = year !== undefined;
    this.named = named;
    this.#writtenBy = (): number => writtenBy() + MAX_ZONE * QUARTER;
    this.#firstYear = year ?? new Date(this.#writtenBy()).getUTCFullYear();
  }

  /** Whether the log itself or `--tz` gives the zone. If not, and if it is not aligned, its axis is its wall clock. */
  get knowsZone(): boolean {
    return this.named !== undefined || this.#firstOffset !== undefined;
  }

  /** The log's latest time, leaving out any line that is stamped far ahead of those after it. */
  get reached(): number {
    return Math.max(...(this.#last?.lanes.to ?? []));
  }

  /** The offset of the lines that state no zone, if the records among them are in another. */
  get separateOffset(): number | undefined {
    return this.#sharesZone === false ? this.#firstOffset : undefined;
  }

  /** Whether the year and the zone are known, so that no later segment can change them. */
  get isSettled(): boolean {
    const isZoneSure = this.named !== undefined || !this.hasZoneless || this.#sharesZone !== undefined;
    return this.#last !== undefined && this.knowsZone && isZoneSure && (this.knowsYear || !this.hasYearless);
  }

  /** Settles a new segment's times in place. Those of `earlier` may have moved too, from the place `movedFrom` on. */
  add(
    stated: StatedTimes,
    origins: Block["origins"],
    earlier: readonly Timing[],
    replacesLast: boolean,
  ): { timing: Timing; movedFrom: number } {
    const side = replacesLast ? "before" : "after";
    const settlement = { ...UNSETTLED, before: this.#last?.settlement[side] ?? NO_PROGRESS };
    const lanes = { ...UNDEALT, before: this.#last?.lanes[side] ?? NO_LANES };
    const timing: Timing = { ...stated, origins, shifts: [], earliest: 0, latest: 0, settlement, lanes };
    const timings = [...earlier, timing];
    this.#forgetGone(earlier, replacesLast);
    this.#last = timing;
    const hasTime = stated.times.some((time) => !Number.isNaN(time));
    const provisional = this.#firstDoubtful(earlier, ({ settlement }) => hasTime && settlement.isProvisional);
    let movedFrom = this.#learnZone(timing) || this.#provisionalYears ? 0 : provisional;
    this.#firstYear -= this.#provisionalYears;
    this.#provisionalYears = 0;
    this.#settle(timings, movedFrom);
    for (let tries = 0; !this.knowsYear && tries < MAX_YEARS_BACK; tries++) {
      const years = this.#yearsOut(timings);
      if (!years) break;
      this.#firstYear += years;
      if (!this.knowsYear && [...this.#doubtful].some(isProvisional)) this.#provisionalYears += years;
      movedFrom = 0;
      this.#settle(timings, 0);
    }
    return { timing, movedFrom };
  }

  /** Takes other logs' word in place of any that was taken before. Says whether the times moved. */
  align(timings: readonly Timing[], { years, offset }: Alignment): boolean {
    if (years === this.#alignment.years && offset === this.#alignment.offset) return false;
    this.#alignment = { years, offset };
    this.#settle(timings, 0);
    return true;
  }

  /** Says whether what it learns moves the times of earlier segments. */
  #learnZone(stated: AxisTimes): boolean {
    const { times, zones } = stated;
    const wasWaiting = this.hasZoneless && !this.knowsZone;
    this.hasYearless ||= zones.includes(NO_YEAR);
    this.hasZoneless ||=
      !zones.every(hasZone) && times.some((time, index) => !Number.isNaN(time) && !hasZone(zoneAt(stated, index)));
    const zone = this.knowsZone ? undefined : zones.find(hasZone);
    if (zone !== undefined) this.#firstOffset = zone * QUARTER;
    const shown = this.#sharesZone === undefined && zoneByNeighbours(stated);
    if (shown) this.#sharesZone = shown.actual === shown.stated;
    if (!shown || this.#sharesZone) return wasWaiting && this.knowsZone;
    this.#firstOffset = shown.actual * QUARTER;
    return true;
  }

  /** How far the assumed year is from that of the log's first date or, with none, from a possible one. */
  #yearsOut(timings: readonly Timing[]): number {
    const newest = timings[timings.length - 1];
    const from = this.#firstDate === undefined ? (newest.dated?.index ?? 0) : 0;
    this.#firstDate ??= newest.dated?.wall;
    if (this.#firstDate === undefined) {
      const isImpossible =
        this.reached > this.#writtenBy() || [...this.#doubtful].some(({ settlement }) => settlement.lacksLeapDay);
      return isImpossible && !this.#alignment.years ? -1 : 0;
    }
    const nearest = this.hasYearless && timings.findLast(({ zones }) => zones.includes(NO_YEAR));
    if (!nearest) return 0;
    this.knowsYear = true;
    this.#firstYear += this.#alignment.years;
    this.#alignment = { ...this.#alignment, years: 0 };
    const { times, zones } = nearest;
    const start = nearest === newest ? from : times.length - 1;
    const after = zones.length > 1 ? zones.indexOf(NO_YEAR, start) : start;
    return yearsBetween(times[after < 0 ? zones.lastIndexOf(NO_YEAR) : after], this.#firstDate);
  }

  #settle(timings: readonly Timing[], from: number): void {
    const calendar: Calendar = {
      firstYear: this.#firstYear + this.#alignment.years,
      named: this.named,
      offset: this.#firstOffset ?? this.#alignment.offset,
      followsStated: this.#sharesZone !== false,
    };
    const moving = timings.slice(from);
    for (const timing of moving) unsettle(timing, timing.settlement);
    moving.forEach((timing, place) => {
      const before = moving[place - 1]?.settlement.after ?? timing.settlement.before;
      timing.settlement = settle(moving.slice(place), before, calendar);
    });
    if (from === 0) this.offsets.clear();
    for (const { shifts } of moving) for (const { offset } of shifts) this.offsets.add(offset);
    this.#deal(timings, from);
  }

  #deal(timings: readonly Timing[], movedFrom: number): void {
    const provisional = this.#firstDoubtful(timings, ({ lanes }) => lanes.isProvisional);
    for (let place = Math.min(movedFrom, provisional); place < timings.length; place++) {
      // What was reached in segments that have been let go is not moved with the rest.
      const first = movedFrom === 0 && timings.length > 1 ? NO_LANES : timings[0].lanes.before;
      const timing = timings[place];
      timing.lanes = dealLanes(timings.slice(place), timings[place - 1]?.lanes.after ?? first);
      if (isProvisional(timing) || timing.settlement.lacksLeapDay) this.#doubtful.add(timing);
      else this.#doubtful.delete(timing);
    }
  }

  /** Only the oldest segments are let go, and only the newest is replaced. */
  #forgetGone(kept: readonly Timing[], replacesLast: boolean): void {
    if (replacesLast && this.#last) this.#doubtful.delete(this.#last);
    for (const timing of this.#doubtful) {
      if (kept.includes(timing)) return;
      this.#doubtful.delete(timing);
    }
  }

  /** The place of the first doubtful one that passes the test, or else how many there are. */
  #firstDoubtful(timings: readonly Timing[], test: (timing: Timing) => boolean): number {
    const places = [...this.#doubtful].filter(test).map((timing) => timings.lastIndexOf(timing));
    return Math.min(timings.length, ...places.filter((place) => place >= 0));
  }
}
