// Times as people type them: `04:19`, `2026-02-26 04:19:30`, ISO 8601, or `10m` before the log's end.
import { isExists } from "date-fns/isExists";
import type { Store } from "../store/store.ts";
import { UserError } from "../util/errors.ts";
import { readDuration } from "../util/go.ts";
import { instantOf, instantsOf, type LogCalendar, type Moment, type TimeBound } from "../util/moments.ts";
import { readDated, timeOfDay } from "../util/time.ts";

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

/** An engine is fetched only in part, so its own span stands for the log's. */
function calendarOf(store: Store): LogCalendar {
  const { inputs, options } = store;
  const starts = [store.timeRange(), ...inputs.map(({ source }) => source.span)].flatMap((span) => span?.start ?? []);
  const start = starts.length ? Math.min(...starts) : Number.NaN;
  const ends = inputs.flatMap(({ source: { span }, clock }) =>
    !span ? clock.reached : options.follow ? [span.end, clock.reached] : span.end,
  );
  return {
    start,
    end: Math.max(start, ...ends),
    offsetAt: (time) => inputs[0]?.offsetAt(time),
    fromWallClock: (wall) => inputs[0]?.fromWallClock(wall) ?? wall,
  };
}

export const resolveMoment = (moment: Moment, store: Store): number => instantOf(moment, calendarOf(store));

/** A count is loaded without times unless its query has some. */
export const resolveMoments = (bounds: readonly TimeBound[], store: Store): Map<Moment, number> =>
  bounds.length ? instantsOf(bounds, calendarOf(store)) : new Map();

export const readMoment = (text: string, store: Store): number => resolveMoment(parseMoment(text), store);
