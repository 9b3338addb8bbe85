// The instants that a query's times stand for, in a given log.
import { DAY, hasZone, type Stamp, type TimeRange } from "./time.ts";

export type Moment = { ago: number } | { clock: number } | Stamp;

/** A query's use of a time: `since`, `until` or `during`. */
export type TimeBound = { kind: string; moment: Moment };

/** When a log begins and ends, NaN if it has no times, and the clock that it was written by. */
export type LogCalendar = TimeRange & {
  offsetAt(time: number): number | undefined;
  fromWallClock(wall: number): number;
};

/** The time of day that is nearest to `from` on one side of it, or at it. */
function clockBeside(from: number, side: 1 | -1, clock: number, log: LogCalendar): number {
  if (Number.isNaN(from)) return Number.NaN;
  const days = (from + (log.offsetAt(from) ?? 0) - clock) / DAY;
  return log.fromWallClock(clock + (side > 0 ? Math.ceil(days) : Math.floor(days)) * DAY);
}

/** A time of day is its last occurrence in the log, or else the one nearest to it. */
export function instantOf(moment: Moment, log: LogCalendar): number {
  if ("time" in moment) return hasZone(moment.zone) ? moment.time : log.fromWallClock(moment.time);
  if ("ago" in moment) return log.end - moment.ago;
  const [last, next] = [clockBeside(log.end, -1, moment.clock, log), clockBeside(log.end, 1, moment.clock, log)];
  return log.start - last > next - log.end ? next : last;
}

/** As `instantOf`, except that a time of day at one end of a range is taken from the day of the other end. */
export function instantsOf(bounds: readonly TimeBound[], log: LogCalendar): Map<Moment, number> {
  const times = new Map(bounds.map(({ moment }) => [moment, instantOf(moment, log)]));
  const [starts, ends] = ["since", "until"].map((kind) => bounds.filter((bound) => bound.kind === kind));
  for (const [place, { moment: since }] of starts.slice(0, ends.length).entries()) {
    const until = ends[place].moment;
    if ("ago" in since || "ago" in until) continue;
    const [start, end] = [times.get(since) as number, times.get(until) as number];
    if ("clock" in until) times.set(until, clockBeside(start, 1, until.clock, log));
    else if ("clock" in since) times.set(since, clockBeside(end, -1, since.clock, log));
  }
  return times;
}
