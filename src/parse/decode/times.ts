import {
  HOUR,
  NO_YEAR,
  NO_ZONE,
  readDated,
  readEpoch,
  type Stamp,
  timeOfDay,
  twoDigits,
  yearlessDay,
} from "../stamp.ts";

const MONTHS = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];
const SYSLOG_CLOCK_AT = "Mar 04 ".length;
const STERN = /^\d\d-\d\d \d\d:\d\d:\d\d/;
const DASHBOARD = /^([A-Z][a-z]{2}) (\d\d?), (\d{4}) @ (\d\d:\d\d:\d\d(?:\.\d+)?)$/;
const AZURE_PORTAL = /^(\d\d?)\/(\d\d?)\/(\d{4}),? (\d\d?)(:\d\d:\d\d(?:\.\d+)?) ([AP])M$/;

const monthOf = (text: string): number => MONTHS.indexOf(text.slice(0, 3)) + 1;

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

/** Reads a time in any form that a wrapper writes. */
export function readWrapperTime(text: string): Stamp | undefined {
  if (text[4] === "-") return readDated(text);
  if (text[3] === " " && text[SYSLOG_CLOCK_AT + 2] === ":") {
    return yearless(monthOf(text), Number(text.slice(4, 6)), timeOfDay(text, SYSLOG_CLOCK_AT));
  }
  const count = Number(text);
  if (count > 0 && count < 1e19) return readEpoch(count);
  if (STERN.test(text)) return yearless(twoDigits(text, 0), twoDigits(text, 3), timeOfDay(text, 6));
  return readSpreadsheetTime(text);
}
