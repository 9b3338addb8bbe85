// Wrappers that make each line a field of a record: a JSON object, or a row of a table.
import type { JsonObject } from "../../util/json.ts";
import { oneLine } from "../json.ts";
import type { Writer } from "../origin.ts";
import { azureAudit, googleAudit, shippedAudit } from "../rebuild/audit.ts";
import { withCloudLoggingHeader } from "../rebuild/klog-line.ts";
import { savedRecord } from "../rebuild/saved-event.ts";
import { SAMPLE_RECORD } from "./layer.ts";
import { SHIPPED } from "./shipped.ts";

/** Fields are dotted paths. Of several, the first that the record has is taken. */
export type EnvelopeShape = {
  /** The record is of this kind if it has one of these, passes `only`, and has a line. */
  marks?: string[];
  only?: (record: JsonObject) => boolean;
  /** Where the line is. */
  text: string[];
  /** Makes the line, where it is not simply the value of a field. */
  read?: (record: JsonObject) => string | undefined;
  /** Undoes what the exporter did to the line. */
  restore?: (text: string, record: JsonObject) => string;
  time: string[];
  sequence?: string[];
  writer?: Partial<Record<keyof Writer, string[]>>;
  /** What else tells sources apart. */
  apart?: string[];
  /** Whether the line goes on in the next record. */
  isPartial?: (record: JsonObject, text: string) => boolean;
  /** What to tell the user, if the exporter left the line out. */
  lossOf?: (record: JsonObject) => string | undefined;
  /** The records are a log as it was written, and no result of a search. */
  inWrittenOrder?: true;
  /** The records are kaplore's own. */
  isSaved?: true;
  isEvent?: true;
  ambiguous?: true;
};

/** The sample holds `SAMPLE_RECORD`, or else the audit event of a request by `dana`. */
export type Envelope = EnvelopeShape & { name: string; sample: object };

const time = "2026-03-04T10:15:02.123456Z";
const pod = "kube-apiserver-cp1";
const AZURE_TIME = ["TimeGenerated", "TimeGenerated [UTC]", "TimeGenerated [Local Time]"];

const hasOnly =
  (...keys: string[]) =>
  (record: JsonObject): boolean =>
    Object.keys(record).every((key) => keys.includes(key));
const isDockers = hasOnly("log", "stream", "attrs", "time");

/** The first that fits is taken. */
export const ENVELOPES: readonly Envelope[] = [
  {
    name: "journalctl -o json",
    marks: ["__REALTIME_TIMESTAMP"],
    text: ["MESSAGE"],
    time: ["__REALTIME_TIMESTAMP"],
    writer: { host: ["_HOSTNAME"], unit: ["SYSLOG_IDENTIFIER", "_COMM"] },
    apart: ["_PID"],
    isPartial: (record) => record._LINE_BREAK === "line-max" || record.CONTAINER_PARTIAL_MESSAGE === "true",
    lossOf: ({ MESSAGE }) =>
      MESSAGE === null ? "journalctl left out messages longer than 4 kB; save the journal again with --all" : undefined,
    inWrittenOrder: true,
    sample: {
      __REALTIME_TIMESTAMP: "1772619302123456",
      _HOSTNAME: "cp1",
      SYSLOG_IDENTIFIER: "kubelet",
      MESSAGE: SAMPLE_RECORD,
    },
  },
  {
    name: "kaplore -o json",
    marks: ["input"],
    text: [],
    read: savedRecord,
    time: ["time"],
    writer: { name: ["origin"] },
    apart: ["input", "program", "host"],
    inWrittenOrder: true,
    isSaved: true,
    isEvent: true,
    sample: {
      ...{ time, severity: "info", source: "server.go:9", format: "klog", message: "Serving", fields: {} },
      ...{ input: "a.log", line: 1 },
    },
  },
  {
    name: "Fluent Bit, Fluentd, Filebeat, Vector and OpenTelemetry",
    marks: [
      "kubernetes",
      "logtag",
      "_p",
      "agent.type",
      "log.offset",
      ...SHIPPED.writer.pod.filter((path) => path.includes(".")),
    ],
    ...SHIPPED,
    sample: { "@timestamp": time, message: SAMPLE_RECORD, log: { offset: 9 }, kubernetes: { pod: { name: pod } } },
  },
  {
    name: "Docker's json-file",
    marks: ["stream"],
    only: (record) => typeof record.log === "string",
    text: ["log"],
    time: ["time", "@timestamp", "date"],
    apart: ["stream"],
    // A shipper that has taken off the newline also adds fields of its own.
    isPartial: (record, text) => !text.endsWith("\n") && isDockers(record),
    inWrittenOrder: true,
    sample: { log: `${SAMPLE_RECORD}\n`, stream: "stderr", time },
  },
  {
    name: "CloudWatch",
    marks: ["logStreamName", "ingestionTime", "@message"],
    text: ["message", "@message"],
    time: ["timestamp", "@timestamp"],
    writer: { name: ["logStreamName", "@logStream"] },
    sample: { logStreamName: pod, timestamp: 1772619302123, message: SAMPLE_RECORD },
  },
  {
    name: "GKE's Cloud Audit Logs",
    marks: ["protoPayload.methodName"],
    text: [],
    read: (entry) => googleAudit(entry) ?? oneLine(entry),
    time: ["timestamp"],
    isEvent: true,
    sample: {
      timestamp: time,
      insertId: "0a1b",
      protoPayload: { methodName: "io.k8s.core.v1.pods.list", authenticationInfo: { principalEmail: "dana" } },
    },
  },
  {
    name: "Cloud Logging",
    marks: ["jsonPayload", "textPayload", "jsonPayload.message"],
    text: ["jsonPayload.message", "textPayload", "jsonPayload.MESSAGE", "jsonPayload"],
    time: ["timestamp"],
    writer: {
      pod: ["resource.labels.pod_name"],
      container: ["resource.labels.container_name"],
      host: ["resource.labels.component_location", "jsonPayload._HOSTNAME"],
      unit: ["resource.labels.component_name", "jsonPayload.SYSLOG_IDENTIFIER"],
    },
    restore: withCloudLoggingHeader,
    sample: {
      timestamp: time,
      severity: "INFO",
      sourceLocation: { file: "server.go", line: "9" },
      jsonPayload: { message: "Serving" },
    },
  },
  {
    name: "Azure diagnostics",
    marks: ["properties.log"],
    text: ["properties.log"],
    time: ["time"],
    writer: { pod: ["properties.pod"] },
    apart: ["category", "properties.stream"],
    sample: { category: "kube-apiserver", time, properties: { log: `${SAMPLE_RECORD}\n`, stream: "stderr", pod } },
  },
  {
    name: "Azure's AKSAudit table",
    marks: ["AuditId"],
    // A table's columns are known by every spelling, so the server's own fields can look like Azure's.
    only: (row) => !("stageTimestamp" in row || "requestReceivedTimestamp" in row),
    text: [],
    read: azureAudit,
    time: ["StageReceivedTime", ...AZURE_TIME],
    writer: { pod: ["PodName"] },
    isEvent: true,
    sample: { TimeGenerated: time, AuditId: "0a1b", Stage: "ResponseComplete", User: '{"username":"dana"}' },
  },
  {
    name: "Azure Log Analytics",
    marks: AZURE_TIME,
    text: ["Message", "log_s", "LogMessage"],
    time: AZURE_TIME,
    writer: { pod: ["PodName", "pod_s"], container: ["ContainerName"], unit: ["Category"] },
    apart: ["Stream"],
    sample: { TimeGenerated: time, Message: SAMPLE_RECORD, Level: "INFO", PodName: pod },
  },
  {
    name: "Loki",
    marks: ["labels", "fields"],
    text: ["line"],
    time: ["timestamp"],
    writer: {
      pod: ["labels.pod", "fields.pod", "labels.pod_name", "labels.k8s_pod_name"],
      container: ["labels.container", "fields.container", "labels.k8s_container_name"],
      host: ["labels.host", "labels.hostname"],
      unit: ["labels.syslog_identifier", "labels.unit"],
    },
    apart: ["labels.stream"],
    sample: { labels: { pod }, line: SAMPLE_RECORD, timestamp: time },
  },
  {
    name: "stern -o json",
    marks: ["podName"],
    text: ["message"],
    time: ["timestamp"],
    writer: { pod: ["podName"], container: ["containerName"] },
    apart: ["namespace"],
    inWrittenOrder: true,
    sample: { message: SAMPLE_RECORD, timestamp: time, podName: pod, containerName: "kube-apiserver" },
  },
  {
    name: "stern -o extjson or ppextjson",
    marks: ["container"],
    only: hasOnly("namespace", "pod", "container", "message"),
    text: ["message"],
    time: [],
    writer: { pod: ["pod"], container: ["container"] },
    apart: ["namespace"],
    inWrittenOrder: true,
    sample: { pod, container: "kube-apiserver", message: SAMPLE_RECORD },
  },
  {
    name: "any other record with a time and a message",
    marks: SHIPPED.time,
    ...SHIPPED,
    ambiguous: true,
    sample: { "@timestamp": time, message: SAMPLE_RECORD },
  },
  {
    name: "any other record that holds an audit event",
    text: [],
    read: shippedAudit,
    time: [],
    isEvent: true,
    sample: { audit: { auditID: "0a1b", stage: "ResponseComplete", user: { username: "dana" } } },
  },
];

/** For a row of an export that fits none of those. */
export const ANY_ROW: EnvelopeShape = {
  text: [],
  read: oneLine,
  time: SHIPPED.time,
  isEvent: true,
};

/** For a table that has a column of lines, but too few others to show whose export it is. */
export const LINE_ONLY: EnvelopeShape = {
  text: [...new Set(ENVELOPES.flatMap(({ text }) => text))],
  time: [],
  writer: { pod: [...SHIPPED.writer.pod, "PodName"], container: SHIPPED.writer.container },
};
