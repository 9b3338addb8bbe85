// Between the store's time axis and the clock on the wall. The axis is UTC where the zone is known.
import { tzOffset } from "@date-fns/tz/tzOffset";
import { DAY, HOUR, hasZone, MINUTE, QUARTER } from "../parse/stamp.ts";

const pad = (value: number): string => String(value).padStart(2, "0");

const PADDED = Array.from({ length: 60 }, (_, value) => pad(value));

let lastHour = Number.NaN;
let lastHourText = "";

/** ISO 8601, to the microsecond unless fewer digits are asked for. `offset` is in milliseconds, if it is known. */
export function writeTime(time: number, offset: number | undefined, digits = 6): string {
  const micros = Math.round((time + (offset ?? 0)) * 1000);
  const hour = Math.floor(micros / (HOUR * 1000));
  if (hour !== lastHour) {
    lastHour = hour;
    lastHourText = new Date(hour * HOUR).toISOString().slice(0, -"00:00.000Z".length);
  }
  const inHour = micros - hour * HOUR * 1000;
  const seconds = (inHour / 1e6) | 0;
  const fraction = String((inHour - seconds * 1e6 + 1e6) | 0).slice(1, 1 + digits);
  const clock = `${lastHourText}${PADDED[(seconds / 60) | 0]}:${PADDED[seconds % 60]}.${fraction}`;
  if (offset === undefined) return clock;
  const minutes = Math.round(Math.abs(offset) / MINUTE);
  return `${clock}${offset < 0 ? "-" : "+"}${pad(Math.floor(minutes / 60))}:${pad(minutes % 60)}`;
}

/** What is known of a log's zone besides what its events state: an IANA name, an offset in milliseconds, or nothing. */
export class Zone {
  readonly given: string | number | undefined;
  #last = { quarter: Number.NaN, offset: 0 };

  constructor(given: string | number | undefined) {
    this.given = given;
  }

  /** How far the wall clock is ahead of the axis, for an event that stated `zone`. Nothing if that is unknown. */
  offsetAt(time: number, zone: number): number | undefined {
    if (typeof this.given !== "string") return this.given ?? (hasZone(zone) ? zone * QUARTER : undefined);
    const quarter = Math.floor(time / QUARTER);
    if (quarter !== this.#last.quarter) this.#last = { quarter, offset: tzOffset(this.given, new Date(time)) * MINUTE };
    return this.#last.offset;
  }

  /** When the clocks go back an hour happens twice: it is the first, unless the log has already passed that. */
  fromWallClock(wall: number, zone: number, notBefore = Number.NEGATIVE_INFINITY): number {
    const candidates = [wall - DAY, wall + DAY].map((near) => wall - (this.offsetAt(near, zone) ?? 0));
    const real = candidates.filter((time) => time + (this.offsetAt(time, zone) ?? 0) === wall);
    return real.find((time) => time >= notBefore) ?? real.at(-1) ?? candidates[0];
  }
}
