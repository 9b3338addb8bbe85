// The fields in which shippers put what kaplore needs. Saved exports have most of them too.
import { SHIPPED } from "../../decode/wrappers/shipped.ts";

/** The roles that say who wrote a line. */
export const NAME_ROLES = ["cluster", "host", "namespace", "pod", "container", "unit"] as const;
export type NameRole = (typeof NAME_ROLES)[number];

export const FIELD_ROLES = ["time", "text", "order", ...NAME_ROLES] as const;
export type FieldRole = (typeof FIELD_ROLES)[number];

/** An OpenTelemetry attribute lies wherever the pod's name does. */
const attribute = (name: string): string[] =>
  SHIPPED.writer.pod
    .filter((path) => /k8s.pod.name$/.test(path))
    .map((path) => path.replace(/pod(.)name$/, (_, dot) => name.replace(".", dot)));

/** The best comes first. */
export const USUAL_FIELDS: Record<FieldRole, readonly string[]> = {
  time: [...SHIPPED.time, "requestReceivedTimestamp"],
  text: SHIPPED.text,
  order: ["log.offset", "openshift.sequence"],
  cluster: [
    "orchestrator.cluster.name",
    "openshift.cluster_id",
    ...attribute("cluster.name"),
    "cluster_name",
    "cluster",
  ],
  host: [
    ...["kubernetes.host", "kubernetes.node.name", "kubernetes.pod_node_name"],
    ...attribute("node.name"),
    ...SHIPPED.writer.host,
  ],
  namespace: [
    ...["kubernetes.namespace_name", "kubernetes.namespace", "kubernetes.pod_namespace"],
    ...attribute("namespace.name"),
  ],
  pod: SHIPPED.writer.pod,
  container: SHIPPED.writer.container,
  unit: SHIPPED.writer.unit,
};

/** Where a shipper puts an audit record that it has parsed. */
export const AUDIT_PLACES = ["", "kubernetes.audit.", "audit.", "log_processed.", "json."];

/** Where it puts the fields of any other JSON record. */
export const RECORD_PLACES = ["", "log_processed.", "json."];

/** These are `P` on a part of a line that goes on in the next document. */
export const PARTIAL_FIELDS = ["logtag", "_p"];
