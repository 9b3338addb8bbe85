// The year of times that are written without one. A "yearless" time is one placed in `PLACEHOLDER_YEAR`.
import { DAY, PLACEHOLDER_YEAR } from "../../util/time.ts";

export const YEAR = 365.2425 * DAY;
/** Files joined in the wrong order step back by up to this. A longer step back is a step forward, over New Year. */
const MAX_STEP_BACK = 31 * DAY;
/** Likewise, but from January to December. */
const MAX_STEP_BACK_OVER_NEW_YEAR = 7 * DAY;

export const yearsBetween = (from: number, to: number): number => Math.round((to - from) / YEAR);

let recent = { day: Number.NaN, year: 0, shift: 0 };

/** 29 February becomes 1 March in a year that has none. */
export function inYear(yearless: number, year: number): number {
  const day = Math.floor(yearless / DAY) * DAY;
  if (day !== recent.day || year !== recent.year)
    recent = { day, year, shift: new Date(day).setUTCFullYear(year) - day };
  return yearless + recent.shift;
}

export const inYearNear = (yearless: number, near: number): number =>
  inYear(yearless, PLACEHOLDER_YEAR + yearsBetween(yearless, near));

/** How far a log has got through the calendar. */
export type YearCount = {
  /** The New Years between its first yearless time and its last. */
  passed: number;
  first: number;
  last: number;
  /** Where it stood before its last long jump. A log that comes back there had a wrong clock in between. */
  beforeJump?: { passed: number; last: number };
};

export const NO_YEARS: YearCount = { passed: 0, first: Number.NaN, last: Number.NaN };

export const isSameDay = (a: number, b: number): boolean => Math.abs(a - b) < DAY;

/** Questions about the event in hand, which are asked only after a long jump. */
export type JumpContext = { isAnotherWriter(): boolean; comesBackTo(yearless: number): boolean };

function passedAfterJump({ passed, first, last, beforeJump }: YearCount, next: number, context: JumpContext): number {
  if (beforeJump && isSameDay(next, beforeJump.last)) return beforeJump.passed;
  // The logs of several pods in one file cover much the same time.
  if (context.isAnotherWriter()) return yearsBetween(next, (first + last + passed * YEAR) / 2);
  if (next > last) return next - last > YEAR - MAX_STEP_BACK_OVER_NEW_YEAR ? passed - 1 : passed;
  return last - next < YEAR - MAX_STEP_BACK && context.comesBackTo(last) ? passed : passed + 1;
}

/** A log runs forwards, however sparse it is. */
export function countYears(count: YearCount, next: number, context: JumpContext): YearCount {
  const { passed, first, last, beforeJump } = count;
  if (Math.abs(next - last) > MAX_STEP_BACK)
    return { passed: passedAfterJump(count, next, context), first, last: next, beforeJump: { passed, last } };
  return { passed, first: Number.isNaN(first) ? next : first, last: next, beforeJump };
}
