import { componentOf } from "../kube/components.ts";
import { namespaceInKey, namespaceInText, namespaceInUrl } from "../kube/namespaces.ts";
import { isStream, NO_TARGET, type Target, targetOf, verbOfGet } from "../kube/urls.ts";
import type { JsonObject } from "../util/json.ts";
import { withinDepth } from "../util/json.ts";
import type { Audit } from "./audit.ts";
import { storageDuration } from "./durations.ts";
import type { LoggedRequest, Request } from "./event.ts";
import { readStructured } from "./pairs.ts";
import { AuditRecord, type LogRecord } from "./record.ts";
import { readRequest } from "./request.ts";
import { readTraceHead, type TraceHead, traceField } from "./trace/head.ts";
import { auditedWait, componentOfWait, type MainWait, traceWait } from "./trace/waits.ts";

/** What one event means. Each part is worked out when it is first asked for, as most jobs need few of them. */
export class ParsedEvent {
  readonly record: LogRecord;
  readonly audit: Audit | undefined;
  readonly trace: TraceHead | undefined;
  readonly program: string | null;
  #request: LoggedRequest | undefined | null = null;
  #wait: MainWait | undefined | null = null;
  #target: Target | null = null;
  #verb: string | undefined;
  #isStream: boolean | undefined;

  constructor(record: LogRecord, program: string | null) {
    this.record = record;
    this.audit = record instanceof AuditRecord ? record.audit : undefined;
    this.trace = this.audit ? undefined : readTraceHead(record.body);
    this.program = program;
  }

  get request(): LoggedRequest | undefined {
    if (this.#request === null) this.#request = readRequest(this.record, this.trace);
    return this.#request;
  }

  /** What a request is for. An audit record knows the name of an object that is being created. */
  get target(): Target {
    if (this.#target) return this.#target;
    const { request, audit } = this;
    const target = request ? targetOf(request.url) : NO_TARGET;
    this.#target = audit && !target.name ? { ...target, name: audit.name } : target;
    return this.#target;
  }

  get verb(): string | undefined {
    const { request } = this;
    this.#verb ??= request && (request.verb === "GET" ? verbOfGet(request.url) : request.verb);
    return this.#verb;
  }

  get isStream(): boolean {
    const { request } = this;
    this.#isStream ??= request !== undefined && isStream(request.verb, request.url);
    return this.#isStream;
  }

  /** The request as users see it. */
  get wholeRequest(): Request | undefined {
    const { request, verb } = this;
    if (!request || verb === undefined) return undefined;
    const { resource, subresource, name } = this.target;
    const { url, client, userAgent, user, code, auditId, durationMs } = request;
    return { verb, resource, subresource, name, url, client, userAgent, user, code, auditId, durationMs };
  }

  get durationMs(): number | undefined {
    return (this.trace ?? this.request)?.durationMs ?? storageDuration(this.record);
  }

  get wait(): MainWait | undefined {
    if (this.#wait !== null) return this.#wait;
    if (this.trace) this.#wait = traceWait(this.record.body, this.trace);
    else this.#wait = this.audit && auditedWait(this.audit, this.durationMs ?? 0);
    return this.#wait;
  }

  get component(): string | undefined {
    const isAudit = this.record.format === "audit";
    if (!this.trace && !isAudit) return componentOf(this.program, this.record);
    if (this.wait) return componentOfWait(this.wait);
    return isAudit ? "audit" : this.request ? "http" : "trace";
  }

  get namespace(): string | undefined {
    const { trace, audit } = this;
    if (audit) return audit.namespace ?? namespaceInUrl(this.request?.url ?? "");
    if (!trace) return namespaceInText(this.record.body);
    if (trace.url) return namespaceInUrl(trace.url);
    const key = traceField(trace.fieldText, "key:") ?? trace.name.split("key=")[1]?.split(",")[0];
    return key && namespaceInKey(key, trace.name.startsWith("List") && !trace.name.includes("recursive=false"));
  }

  get content(): { message: string; fields: JsonObject } {
    const { parts, body } = this.record;
    if (parts) return { message: parts.message, fields: withinDepth(parts.fields) as JsonObject };
    return readStructured(body) ?? { message: body, fields: {} };
  }
}
