// Puts back the klog header that an exporter took off.
import type { JsonObject } from "../../util/json.ts";
import { wallClock } from "../../util/time.ts";
import { formatAt } from "../header.ts";
import { fieldAt, scalarText } from "../json.ts";
import { readWrapperTime } from "../wrappers/times.ts";

/** `2026-03-04T10:15:02.123456`, on the clock of the time's own zone. Nothing if it is no time. */
export function wallTimeText(time: string): string | undefined {
  const stamp = readWrapperTime(time);
  const wall = stamp ? wallClock(stamp) : Number.NaN;
  const second = new Date(Math.floor(wall / 1000) * 1000);
  if (Number.isNaN(second.getTime())) return undefined;
  const micros = Math.min(999_999, Math.round((wall - second.getTime()) * 1000));
  return `${second.toISOString().slice(0, -"000Z".length)}${String(micros).padStart(6, "0")}`;
}

/** `wall` is as `wallTimeText` gives it. */
export const klogLine = (letter: string, wall: string, pid: string, source: string, body: string): string =>
  `${letter}${wall.slice(5, 7)}${wall.slice(8, 10)} ${wall.slice(11)} ${pid.padStart(7)} ${source}] ${body}`;

const LETTERS = new Map(Object.entries({ WARNING: "W", ERROR: "E", CRITICAL: "F", ALERT: "F", EMERGENCY: "F" }));
const TRACE_CONTINUATION = /^Trace\[\d+\]: +[-[]/;
const HEADER_FIELDS = ["severity", "timestamp", "jsonPayload.pid", "sourceLocation.file", "sourceLocation.line"].map(
  fieldAt,
);

/** A Cloud Logging entry's text, with its header. */
export function withCloudLoggingHeader(text: string, entry: JsonObject): string {
  const [severity, time, pid, file, line] = HEADER_FIELDS.map((field) => scalarText(field(entry)));
  const wall = file && wallTimeText(time);
  if (!wall || TRACE_CONTINUATION.test(text) || formatAt(text, 0) === "klog") return text;
  return klogLine(LETTERS.get(severity) ?? "I", wall, pid || "1", `${file}:${line || 0}`, text);
}
