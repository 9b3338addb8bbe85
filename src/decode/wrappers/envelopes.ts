// Wrappers that make each line a field of a record: a JSON object, or a row of a table.
import type { JsonObject } from "../../util/json.ts";
import type { Writer } from "../origin.ts";
import { SAMPLE_RECORD } from "./layer.ts";

/** Fields are dotted paths. Of several, the first that the record has is taken. */
export type Envelope = {
  name: string;
  /** The record is of this kind if it has one of these, and a `text`. */
  marks: string[];
  text: string[];
  time: string[];
  writer?: Partial<Record<keyof Writer, string[]>>;
  /** What else tells sources apart. */
  apart?: string[];
  /** Whether the line goes on in the next record. */
  isPartial?: (record: JsonObject, text: string) => boolean;
  /** Where to find the parts of a klog header that the exporter took off. */
  header?: { severity: string; file: string; line: string; pid: string };
  ambiguous?: true;
  sample: object;
};

const time = "2026-03-04T10:15:02.123456Z";
const pod = "kube-apiserver-cp1";

const SHIPPED = {
  text: ["log", "message", "Message", "msg", "Line", "line", "body", "Body", "content", "Content"],
  time: ["@timestamp", "timestamp", "time", "date", "tsNs", "Time", "Timestamp", "Date"],
  writer: {
    pod: ["kubernetes.pod_name", "kubernetes.pod.name", "pod", "pod_name"],
    container: ["kubernetes.container_name", "kubernetes.container.name"],
    host: ["host.name", "hostname", "host", "Host"],
  },
  apart: ["stream"],
  isPartial: (record: JsonObject): boolean => record.logtag === "P" || record._p === "P",
};

/** The first that fits is taken. */
export const ENVELOPES: readonly Envelope[] = [
  {
    name: "fluent-bit, Filebeat and OpenSearch",
    marks: ["kubernetes", "logtag", "_p", "kubernetes.pod_name"],
    ...SHIPPED,
    sample: { "@timestamp": time, log: SAMPLE_RECORD, logtag: "F", kubernetes: { pod_name: pod } },
  },
  {
    name: "Docker's json-file",
    marks: ["stream"],
    text: ["log"],
    time: ["time", "@timestamp", "date"],
    apart: ["stream"],
    // A shipper that has taken off the newline also adds a time of its own.
    isPartial: (record, text) => !text.endsWith("\n") && !("date" in record || "@timestamp" in record),
    sample: { log: `${SAMPLE_RECORD}\n`, stream: "stderr", time },
  },
  {
    name: "journalctl -o json",
    marks: ["__REALTIME_TIMESTAMP"],
    text: ["MESSAGE"],
    time: ["__REALTIME_TIMESTAMP"],
    writer: { host: ["_HOSTNAME"], unit: ["SYSLOG_IDENTIFIER", "_COMM"] },
    apart: ["_PID"],
    isPartial: (record) => record._LINE_BREAK === "line-max" || record.CONTAINER_PARTIAL_MESSAGE === "true",
    sample: {
      __REALTIME_TIMESTAMP: "1772619302123456",
      _HOSTNAME: "cp1",
      SYSLOG_IDENTIFIER: "kubelet",
      MESSAGE: SAMPLE_RECORD,
    },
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
    header: { severity: "severity", file: "sourceLocation.file", line: "sourceLocation.line", pid: "jsonPayload.pid" },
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
    name: "Azure Log Analytics",
    marks: ["TimeGenerated", "TimeGenerated [UTC]", "TimeGenerated [Local Time]"],
    text: ["Message", "log_s", "LogMessage"],
    time: ["TimeGenerated", "TimeGenerated [UTC]", "TimeGenerated [Local Time]"],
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
    sample: { message: SAMPLE_RECORD, nodeName: "cp1", podName: pod, containerName: "kube-apiserver" },
  },
  {
    name: "any other record with a time and a message",
    marks: SHIPPED.time,
    ...SHIPPED,
    ambiguous: true,
    sample: { "@timestamp": time, message: SAMPLE_RECORD },
  },
];
