// How times are written on screen: all by the clock of the first input, with dates if the log is long enough to need them.
import type { Store } from "../../store/store.ts";
import { HOUR, MONTHS, type TimeRange, twoDigits } from "../../util/time.ts";

/** A shorter log that crosses midnight is plain enough without dates. */
const SHORTEST_WITH_DATES = 3 * HOUR;

export class TimeLabels {
  readonly needsDates: boolean;
  readonly #store: Store;

  constructor(store: Store, range = store.timeRange()) {
    this.#store = store;
    this.needsDates =
      range !== undefined &&
      range.end - range.start >= SHORTEST_WITH_DATES &&
      this.date(range.start) !== this.date(range.end);
  }

  /** `26 Feb` */
  day(time: number): string {
    const iso = this.#store.formatTime(time);
    return `${twoDigits(iso, 8)} ${MONTHS[twoDigits(iso, 5) - 1]}`;
  }

  /** `26 Feb 2026` */
  date(time: number): string {
    return `${this.day(time)} ${this.#store.formatTime(time).slice(0, 4)}`;
  }

  /** `04:19:39`, or `04:19:39.878` */
  clock(time: number, hasMilliseconds = false): string {
    return this.#store.formatTime(time).slice(11, hasMilliseconds ? 23 : 19);
  }

  /** The clock, after the day if that is needed: always `width` columns. Nothing for NaN. */
  moment(time: number, hasMilliseconds = false): string {
    if (!Number.isFinite(time)) return "";
    return (this.needsDates ? `${this.day(time).padStart(6)} ` : "") + this.clock(time, hasMilliseconds);
  }

  width(hasMilliseconds = false): number {
    return this.moment(0, hasMilliseconds).length;
  }

  /** `26 Feb 04:19:39–04:20:02` */
  range({ start, end }: TimeRange): string {
    const [from, to] = [this.moment(start).trim(), this.moment(end).trim()];
    if (from === to) return from;
    return this.needsDates && this.day(start) !== this.day(end) ? `${from} – ${to}` : `${from}–${this.clock(end)}`;
  }

  /** `UTC+05:30`. Nothing if the zone is not known. */
  zone(time: number): string {
    const [offset] = /[+-]\d\d:\d\d$/.exec(this.#store.formatTime(time)) ?? [];
    return offset ? `UTC${offset.replace("+00:00", "")}` : "";
  }

  /** How far the clock is ahead of the store's axis. */
  offsetAt(time: number): number {
    return this.#store.inputs[0]?.offsetAt(time) ?? 0;
  }
}
