// The fields in which log shippers put a line: Fluent Bit, Fluentd, Filebeat and ECS, Vector, OpenTelemetry and the like.
import { isObject, type JsonObject } from "../../util/json.ts";
import { formatAt } from "../header.ts";
import { firstField, oneLine } from "../json.ts";
import { shippedAudit } from "../rebuild/audit.ts";

/** OpenTelemetry's attribute, in each place where an exporter puts it. */
const attribute = (name: string): string[] => [
  name,
  `resource.${name}`,
  `resource.attributes.${name}`,
  `resource.attributes.${name.replaceAll(".", "@")}`,
];

const TEXT = [
  "log",
  "message",
  "Message",
  "MESSAGE",
  "Line",
  "line",
  "body",
  "body.text",
  "Body",
  "content",
  "Content",
  "_raw",
  "msg",
];
/** What a shipper adds to a JSON record whose fields it has merged with its own. */
const ADDED = new Set([
  "@timestamp",
  "date",
  "stream",
  "logtag",
  "_p",
  "kubernetes",
  "docker",
  "agent",
  "ecs",
  "input",
]);

const lineIn = firstField(TEXT, (value) => typeof value === "string");
const recordIn = firstField([...TEXT, "log_processed", "json"], (value) => isObject(value) && isRecord(value));

const isRecord = (fields: JsonObject): boolean => "msg" in fields && ("ts" in fields || "level" in fields);

/** A JSON record that the shipper has parsed. */
function parsedRecord(record: JsonObject): string | undefined {
  if (isRecord(record)) return oneLine(Object.fromEntries(Object.entries(record).filter(([key]) => !ADDED.has(key))));
  const inner = recordIn(record);
  return inner ? oneLine(inner) : shippedAudit(record);
}

/** The line as it was written, where the shipper kept it. Otherwise it is made from the parsed fields. */
function shippedLine(record: JsonObject): string | undefined {
  const line = lineIn(record) as string | undefined;
  const isWhole =
    line !== undefined && (line[0] === "{" ? formatAt(line, 0) !== undefined : formatAt(line, 0) === "klog");
  return isWhole ? line : (parsedRecord(record) ?? line);
}

export const SHIPPED = {
  text: TEXT,
  read: shippedLine,
  time: ["@timestamp", "timestamp", "time", "date", "tsNs", "_time", "Time", "Timestamp", "Date", "stageTimestamp"],
  // `time` is the runtime's, to the nanosecond, where `@timestamp` has only milliseconds.
  sequence: ["log.offset", "openshift.sequence", "time"],
  writer: {
    pod: ["kubernetes.pod_name", "kubernetes.pod.name", "pod", "pod_name", ...attribute("k8s.pod.name")],
    container: ["kubernetes.container_name", "kubernetes.container.name", ...attribute("k8s.container.name")],
    host: ["_HOSTNAME", "host.name", "host.hostname", "hostname", "host", "Host"],
    unit: ["SYSLOG_IDENTIFIER", "syslog.identifier", "log.syslog.appname", "systemd.unit"],
  },
  apart: ["stream", "log.file.path"],
  isPartial: (record: JsonObject): boolean => record.logtag === "P" || record._p === "P",
};
