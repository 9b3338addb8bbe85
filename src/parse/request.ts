// A request, from any of the three records that describe one: a trace, a request line and an audit record.
import { httpVerb } from "../kube/urls.ts";
import { toMicroseconds } from "../util/go.ts";
import { readDated } from "../util/time.ts";
import type { LoggedRequest } from "./event.ts";
import { AuditRecord, type LogRecord } from "./record.ts";
import { readRequestLine } from "./request-line.ts";
import { type TraceHead, traceField } from "./trace/head.ts";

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

function durationOf(record: AuditRecord): number | undefined {
  const { stage, stagedAt, receivedAt = "" } = record.audit;
  if (!stagedAt || (stage !== "ResponseComplete" && stage !== "Panic")) return undefined;
  const ms = toMicroseconds(record.stamp.time - (readDated(receivedAt)?.time ?? Number.NaN));
  return Number.isNaN(ms) ? undefined : ms;
}

class AuditedRequest implements LoggedRequest {
  readonly verb: string;
  readonly url: string;
  readonly client: string | undefined;
  readonly userAgent: string | undefined;
  readonly user: string | undefined;
  readonly code: number | undefined;
  readonly auditId: string | undefined;
  readonly #record: AuditRecord;
  #durationMs: number | undefined | null = null;

  constructor(record: AuditRecord) {
    const { audit } = record;
    this.verb = httpVerb(audit.verb ?? "");
    this.url = audit.url ?? "";
    this.client = audit.client;
    this.userAgent = audit.userAgent;
    this.user = audit.user;
    this.code = audit.code;
    this.auditId = audit.auditId;
    this.#record = record;
  }

  get durationMs(): number | undefined {
    if (this.#durationMs === null) this.#durationMs = durationOf(this.#record);
    return this.#durationMs;
  }
}

export function readRequest(record: LogRecord, trace: TraceHead | undefined): LoggedRequest | undefined {
  if (trace) return REQUEST_TRACE.test(trace.name) && trace.url ? new TracedRequest(trace, trace.url) : undefined;
  if (record instanceof AuditRecord) return new AuditedRequest(record);
  return readRequestLine(record.body);
}
