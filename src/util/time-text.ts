import { HOUR, MINUTE } from "./time.ts";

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
  return offset === undefined ? clock : clock + writeOffset(offset);
}

/** `+05:30`, from milliseconds. */
export function writeOffset(offset: number): string {
  const minutes = Math.round(Math.abs(offset) / MINUTE);
  return `${offset < 0 ? "-" : "+"}${pad(Math.floor(minutes / 60))}:${pad(minutes % 60)}`;
}
