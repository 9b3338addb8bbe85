// What the kinds ask of a trace, a request line or an audit record.
import { agentName } from "../kube/urls.ts";
import type { ParsedEvent } from "../parse/parsed-event.ts";
import { asText } from "../util/json.ts";

/** The server's own threshold for tracing a request is half of this. */
const SLOW_MS = 1000;

export const REQUEST_LINE = "request line";
export const INNER_TRACE = "inner trace";

export const isTracedOrSlow = (event: ParsedEvent): boolean =>
  event.trace !== undefined || (event.durationMs ?? 0) >= SLOW_MS;

/** A stream lasts for as long as its client wants. */
export const isSlow = (event: ParsedEvent): boolean =>
  (isTracedOrSlow(event) || event.wait !== undefined) && !event.isStream;

/** A watch is audited with its status at two stages, so each stage is a witness of its own. */
export function witnessOf({ audit, trace, request }: ParsedEvent): string {
  if (audit) return audit.stage === "ResponseStarted" ? "audit of a start" : "audit";
  if (!trace) return REQUEST_LINE;
  // A storage call with an empty audit id is the server's own work. Any other is part of a request, traced apart.
  return request || trace.fieldText.startsWith("audit-id:,") ? "trace" : INNER_TRACE;
}

export const isAudited = (witness: string): boolean => witness.startsWith("audit");

export const annotationOf = ({ audit }: ParsedEvent, key: string): string | undefined =>
  asText(audit?.annotations[key]);

/** A client goes by its user where that is known, else by its agent or its address. */
export function clientOf({ request }: ParsedEvent): string | undefined {
  const agent = request?.userAgent;
  return request?.user ?? (agent ? agentName(agent) : request?.client);
}

export const isWrite = ({ audit }: ParsedEvent): boolean => audit?.isWrite ?? false;

export const isHealthCheck = ({ request }: ParsedEvent): boolean =>
  /^\/(?:health|ready|live)z/.test(request?.url ?? "");

/** Kubernetes' own programs and controllers. */
export const isBuiltIn = (user: string): boolean =>
  /^system:(?:apiserver$|kube-|serviceaccount:kube-system:(?:[\w-]+-controller|generic-garbage-collector)$)/.test(user);
