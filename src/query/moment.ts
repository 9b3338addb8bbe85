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
  if ("time" in moment)
    return hasZone(moment.zone) ? moment.time : (store.inputs[0]?.fromWallClock(moment.time) ?? moment.time);
  const span = store.timeRange();
  if (!span) return Number.NaN;
  const end = Math.max(span.start, ...store.inputs.map(({ clock }) => clock.reached));
  if ("ago" in moment) return end - moment.ago;
  const [last, next] = [clockBeside(end, -1, moment.clock, store), clockBeside(end, 1, moment.clock, store)];
  return span.start - last > next - end ? next : last;
}

/** The time of day that is nearest to `from` on one side of it, or at it. */
function clockBeside(from: number, side: 1 | -1, clock: number, store: Store): number {
  const [input] = store.inputs;
  if (!input || Number.isNaN(from)) return Number.NaN;
  const days = (from + (input.offsetAt(from) ?? 0) - clock) / DAY;
  return input.fromWallClock(clock + (side > 0 ? Math.ceil(days) : Math.floor(days)) * DAY);
}

/** A query's use of a time. */
export type TimeBound = { kind: string; moment: Moment };

/** As `resolveMoment`, except that a time of day at one end of a range is taken from the day of the other end. */
export function resolveMoments(bounds: readonly TimeBound[], store: Store): Map<Moment, number> {
  const times = new Map(bounds.map(({ moment }) => [moment, resolveMoment(moment, store)]));
  const [starts, ends] = ["since", "until"].map((kind) => bounds.filter((bound) => bound.kind === kind));
  for (const [place, { moment: since }] of starts.slice(0, ends.length).entries()) {
    const until = ends[place].moment;
    if ("ago" in since || "ago" in until) continue;
    const [start, end] = [times.get(since) as number, times.get(until) as number];
    if ("clock" in until) times.set(until, clockBeside(start, 1, until.clock, store));
    else if ("clock" in since) times.set(since, clockBeside(end, -1, since.clock, store));
  }
  return times;
}

export const readMoment = (text: string, store: Store): number => resolveMoment(parseMoment(text), store);
