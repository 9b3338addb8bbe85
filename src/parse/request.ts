// A request, from any of the three records that describe one: a trace, a request line and an audit record.
import { httpVerb } from "../kube/urls.ts";
import { toMicroseconds } from "../util/go.ts";
import type { JsonObject } from "../util/json.ts";
import { asObject, asText } from "../util/json.ts";
import { readDated } from "../util/time.ts";
import type { LoggedRequest } from "./event.ts";
import type { LogRecord } from "./record.ts";
import { readRequestLine } from "./request-line.ts";
import { type TraceHead, traceField } from "./trace/head.ts";

export type { LoggedRequest };

const REQUEST_TRACE = /^(?:Get|List|WatchList|Create|Update|Patch|Delete)(?: \/|$)/;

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

const timeIn = (stamp: unknown): number => readDated(asText(stamp) ?? "")?.time ?? Number.NaN;

class AuditedRequest implements LoggedRequest {
  readonly verb: string;
  readonly url: string;
  private readonly audit: JsonObject;

  constructor(audit: JsonObject) {
    this.verb = httpVerb(asText(audit.verb) ?? "");
    this.url = asText(audit.requestURI) ?? "";
    this.audit = audit;
  }

  get client(): string | undefined {
    const { sourceIPs } = this.audit;
    return Array.isArray(sourceIPs) ? asText(sourceIPs[0]) : undefined;
  }

  get userAgent(): string | undefined {
    return asText(this.audit.userAgent);
  }

  get user(): string | undefined {
    return asText(asObject(this.audit.user).username);
  }

  get code(): number | undefined {
    const { code } = asObject(this.audit.responseStatus);
    return typeof code === "number" ? code : undefined;
  }

  get auditId(): string | undefined {
    return asText(this.audit.auditID);
  }

  get durationMs(): number | undefined {
    const { stage, stageTimestamp, requestReceivedTimestamp } = this.audit;
    if (stage !== "ResponseComplete" && stage !== "Panic") return undefined;
    const ms = toMicroseconds(timeIn(stageTimestamp) - timeIn(requestReceivedTimestamp));
    return Number.isNaN(ms) ? undefined : ms;
  }
}

export function readRequest(record: LogRecord, trace: TraceHead | undefined): LoggedRequest | undefined {
  if (trace) return REQUEST_TRACE.test(trace.name) && trace.url ? new TracedRequest(trace, trace.url) : undefined;
  if (record.format === "audit") return record.parts && new AuditedRequest(record.parts.fields);
  return readRequestLine(record.body);
}
