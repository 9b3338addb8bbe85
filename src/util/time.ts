// Times as a log states them, possibly without a year or a zone.
import { sortedBy } from "./collections.ts";

export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;
/** Every zone in use is a whole number of these from UTC, so an offset fits in a byte. */
export const QUARTER = 15 * MINUTE;
/** The furthest that a zone is from UTC, in quarter hours. */
export const MAX_ZONE = 14 * 4;

/** In place of a zone: the time is a wall clock, read as if it were UTC. */
export const NO_ZONE = -127;
/** In place of a zone: the time is a wall clock with no year, placed in `PLACEHOLDER_YEAR`. */
export const NO_YEAR = -128;
/** A leap year, so that 29 February has a place. */
export const PLACEHOLDER_YEAR = 2000;

/** `time` is in milliseconds since 1970. `zone` is quarter hours east of UTC, `NO_ZONE` or `NO_YEAR`. */
export type Stamp = { time: number; zone: number };

export type TimeRange = { start: number; end: number };

export const byStart = <Range extends TimeRange>(ranges: readonly Range[]): readonly Range[] =>
  sortedBy(ranges, (a, b) => a.start - b.start);

export const hasZone = (zone: number): boolean => zone > NO_ZONE;

export const wallClock = ({ time, zone }: Stamp): number => (hasZone(zone) ? time + zone * QUARTER : time);

const MONTH_STARTS = Array.from({ length: 12 }, (_, month) => Date.UTC(PLACEHOLDER_YEAR, month));

/** The midnight that begins a day of no particular year. Months count from 1. */
export const yearlessDay = (month: number, day: number): number => MONTH_STARTS[month - 1] + (day - 1) * DAY;

export const twoDigits = (text: string, at: number): number => text.charCodeAt(at) * 10 + text.charCodeAt(at + 1) - 528;

const PLACE_VALUES = [100_000, 10_000, 1000, 100, 10, 1];

/** Reads `HH:MM:SS` and any fraction, to the microsecond, as milliseconds since midnight. */
export function timeOfDay(text: string, at: number): number {
  const whole = twoDigits(text, at) * HOUR + twoDigits(text, at + 3) * MINUTE + twoDigits(text, at + 6) * SECOND;
  if (text[at + 8] !== "." && text[at + 8] !== ",") return whole;
  let micros = 0;
  for (let place = 0; place < PLACE_VALUES.length; place++) {
    const digit = text.charCodeAt(at + 9 + place) - 48;
    if (!(digit >= 0 && digit <= 9)) break;
    micros += digit * PLACE_VALUES[place];
  }
  return whole + micros / 1000;
}

const DATED = /\d{4}[-/]\d\d[-/]\d\d[T ]\d\d:\d\d:\d\d(?:[.,]\d+)?(?:Z| ?[+-]\d\d:?\d\d)?/y;
const DATE_AND_CLOCK = "2026-03-04T10:15:02".length;
let lastDate = -1;
let lastMidnight = 0;

/** Reads an ISO 8601 time, or Go's `2026/03/04 10:15:02`, that starts at `at`. */
export function readDated(text: string, at = 0): Stamp | undefined {
  DATED.lastIndex = at;
  if (!DATED.test(text)) return undefined;
  const end = DATED.lastIndex;
  const year = twoDigits(text, at) * 100 + twoDigits(text, at + 2);
  const month = twoDigits(text, at + 5);
  const day = twoDigits(text, at + 8);
  const date = (year * 100 + month) * 100 + day;
  if (date !== lastDate) {
    lastDate = date;
    lastMidnight = Date.UTC(year, month - 1, day);
  }
  const wall = lastMidnight + timeOfDay(text, at + 11);
  if (text[end - 1] === "Z") return { time: wall, zone: 0 };
  const sign = text[end - 3] === ":" ? end - 6 : end - 5;
  if (sign < at + DATE_AND_CLOCK || (text[sign] !== "+" && text[sign] !== "-")) return { time: wall, zone: NO_ZONE };
  const quarters = Math.min(96, Math.round((twoDigits(text, sign + 1) * 60 + twoDigits(text, end - 2)) / 15));
  const zone = text[sign] === "-" ? 0 - quarters : quarters;
  return { time: wall - zone * QUARTER, zone };
}

/** Programs count from 1970 in seconds, milliseconds, microseconds or nanoseconds: the size tells which. */
export function readEpoch(count: number): Stamp {
  const time = count < 1e11 ? count * 1e3 : count < 1e14 ? count : count < 1e17 ? count / 1e3 : count / 1e6;
  return { time, zone: 0 };
}

export const MONTHS = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];

const NAMED_MONTH = /^([A-Z][a-z]{2}) +(\d\d?) (\S+)(?: (\d{4}))?$/;
const MONTH_FIRST = /^(\d\d)\/(\d\d)\/(\d\d) /;

/** As `readDated`, and also `Mar  4 10:15:02.123`, dmesg's `Mar  4 10:15:02 2026` and Ginkgo's `03/04/26 10:15:02`. */
export function readHeaderTime(text: string): Stamp | undefined {
  const named = NAMED_MONTH.exec(text);
  if (!named) return readDated(text.replace(MONTH_FIRST, "20$3/$1/$2 "));
  const [, name, day, clock, year] = named;
  const month = MONTHS.indexOf(name);
  if (month < 0) return undefined;
  const time = Date.UTC(Number(year ?? PLACEHOLDER_YEAR), month, Number(day)) + timeOfDay(clock, 0);
  return { time, zone: year ? NO_ZONE : NO_YEAR };
}
