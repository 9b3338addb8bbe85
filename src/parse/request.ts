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

function durationOf({ audit, stamp }: AuditRecord): number {
  const { stage, stagedAt, receivedAt = "" } = audit;
  if (!stagedAt || (stage !== "ResponseComplete" && stage !== "Panic")) return Number.NaN;
  return toMicroseconds(stamp.time - (readDated(receivedAt)?.time ?? Number.NaN));
}

class AuditedRequest implements LoggedRequest {
  readonly #record: AuditRecord;
  #verb: string | undefined;
  #url: string | undefined;
  #durationMs: number | undefined;

  constructor(record: AuditRecord) {
    this.#record = record;
  }

  get verb(): string {
    this.#verb ??= httpVerb(this.#record.audit.verb ?? "");
    return this.#verb;
  }

  get url(): string {
    this.#url ??= this.#record.audit.url ?? "";
    return this.#url;
  }

  get client(): string | undefined {
    return this.#record.audit.client;
  }

  get userAgent(): string | undefined {
    return this.#record.audit.userAgent;
  }

  get user(): string | undefined {
    return this.#record.audit.user;
  }

  get code(): number | undefined {
    return this.#record.audit.code;
  }

  get auditId(): string | undefined {
    return this.#record.audit.auditId;
  }

  get durationMs(): number | undefined {
    this.#durationMs ??= durationOf(this.#record);
    return Number.isNaN(this.#durationMs) ? undefined : this.#durationMs;
  }
}

export function readRequest(record: LogRecord, trace: TraceHead | undefined): LoggedRequest | undefined {
  if (trace) return REQUEST_TRACE.test(trace.name) && trace.url ? new TracedRequest(trace, trace.url) : undefined;
  if (record instanceof AuditRecord) return new AuditedRequest(record);
  return readRequestLine(record.body);
}
