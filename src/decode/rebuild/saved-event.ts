// Writes an event of kaplore's JSON Lines as a record of its own format again, from which the same event is read.
// Every release must open what earlier ones saved, so this goes by the saved keys and not by today's types.
import { asText, isObject, type JsonObject } from "../../util/json.ts";
import { MONTHS, readDated } from "../../util/time.ts";
import { oneLine } from "../json.ts";
import { klogLine, wallTimeText } from "./klog-line.ts";

type SavedEvent = {
  time: string;
  /** The time without its zone. */
  wall: string;
  severity: string;
  component: unknown;
  source: string | undefined;
  message: string;
  fields: JsonObject;
};

const SYSLOG_LEVELS = new Map(Object.entries({ fatal: 2, error: 3, warning: 4 }));
/** etcd before 3.5 begins each message with the name of a package. */
const ETCD_PACKAGE = /^[a-z][\w/.-]*: /;
const CRASH = /^(?:panic|fatal error): /;

const pairs = (fields: JsonObject): string =>
  Object.entries(fields)
    .map(([key, value]) => ` ${key}=${oneLine(value)}`)
    .join("");

const levelPrefix = (severity: string): string => (severity === "info" ? "" : `${severity.toUpperCase()}: `);
const monthAndDay = (wall: string): string => `${MONTHS[Number(wall.slice(5, 7)) - 1]} ${wall.slice(8, 10)}`;

function klog({ wall, severity, source = "unknown:0", message, fields }: SavedEvent): string {
  const structured = pairs(fields);
  const body = structured ? oneLine(message) + structured : message;
  return klogLine(severity[0].toUpperCase(), wall, "1", source, body);
}

function json({ time, severity, source, message, fields }: SavedEvent): string {
  const stamp = readDated(time);
  const ts = stamp?.zone === 0 ? stamp.time : time;
  return oneLine({ ts, caller: source, msg: message, v: severity === "error" ? undefined : 0, ...fields });
}

function go({ wall, severity, component, message }: SavedEvent): string {
  if (severity === "fatal" && CRASH.test(message)) return message;
  if (component !== "raft" && !wall.endsWith(".000000") && ETCD_PACKAGE.test(message) && !message.startsWith("http")) {
    return `${wall.replace("T", " ")} ${severity === "fatal" ? "C" : severity[0].toUpperCase()} | ${message}`;
  }
  const stamp = wall.replace("T", " ").replaceAll("-", "/");
  return `${component === "raft" ? "raft" : ""}${stamp} ${levelPrefix(severity)}${message}`;
}

function kernel({ wall, severity, message, fields: { uptime } }: SavedEvent): string {
  const day = new Date(`${wall}Z`).toUTCString().slice(0, 3);
  const date = `${day} ${monthAndDay(wall)} ${wall.slice(11, 19)} ${wall.slice(0, 4)}`;
  return `<${SYSLOG_LEVELS.get(severity) ?? 6}>[${typeof uptime === "number" ? uptime.toFixed(6) : date}] ${message}`;
}

const WRITERS = new Map<unknown, (event: SavedEvent) => string>(
  Object.entries({
    klog,
    json,
    go,
    kernel,
    audit: ({ fields }: SavedEvent) => oneLine(fields),
    zap: ({ time, severity, source, message, fields }: SavedEvent) =>
      oneLine({ level: severity === "warning" ? "warn" : severity, ts: time, caller: source, msg: message, ...fields }),
    logrus: ({ time, severity, message, fields }: SavedEvent) =>
      `time="${time}" level=${severity} msg=${oneLine(message)}${pairs(fields)}`,
    e2e: ({ wall, severity, message }: SavedEvent) =>
      message.startsWith("STEP: ")
        ? message
        : `${monthAndDay(wall)} ${wall.slice(11, 23)}: ${levelPrefix(severity)}${message}`,
  }),
);

/** Nothing unless the record is a saved event. */
export function savedRecord(record: JsonObject): string | undefined {
  const { format, message, component, fields, line } = record;
  const severity = asText(record.severity);
  if (!severity || !asText(format) || typeof message !== "string" || typeof line !== "number" || !isObject(fields)) {
    return undefined;
  }
  const time = asText(record.time) ?? "";
  const wall = wallTimeText(time) ?? "";
  const write = wall || format !== "go" ? WRITERS.get(format) : undefined;
  const source = asText(record.source);
  return write ? write({ time, wall, severity, component, source, message, fields }) : message;
}
