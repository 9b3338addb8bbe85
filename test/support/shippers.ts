// A log's lines as the documents that each shipper makes of them.

/** `time` is to the nanosecond, and `offset` rises with each line. */
export type PodLine = { text: string; time: string; offset: number; pod: string; container: string; host: string };

const KLOG_TIME = /^[IWEF](\d\d)(\d\d) (\d\d:\d\d:\d\d\.\d{6})/;
const JSON_TIME = /"(?:ts|stageTimestamp)":"([\dT:-]+\.\d+)Z"/;

/** The lines of one write share a time, as under CRI-O. Times never run backwards, as a runtime's do not. */
export function podLines(log: string, container = "kube-apiserver", host = "cp1", after = ""): PodLine[] {
  let time = after;
  return log
    .replace(/\n$/, "")
    .split("\n")
    .map((text, offset) => {
      const klog = KLOG_TIME.exec(text);
      const stated = klog ? `2026-${klog[1]}-${klog[2]}T${klog[3]}` : JSON_TIME.exec(text)?.[1];
      if (stated && stated.padEnd(29, "0") > time) time = `${stated.padEnd(29, "0")}Z`;
      return { text, time, offset, pod: `${container}-${host}`, container, host };
    });
}

const toMs = (time: string) => `${time.slice(0, 23)}Z`;
/** Go drops trailing zeros. */
const asGo = (time: string) => time.replace(/\.?0+Z$/, "Z");
const namespace = "kube-system";

export const SHIPPERS = {
  "fluent-bit": ({ text, time, pod, container, host }: PodLine) => ({
    ...{ "@timestamp": toMs(time), time: asGo(time), stream: "stderr", _p: "F", log: text },
    kubernetes: { pod_name: pod, namespace_name: namespace, container_name: container, host },
  }),
  fluentd: ({ text, time, pod, container, host }: PodLine) => ({
    ...{ "@timestamp": time.replace("Z", "+00:00"), stream: "stderr", logtag: "F", message: text },
    kubernetes: { pod_name: pod, namespace_name: namespace, container_name: container, host },
  }),
  filebeat: ({ text, time, offset, pod, container, host }: PodLine) => ({
    ...{ "@timestamp": toMs(time), message: text, log: { offset }, host: { name: "filebeat-x7k2p" } },
    kubernetes: { pod: { name: pod }, namespace, container: { name: container }, node: { name: host } },
  }),
  vector: ({ text, time, pod, container, host }: PodLine) => ({
    ...{ timestamp: time, message: text, source_type: "kubernetes_logs" },
    kubernetes: { pod_name: pod, pod_namespace: namespace, container_name: container, pod_node_name: host },
  }),
  openshift: ({ text, time, offset, pod, container, host }: PodLine) => ({
    ...{ "@timestamp": time, message: text, level: "default", hostname: host },
    openshift: { sequence: offset, cluster_id: "0a1b" },
    kubernetes: { pod_name: pod, namespace_name: namespace, container_name: container },
  }),
  opentelemetry: ({ text, time, pod, container, host }: PodLine) => ({
    ...{ "@timestamp": time, body: text },
    resource: { "k8s.pod.name": pod, "k8s.container.name": container, "k8s.node.name": host },
  }),
  "data-prepper": ({ text, time, pod, container, host }: PodLine) => ({
    ...{ time, body: text },
    "resource.attributes.k8s@pod@name": pod,
    "resource.attributes.k8s@container@name": container,
    "resource.attributes.k8s@node@name": host,
  }),
};

/** Filebeat's template has plain keywords, and text without positions. */
export const FILEBEAT_MAPPINGS = {
  dynamic_templates: [{ strings: { match_mapping_type: "string", mapping: { type: "keyword" } } }],
  properties: { "@timestamp": { type: "date" }, message: { type: "match_only_text" } },
};
