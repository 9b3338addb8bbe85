// A request, from any of the three records that describe one: a trace, a request line and an audit record.
import { httpVerb } from "../kube/urls.ts";
import { toMicroseconds } from "../util/go.ts";
import type { JsonObject } from "../util/json.ts";
import { asObject, asText } from "../util/json.ts";
import { readDated } from "../util/time.ts";
import type { Request } from "./event.ts";
import type { LogRecord } from "./record.ts";
import { readRequestLine } from "./request-line.ts";
import { type TraceHead, traceField } from "./trace/head.ts";

/** As the record has it: the URL is not yet taken apart, and `GET` may be a list or a watch. */
export type LoggedRequest = Readonly<Omit<Request, "resource" | "subresource" | "name">>;

const REQUEST_TRACE = /^(?:Get|List|Create|Update|Patch|Delete)(?: \/|$)/;

/** Each field is looked for only if it is asked for. */
class TracedRequest implements LoggedRequest {
  readonly url: string;
  private readonly head: TraceHead;

  constructor(head: TraceHead, url: string) {
    this.head = head;
    this.url = url;
  }

  get verb(): string {
    return traceField(this.head.fieldText, "verb:") ?? httpVerb(this.head.name.split(" ", 1)[0]);
  }

  get client(): string | undefined {
    return traceField(this.head.fieldText, "client:");
  }

  get userAgent(): string | undefined {
    return traceField(this.head.fieldText, "user-agent:");
  }

  get auditId(): string | undefined {
    return traceField(this.head.fieldText, "audit-id:");
  }

  get durationMs(): number {
    return this.head.durationMs;
  }
}

function auditedRequest(audit: JsonObject): LoggedRequest {
  const timeOf = (stamp: unknown): number => readDated(asText(stamp) ?? "")?.time ?? Number.NaN;
  const isOver = audit.stage === "ResponseComplete" || audit.stage === "Panic";
  const durationMs = toMicroseconds(timeOf(audit.stageTimestamp) - timeOf(audit.requestReceivedTimestamp));
  const { code } = asObject(audit.responseStatus);
  return {
    verb: httpVerb(asText(audit.verb) ?? ""),
    url: asText(audit.requestURI) ?? "",
    client: Array.isArray(audit.sourceIPs) ? asText(audit.sourceIPs[0]) : undefined,
    userAgent: asText(audit.userAgent),
    user: asText(asObject(audit.user).username),
    code: typeof code === "number" ? code : undefined,
    auditId: asText(audit.auditID),
    durationMs: isOver && !Number.isNaN(durationMs) ? durationMs : undefined,
  };
}

export function readRequest(record: LogRecord, trace: TraceHead | undefined): LoggedRequest | undefined {
  if (trace) return REQUEST_TRACE.test(trace.name) && trace.url ? new TracedRequest(trace, trace.url) : undefined;
  if (record.format === "audit") return record.parts && auditedRequest(record.parts.fields);
  return readRequestLine(record.body);
}
