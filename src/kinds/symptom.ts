// What an event is evidence of. Findings are built from these alone, and never read the text again.

import { agentName } from "../kube/urls.ts";
import type { LoggedRequest } from "../parse/request.ts";
import { asObject, asText } from "../util/json.ts";
import { Symptom } from "./clue.ts";
import type { ExaminedEvent } from "./examined-event.ts";
import { messageSymptom, signedSymptom } from "./message-symptom.ts";
import { SIGNATURES } from "./signatures.ts";

export const INNER_TRACE = "inner trace";
/** The server's own threshold for tracing a request is half of this. */
export const SLOW_MS = 1000;
/** How a call fails when the pod behind a Service has yet to start. */
const NOT_UP_YET = new Set<unknown>(["refused", "no-endpoints", "no-service", "unreachable"]);
const REFUSALS: Record<number, string> = { 401: "auth-failure", 429: "throttled", 504: "timeout" };

function withServiceAge({ surroundings, record }: ExaminedEvent, symptom: Symptom | undefined): Symptom | undefined {
  if (!symptom) return undefined;
  const { service, detail, cause } = symptom.clue;
  const isNewService = service && detail && NOT_UP_YET.has(cause) && surroundings.isNewService(service, cause, record);
  return isNewService ? symptom.ofNewService : symptom;
}

function fromWait(reading: ExaminedEvent, witness: string): Symptom | undefined {
  const { request } = reading;
  const { wait, webhook, mayHideWebhook } = reading.wait ?? {};
  const { trace, surroundings } = reading;
  if (mayHideWebhook && trace && surroundings.webhookMsWithin(trace) > trace.durationMs / 2)
    return request && new Symptom("slow-requests", { witness, detail: "admission" });
  if (wait === "etcd" || wait === "storage") {
    const { resource, name = "" } = reading.target;
    const isElection = resource === "leases" && reading.namespace !== "kube-node-lease" && !name.includes("apiserver-");
    const userAgent = request?.userAgent;
    const detail = userAgent ? agentName(userAgent) : request?.client;
    return new Symptom("etcd-stall", { witness, detail, cause: isElection ? "election" : undefined });
  }
  if (wait === "webhook") return new Symptom(webhook ? `webhook-slow/${webhook}` : "webhook-slow", { witness });
  return request && !reading.isStream ? new Symptom("slow-requests", { witness, detail: wait }) : undefined;
}

function failedOpen({ audit }: ExaminedEvent): Symptom | undefined {
  const annotations = asObject(audit?.annotations);
  for (const key in annotations) {
    if (!key.startsWith("failed-open.")) continue;
    return new Symptom(`webhook-failure/${asText(annotations[key])}`, { witness: "audit", detail: "open" });
  }
  return undefined;
}

const WEBHOOK_SIGNATURES = SIGNATURES.filter(({ kind }) => kind.startsWith("webhook"));

function fromRefusal(reading: ExaminedEvent, code: number, witness: string): Symptom | undefined {
  const { body } = reading.record;
  if (code in REFUSALS && !(code === 504 && reading.isStream)) {
    const level = code === 429 ? / apf_pl="([^"]+)"/.exec(body)?.[1] : undefined;
    return new Symptom(REFUSALS[code], { witness, detail: level });
  }
  return body.includes("webhook")
    ? withServiceAge(reading, signedSymptom(reading, WEBHOOK_SIGNATURES, witness))
    : undefined;
}

function fromRequest(reading: ExaminedEvent, { code = 0, durationMs = 0 }: LoggedRequest): Symptom | undefined {
  const witness = reading.audit ? "audit" : "request line";
  const failure = (code >= 400 && fromRefusal(reading, code, witness)) || (reading.audit && failedOpen(reading));
  if (failure) return failure;
  return (durationMs >= SLOW_MS || reading.wait) && !reading.isStream ? fromWait(reading, witness) : undefined;
}

export function symptomOf(reading: ExaminedEvent): Symptom | undefined {
  const { trace, request } = reading;
  // A storage call with an empty audit id is the server's own work. Any other is part of a request, traced apart.
  if (trace) return fromWait(reading, request || trace.fieldText.startsWith("audit-id:,") ? "trace" : INNER_TRACE);
  return request ? fromRequest(reading, request) : withServiceAge(reading, messageSymptom(reading));
}
