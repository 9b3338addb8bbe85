// A request, from any of the three records that describe one: a trace, a request line and an audit record.
import { httpVerb, refinedVerb, targetOf } from "../kube/urls.ts";
import type { Fields, Request } from "./event.ts";
import { readDuration, toMicroseconds, unescaped } from "./go.ts";
import { asObject, asText } from "./json.ts";
import type { LogRecord } from "./record.ts";
import { readDated } from "./stamp.ts";
import { type TraceHead, traceField } from "./trace-head.ts";

type Logged = Omit<Request, "resource" | "subresource" | "name">;

const REQUEST_TRACE = /^(Get|List|Create|Update|Patch|Delete)(?: (\/.*))?$/;

/** Up to 1.15 a trace has no fields, and its name holds the URL. */
export function traceUrl({ name, fieldText }: TraceHead): string | undefined {
  const space = name.indexOf(" /");
  return space < 0 ? traceField(fieldText, "url:") : name.slice(space + 1);
}

function fromTrace(head: TraceHead): Logged | undefined {
  const { name, fieldText, durationMs } = head;
  const operation = REQUEST_TRACE.exec(name)?.[1];
  const url = operation && traceUrl(head);
  if (!url) return undefined;
  return {
    verb: traceField(fieldText, "verb:") ?? httpVerb(operation),
    url,
    client: traceField(fieldText, "client:"),
    userAgent: traceField(fieldText, "user-agent:"),
    user: undefined,
    code: undefined,
    auditId: traceField(fieldText, "audit-id:"),
    durationMs,
  };
}

const STRING = String.raw`"([^"\\]*(?:\\.[^"\\]*)*)"`;
const REQUEST_LINE = new RegExp(
  String.raw`(?:"HTTP" )?verb="(\w+)" URI=${STRING} latency="?([^" ]+)"?(?: resp=\d+)? [uU]serAgent=${STRING}` +
    `(?: audit-ID=${STRING})? srcIP="([^"]*)"`,
  "y",
);
/** Up to 1.17. A stack may stand between the status and the client. */
const OLD_REQUEST_LINE = /([A-Z]{3,7}) (\/\S*): \(([^) ]+)\) (\d{3}|hijacked)/y;
const OLD_CLIENT = /\[([^[\]]*) (\S+:\d+)\]$/;

function withoutPort(address: string): string {
  const host = address.slice(0, address.lastIndexOf(":") >>> 0);
  return host[0] === "[" ? host.slice(1, -1) : host;
}

function fromRequestLine(body: string): Logged | undefined {
  REQUEST_LINE.lastIndex = 0;
  const line = REQUEST_LINE.exec(body);
  if (!line) return undefined;
  const status = body.indexOf(" resp=", body[0] === "v" ? 0 : line[0].length);
  return {
    verb: line[1],
    url: unescaped(line[2]),
    client: withoutPort(line[6]),
    userAgent: unescaped(line[4]) || undefined,
    user: undefined,
    code: (status >= 0 && Number.parseInt(body.slice(status + 6, status + 9), 10)) || undefined,
    auditId: line[5] || undefined,
    durationMs: readDuration(line[3]),
  };
}

function fromOldRequestLine(body: string): Logged | undefined {
  OLD_REQUEST_LINE.lastIndex = 0;
  const line = OLD_REQUEST_LINE.exec(body);
  if (!line) return undefined;
  const [, userAgent, address] = OLD_CLIENT.exec(body) ?? [];
  const client = address && withoutPort(address);
  return {
    verb: line[1],
    url: line[2],
    client,
    userAgent,
    code: Number(line[4]) || undefined,
    durationMs: readDuration(line[3]),
  };
}

function fromAudit(audit: Fields): Logged {
  const [received, staged] = [audit.requestReceivedTimestamp, audit.stageTimestamp].map(
    (time) => readDated(asText(time) ?? "")?.time ?? Number.NaN,
  );
  const isOver = audit.stage === "ResponseComplete" || audit.stage === "Panic";
  const { code } = asObject(audit.responseStatus);
  return {
    verb: httpVerb(asText(audit.verb) ?? ""),
    url: asText(audit.requestURI) ?? "",
    client: Array.isArray(audit.sourceIPs) ? asText(audit.sourceIPs[0]) : undefined,
    userAgent: asText(audit.userAgent),
    user: asText(asObject(audit.user).username),
    code: typeof code === "number" ? code : undefined,
    auditId: asText(audit.auditID),
    durationMs: isOver ? toMicroseconds(staged - received) : undefined,
  };
}

function logged({ format, body, parts }: LogRecord, trace: TraceHead | undefined): Logged | undefined {
  if (trace) return fromTrace(trace);
  if (format === "audit") return parts && fromAudit(parts.fields);
  return body[0] === '"' || body[0] === "v" ? fromRequestLine(body) : fromOldRequestLine(body);
}

export function readRequest(record: LogRecord, trace: TraceHead | undefined): Request | undefined {
  const request = logged(record, trace);
  if (!request) return undefined;
  const { url, client, userAgent, user, code, auditId, durationMs } = request;
  const target = targetOf(url);
  const created = record.format === "audit" ? asText(asObject(record.parts?.fields.objectRef).name) : undefined;
  return {
    verb: refinedVerb(request.verb, url, target),
    resource: target.resource,
    subresource: target.subresource,
    name: target.name ?? created,
    url,
    client,
    userAgent,
    user,
    code,
    auditId,
    durationMs: Number.isNaN(durationMs) ? undefined : durationMs,
  };
}
