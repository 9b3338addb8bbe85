// Audit events that a cloud or a shipper has reshaped, as the API server's own records again.
import { groupOf, targetOf } from "../../kube/urls.ts";
import { asText, isObject, type JsonObject, tryJson } from "../../util/json.ts";
import { Lasting } from "../../util/recent.ts";
import { type FieldReader, fieldAt, oneLine, scalarText } from "../json.ts";
import { wallTimeText } from "./klog-line.ts";

/** An audit event's fields, in the order in which the server writes them. */
export const AUDIT_FIELDS = [
  ...["level", "auditID", "stage", "requestURI", "verb", "user", "impersonatedUser", "authenticationMetadata"],
  ...["sourceIPs", "userAgent", "objectRef", "responseStatus", "requestObject", "responseObject"],
  ...["requestReceivedTimestamp", "stageTimestamp", "timestamp", "annotations"],
];

/** A table holds a nested value as JSON text. */
const parsed = (value: unknown): unknown =>
  (typeof value === "string" && /^[[{]/.test(value) && tryJson(value)) || value;

/** A field's value, which a table may have spread over columns such as `user.username`. */
function gathered(event: JsonObject, field: string): unknown {
  if (event[field] !== undefined) return parsed(event[field]) || undefined;
  const parts = Object.keys(event)
    .filter((key) => key.startsWith(`${field}.`))
    .map((key) => [key.slice(field.length + 1), parsed(event[key])]);
  if (parts.length === 0) return undefined;
  return field === "sourceIPs" ? parts.map(([, address]) => address) : Object.fromEntries(parts);
}

/** Elasticsearch's shippers write the dots of a key as underscores. */
const withDots = (annotations: JsonObject): JsonObject =>
  Object.fromEntries(
    Object.entries(annotations).map(([key, value]) => [
      key.replace(/^[^/]*(?=\/)/, (host) => host.replaceAll("_", ".")),
      value,
    ]),
  );

function auditLine(event: JsonObject): string {
  const record: JsonObject = { kind: "Event", apiVersion: asText(event.apiVersion) ?? "audit.k8s.io/v1" };
  for (const field of AUDIT_FIELDS) record[field] = gathered(event, field);
  const { responseStatus, sourceIPs, annotations } = record;
  if (isObject(responseStatus) && asText(responseStatus.code)) responseStatus.code = Number(responseStatus.code);
  if (typeof sourceIPs === "string") record.sourceIPs = sourceIPs.split(/, ?/);
  if (isObject(annotations)) record.annotations = withDots(annotations);
  return oneLine(record);
}

/** Deep enough for Elastic's `kubernetes.audit`. */
const MAX_NESTING = 2;

/** The audit event that a shipper has parsed into this record, at its root or under any key. */
function auditIn(record: JsonObject, depth = 0): JsonObject | undefined {
  if (asText(record.auditID) && asText(record.stage)) return record;
  for (const value of depth < MAX_NESTING ? Object.values(record) : []) {
    const event = isObject(value) ? auditIn(value, depth + 1) : undefined;
    if (event) return event;
  }
  return undefined;
}

export function shippedAudit(record: JsonObject): string | undefined {
  const event = auditIn(record);
  return event && auditLine(event);
}

/** The columns of Azure's AKSAudit table are the fields, capitalised, except for these. */
const AZURE_NAMES: Record<string, string> = {
  auditID: "AuditId",
  requestURI: "RequestUri",
  sourceIPs: "SourceIps",
  requestReceivedTimestamp: "RequestReceivedTime",
  stageTimestamp: "StageReceivedTime",
};

const azureName = (field: string): string => AZURE_NAMES[field] ?? field[0].toUpperCase() + field.slice(1);
export const AZURE_AUDIT_COLUMNS = AUDIT_FIELDS.map(azureName);

/** The portal's CSV adds the zone to the heading of a time, and writes the time in its own way. */
function azureColumn(row: JsonObject, field: string): unknown {
  const name = azureName(field);
  const [utc, local] = ["UTC", "Local Time"].map((zone) => wallTimeText(scalarText(row[`${name} [${zone}]`])));
  // The `az` command prints a null as Python does.
  return (row[name] === "None" ? undefined : row[name]) ?? (utc ? `${utc}Z` : local);
}

export function azureAudit(row: JsonObject): string {
  const event = Object.fromEntries(AUDIT_FIELDS.map((field) => [field, azureColumn(row, field)]));
  const time = event.stageTimestamp ?? azureColumn(row, "timeGenerated");
  return auditLine({ ...event, stage: event.stage ?? "ResponseComplete", stageTimestamp: time });
}

/** The HTTP status for each of gRPC's codes, which is all that Cloud Audit Logs keep of it. */
const HTTP_STATUSES = [200, 499, 500, 400, 504, 404, 409, 403, 429, 400, 409, 400, 501, 500, 503, 500, 401];

/** `core/v1/namespaces/shop/pods/cart`, or a path outside the API such as `readyz`. */
function urlOfResource(name: string): string {
  // A namespace is named as an object inside itself.
  const path = name.replace(/^(core\/v1\/namespaces\/[^/]+)\/namespaces\/[^/]+/, "$1");
  if (path.startsWith("core/")) return `/api/${path.slice("core/".length)}`;
  return /^(?!openapi\/|api\/)[^/]+\/v\d/.test(path) ? `/apis/${path}` : `/${path}`;
}

const FIELDS = new Lasting<FieldReader>();

/** Nothing unless the entry is of a request to Kubernetes. An entry has one time, so the request has no duration. */
export function googleAudit(entry: JsonObject): string | undefined {
  const read = (path: string): unknown => FIELDS.get(path, fieldAt)(entry);
  const text = (path: string): string | undefined => scalarText(read(path)) || undefined;
  const method = text("protoPayload.methodName");
  if (!method || (text("protoPayload.serviceName") !== "k8s.io" && !method.startsWith("io.k8s."))) return undefined;
  const url = urlOfResource(text("protoPayload.resourceName") ?? "");
  const [target, group] = [targetOf(url), groupOf(url)];
  const namespace = /\/namespaces\/([^/]+)/.exec(url)?.[1];
  const client = text("protoPayload.requestMetadata.callerIp");
  const isOpen = String(read("operation.first")) === "true" && String(read("operation.last")) !== "true";
  return auditLine({
    auditID: text("operation.id") ?? text("insertId"),
    stage: isOpen ? "ResponseStarted" : "ResponseComplete",
    requestURI: url,
    verb: method.slice(method.lastIndexOf(".") + 1),
    user: { username: text("protoPayload.authenticationInfo.principalEmail") },
    sourceIPs: client && [client],
    userAgent: text("protoPayload.requestMetadata.callerSuppliedUserAgent"),
    objectRef: target.resource && { ...target, namespace, apiGroup: group === "core" ? undefined : group },
    responseStatus: {
      code: HTTP_STATUSES[Number(text("protoPayload.status.code") ?? 0)] ?? 500,
      message: text("protoPayload.status.message")?.replace(/^OK$/, "") || undefined,
    },
    requestObject: read("protoPayload.request"),
    responseObject: read("protoPayload.response"),
    stageTimestamp: text("timestamp"),
    annotations: gathered(entry, "labels"),
  });
}
