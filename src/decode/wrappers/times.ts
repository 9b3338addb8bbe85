import {
  HOUR,
  MONTHS,
  NO_YEAR,
  NO_ZONE,
  readDated,
  readEpoch,
  SECOND,
  type Stamp,
  timeOfDay,
  twoDigits,
  yearlessDay,
} from "../../util/time.ts";

const SYSLOG_CLOCK_AT = "Mar 04 ".length;
const STERN = /^\d\d-\d\d \d\d:\d\d:\d\d/;
const DASHBOARD = /^([A-Z][a-z]{2}) (\d\d?), (\d{4}) @ (\d\d:\d\d:\d\d(?:\.\d+)?)$/;
const AZURE_PORTAL = /^(\d\d?)\/(\d\d?)\/(\d{4}),? (\d\d?)(:\d\d:\d\d(?:\.\d+)?) ([AP])M$/;

const monthOf = (text: string, at = 0): number => MONTHS.indexOf(text.slice(at, at + 3)) + 1;

function yearless(month: number, day: number, clock: number): Stamp | undefined {
  const time = yearlessDay(month, day) + clock;
  return Number.isNaN(time) ? undefined : { time, zone: NO_YEAR };
}

function readSpreadsheetTime(text: string): Stamp | undefined {
  const dashboard = DASHBOARD.exec(text);
  if (dashboard) {
    const [, month, day, year, clock] = dashboard;
    return { time: Date.UTC(+year, monthOf(month) - 1, +day) + timeOfDay(clock, 0), zone: NO_ZONE };
  }
  const portal = AZURE_PORTAL.exec(text);
  if (!portal) return undefined;
  const [, month, day, year, hour, rest, half] = portal;
  const hours = (+hour % 12) + (half === "P" ? 12 : 0);
  return { time: Date.UTC(+year, +month - 1, +day) + hours * HOUR + timeOfDay(`00${rest}`, 0), zone: NO_ZONE };
}

/** journalctl ends a time with the zone's abbreviation. `UTC` and `+08` state an offset, and `CST` does not. */
const withLongZone = (time: string): string => time.replace(/ (?:UTC|GMT)$/, "Z").replace(/ [+-]\d\d$/, "$&00");

/** Reads a time in any form that a wrapper writes. */
export function readWrapperTime(text: string, at = 0, end = text.length): Stamp | undefined {
  if (text[at + 4] === "-") {
    const endsWithZone = text[end - 4] === " ";
    return endsWithZone ? readDated(withLongZone(text.slice(at, end))) : readDated(text, at);
  }
  // A paste may have lost the space that pads the day.
  const clock = at + SYSLOG_CLOCK_AT - Number(text[at + SYSLOG_CLOCK_AT + 1] === ":");
  if (text[at + 3] === " " && text[clock + 2] === ":") {
    return yearless(monthOf(text, at), Number(text.slice(at + 4, clock)), timeOfDay(text, clock));
  }
  const time = text.slice(at, end);
  const count = Number(time);
  if (count > 0 && count < 1e19) return readEpoch(count);
  if (STERN.test(time)) return yearless(twoDigits(time, 0), twoDigits(time, 3), timeOfDay(time, 6));
  return readSpreadsheetTime(time);
}

const HAS_FRACTION = /[.,]\d|^\d{13}/;

/** The lines of one message are written at once, so a line stamped a second after the last is another message. */
export function isLaterWrite(before: string | undefined, time: string | undefined): boolean {
  if (before === undefined || time === undefined || before === time) return false;
  const gap = (readWrapperTime(time)?.time ?? Number.NaN) - (readWrapperTime(before)?.time ?? Number.NaN);
  return gap >= (HAS_FRACTION.test(time) ? SECOND : 2 * SECOND);
}
