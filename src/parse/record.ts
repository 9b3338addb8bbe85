// One event's header, whatever its format. The text may be decoded, or bytes read as Latin-1.
import type { Fields, Format, Severity } from "./event.ts";
import { formatAt, lineEnd } from "./header.ts";
import { asObject, asText, isObject, tryJson } from "./json.ts";
import { readPairs, writeStructured } from "./pairs.ts";
import { NO_YEAR, NO_ZONE, readDated, readEpoch, type Stamp, timeOfDay, twoDigits, yearlessDay } from "./stamp.ts";

export type LogRecord = {
  format: Format;
  severity: Severity;
  /** `dispatcher.go:210`, or empty. */
  source: string;
  /** All that follows the header, as klog's text format has it. */
  body: string;
  /** Formats other than klog come taken apart. */
  parts: { stamp?: Stamp; message: string; fields: Fields } | undefined;
  /** The whole event. */
  text: string;
};

const KLOG_SEVERITIES: Record<string, Severity> = { I: "info", W: "warning", E: "error", F: "fatal" };
const PID_COLUMN = "I0304 10:15:02.123456 ".length;

function severityNamed(level: unknown): Severity {
  const name = String(level).toLowerCase();
  if (name.startsWith("w")) return "warning";
  if (name.startsWith("e") || name === "dpanic") return "error";
  return /^[fpc]/.test(name) ? "fatal" : "info";
}

function record(
  text: string,
  format: Format,
  severity: Severity,
  parts: LogRecord["parts"] & {},
  source = "",
): LogRecord {
  const isTrace = parts.message.startsWith("Trace[");
  const body = isTrace || format === "audit" ? parts.message : writeStructured(parts.message, parts.fields);
  return { format, severity, source, body, parts, text };
}

function klogRecord(text: string): LogRecord {
  let at = PID_COLUMN;
  while (text.charCodeAt(at) === 32) at++;
  while (text.charCodeAt(at) !== 32) at++;
  const close = text.indexOf("]", at);
  const source = text.slice(at + 1, close);
  const body = text.slice(text.charCodeAt(close + 1) === 32 ? close + 2 : close + 1);
  return { format: "klog", severity: KLOG_SEVERITIES[text[0]], source, body, parts: undefined, text };
}

const stampIn = (value: unknown): Stamp | undefined =>
  typeof value === "number" ? (value > 0 && value < 1e19 ? readEpoch(value) : undefined) : readDated(String(value));

function auditRecord(text: string, fields: Fields): LogRecord {
  const { code, message } = asObject(fields.responseStatus);
  const status = typeof code === "number" ? code : 0;
  const isRefusal = status === 401 || status === 403 || status === 429;
  const severity = fields.stage === "Panic" || status >= 500 ? "error" : isRefusal ? "warning" : "info";
  const summary = [asText(fields.verb), asText(fields.requestURI), status || asText(fields.stage), asText(message)];
  const stamp = stampIn(asText(fields.stageTimestamp) ?? asText(fields.requestReceivedTimestamp));
  return record(text, "audit", severity, { stamp, message: summary.filter(Boolean).join(" "), fields });
}

function jsonRecord(text: string, format: Format): LogRecord | undefined {
  const end = lineEnd(text, 0);
  const json = tryJson(text.slice(0, end));
  if (!isObject(json)) return undefined;
  if (format === "audit") return auditRecord(text, json);
  const { ts, time, caller, msg, v, level, ...fields } = json;
  const stamp = stampIn(typeof ts === "number" ? ts : asText(ts ?? time));
  const parts = { stamp, message: (asText(msg) ?? "").trimEnd() + text.slice(end), fields };
  const source = asText(caller) ?? "";
  if (format === "zap") return record(text, format, severityNamed(asText(level)), parts, source);
  // Errors have no verbosity. Releases too old to log a caller gave them one, and only `err` hints at them.
  const isError = v === undefined || (!source && "err" in fields);
  return record(text, format, isError ? "error" : "info", parts, source);
}

function logrusRecord(text: string): LogRecord {
  if (!text.startsWith("time=")) {
    return record(text, "logrus", severityNamed(text[0]), { message: text.slice(text.indexOf("] ") + 2), fields: {} });
  }
  const { fields: pairs, rest } = readPairs(text, 0);
  const { time, level, msg, ...fields } = pairs;
  const parts = { stamp: stampIn(asText(time)), message: (asText(msg) ?? "") + rest, fields };
  return record(text, "logrus", severityNamed(asText(level)), parts);
}

const GO_PREFIX = /^\S+ \S+ (?:([A-Z]) \| )?/;

function goRecord(text: string): LogRecord {
  const stamp = readDated(text);
  const prefix = stamp && GO_PREFIX.exec(text);
  const isCrash = text.startsWith("panic: ") || text.startsWith("fatal error: ");
  const severity = isCrash ? "fatal" : severityNamed(prefix?.[1]);
  return record(text, "go", severity, { stamp, message: text.slice(prefix?.[0].length), fields: {} });
}

const PREAMBLE = "Log file created at: ";

function plainRecord(text: string): LogRecord {
  const stamp = readDated(text, text.startsWith(PREAMBLE) ? PREAMBLE.length : Number(text[0] === "["));
  return record(text, "plain", text.startsWith("Error: ") ? "error" : "info", { stamp, message: text, fields: {} });
}

/** `text` is one event, without its final newline. */
export function readRecord(text: string): LogRecord {
  const format = formatAt(text, 0) ?? "plain";
  if (format === "klog") return klogRecord(text);
  if (format === "logrus") return logrusRecord(text);
  if (format === "go") return goRecord(text);
  return (format !== "plain" && jsonRecord(text, format)) || plainRecord(text);
}

const NO_STAMP: Stamp = { time: Number.NaN, zone: NO_ZONE };

export function stampOf({ parts, text }: LogRecord): Stamp {
  if (parts) return parts.stamp ?? NO_STAMP;
  return { time: yearlessDay(twoDigits(text, 1), twoDigits(text, 3)) + timeOfDay(text, 6), zone: NO_YEAR };
}

/** `mutating/dispatcher.go:210` is `dispatcher`. */
export function fileStem(source: string): string {
  const start = source.lastIndexOf("/") + 1;
  const dot = source.indexOf(".", start);
  return source.slice(start, dot < 0 ? source.indexOf(":") >>> 0 : dot);
}
