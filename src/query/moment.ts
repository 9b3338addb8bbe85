// Times as people type them: `04:19`, `2026-02-26 04:19:30`, ISO 8601, or `10m` before the log's end.
import { isExists } from "date-fns/isExists";
import type { Store } from "../store/store.ts";
import { UserError } from "../util/errors.ts";
import { readDuration } from "../util/go.ts";
import { DAY, hasZone, readDated, type Stamp, timeOfDay } from "../util/time.ts";

export type Moment = { ago: number } | { clock: number } | Stamp;

const MOMENT =
  /^(?:(\d{4})-(\d\d)-(\d\d)(?:[T ]|$))?(?:([01]?\d|2[0-3]):([0-5]\d)(?::([0-5]\d(?:[.,]\d+)?))?)? ?(Z|[+-]\d\d:?\d\d)?$/i;

export function parseMoment(text: string): Moment {
  const ago = readDuration(text);
  if (ago >= 0) return { ago };
  const [, year, month, day, hour, minute = "00", second = "00", zone = ""] = MOMENT.exec(text.trim()) ?? [];
  const clock = `${(hour ?? "0").padStart(2, "0")}:${minute}:${second}`;
  if (hour && !year && !zone) return { clock: timeOfDay(clock, 0) };
  const isDate = year && isExists(Number(year), Number(month) - 1, Number(day));
  const stamp = isDate && readDated(`${year}-${month}-${day}T${clock}${zone.toUpperCase()}`);
  if (!stamp) throw new UserError("expected a time such as 04:19, 2026-02-26T04:19:30 or 10m");
  return stamp;
}

/** A time of day is its last occurrence in the log, or else the one nearest to it. NaN if the log has no times. */
export function resolveMoment(moment: Moment, store: Store): number {
  const [input] = store.inputs;
  if ("time" in moment) return hasZone(moment.zone) || !input ? moment.time : input.fromWallClock(moment.time);
  const span = store.timeRange();
  if (!span) return Number.NaN;
  if ("ago" in moment) return span.end - moment.ago;
  const endWall = span.end + (input.offsetAt(span.end) ?? 0);
  const lastWall = moment.clock + Math.floor((endWall - moment.clock) / DAY) * DAY;
  const [last, next] = [lastWall, lastWall + DAY].map((wall) => input.fromWallClock(wall));
  return span.start - last > next - span.end ? next : last;
}

export const readMoment = (text: string, store: Store): number => resolveMoment(parseMoment(text), store);
