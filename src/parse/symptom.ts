// What an event is evidence of. Findings are built from these alone, and never read the text again.
import { entryOf } from "../collections.ts";
import { serviceAt } from "../kube/namespaces.ts";
import { API_SERVER } from "../kube/programs.ts";
import { CAUSES, ROUTINE, SIGNATURES, type Signature } from "../kube/signatures.ts";
import { agentName, isStream } from "../kube/urls.ts";
import type { Request } from "./event.ts";
import { unescaped } from "./go.ts";
import { asObject, asText } from "./json.ts";
import type { Reading } from "./reading.ts";
import { templateOf } from "./template.ts";

export type Clue = {
  /** Which record says so. One failure can leave a line from several, so their counts are never added. */
  witness: string;
  detail?: string;
  cause?: string;
  address?: string;
  service?: string;
  isNewService?: boolean;
};

/** `name` is a kind, and then a slash and a subject if there is one. */
export type Symptom = { name: string; clue: Clue };

export const clueText = ({
  witness,
  detail = "",
  cause = "",
  address = "",
  service = "",
  isNewService,
}: Clue): string => `${witness}\t${cause}\t${address}\t${service}\t${isNewService ? "new" : ""}\t${detail}`;

export function readClue(text: string): Clue {
  const [witness, cause, address, service, age, ...detail] = text.split("\t").map((part) => part || undefined);
  return {
    witness: witness ?? "",
    cause,
    address,
    service,
    isNewService: Boolean(age),
    detail: detail.join(" ") || undefined,
  };
}

export const INNER_TRACE = "inner trace";
/** The server's own threshold for tracing a request is half of this. */
export const SLOW_MS = 1000;
/** A signature shows early in a message, or else in the error that ends it. */
const MAX_EXAMINED = 4000;
const LIFE_STAGES = new Set(["start", "failed-start", "serving", "stop", "verbosity", "not-ready"]);
const CALLS = new Set(["webhook-failure", "conversion-failure", "apiservice-unavailable", "etcd-down"]);
/** How a call fails when the pod behind a Service has yet to start. */
const NOT_UP_YET = new Set<unknown>(["refused", "no-endpoints", "no-service", "unreachable"]);
const REFUSALS: Record<number, string> = { 401: "auth-failure", 429: "throttled", 504: "timeout" };

const BY_FILE = new Map<string, Signature[]>();
for (const signature of SIGNATURES) {
  for (const file of signature.files?.split(" ") ?? []) entryOf(BY_FILE, file, () => []).push(signature);
}

function describeCall(reading: Reading, text: string, clue: Clue): void {
  clue.cause = CAUSES.find(([message]) => message.test(text))?.[1];
  clue.address = /dial tcp (\S+:\d+)/.exec(text)?.[1];
  clue.service = serviceAt(text, text.indexOf("//"));
  if (clue.service && clue.detail && NOT_UP_YET.has(clue.cause))
    clue.isNewService = reading.surroundings.isNewService(clue.service, reading.record);
}

/** gRPC warns of connections that it gave up itself, and speaks to more than etcd. */
const isEtcdUnreachable = (text: string, { cause }: Clue): boolean =>
  text.includes("no leader") ||
  (Boolean(cause) && cause !== "reset" && !/dial unix|:(?:4317|813[12])\b|cancel+ed/.test(text));

const failingChecks = (text: string): string =>
  [...new Set(Array.from(text.matchAll(/\[-\]([\w./-]+)/g), ([, check]) => check))].join(",");

function fromMessage(reading: Reading, signatures: readonly Signature[], witness: string): Symptom | undefined {
  const text = reading.record.body.slice(0, MAX_EXAMINED);
  for (const { kind, message } of signatures) {
    const match = message.exec(text);
    if (!match) continue;
    if (reading.program !== API_SERVER && kind !== ROUTINE && !LIFE_STAGES.has(kind) && !kind.startsWith("webhook"))
      continue;
    let { subject, detail } = match.groups ?? {};
    const clue: Clue = { witness, detail: detail && unescaped(detail) };
    if (CALLS.has(kind)) describeCall(reading, text, clue);
    if (kind === "etcd-down" && !isEtcdUnreachable(text, clue)) return { name: ROUTINE, clue: { witness } };
    if (kind === "not-ready") clue.detail = failingChecks(text);
    if (kind === "conversion-failure") subject = clue.service ?? clue.address ?? detail;
    // A call that fails open is logged twice by one file, and only the first line gives the policy.
    if (kind === "webhook-failure" && !detail) clue.witness += " echo";
    if (kind === "webhook-failure" && reading.request) clue.detail = "closed";
    return { name: subject ? `${kind}/${subject}` : kind, clue };
  }
  return undefined;
}

function fromWait(reading: Reading, witness: string): Symptom | undefined {
  const { wait, webhook } = reading.wait ?? {};
  if (wait === "etcd" || wait === "storage") {
    const { userAgent, client, resource, name = "" } = reading.request ?? {};
    const isElection = resource === "leases" && reading.namespace !== "kube-node-lease" && !name.includes("apiserver-");
    const detail = userAgent ? agentName(userAgent) : client;
    return { name: "etcd-stall", clue: { witness, detail, cause: isElection ? "election" : undefined } };
  }
  if (wait === "webhook") return { name: webhook ? `webhook-slow/${webhook}` : "webhook-slow", clue: { witness } };
  return reading.request && { name: "slow-requests", clue: { witness, detail: wait } };
}

function failedOpen({ audit }: Reading): Symptom | undefined {
  const annotations = asObject(audit?.annotations);
  for (const key in annotations) {
    if (!key.startsWith("failed-open.")) continue;
    return { name: `webhook-failure/${asText(annotations[key])}`, clue: { witness: "audit", detail: "open" } };
  }
  return undefined;
}

const WEBHOOK_SIGNATURES = SIGNATURES.filter(({ kind }) => kind.startsWith("webhook"));

function fromRequest(reading: Reading, { verb, subresource, code = 0, durationMs = 0 }: Request): Symptom | undefined {
  const witness = reading.audit ? "audit" : "request line";
  const isBrief = !isStream(verb, subresource);
  if (code >= 400 && code in REFUSALS && (isBrief || code !== 504)) {
    const level = code === 429 ? / apf_pl="([^"]+)"/.exec(reading.record.body)?.[1] : undefined;
    return { name: REFUSALS[code], clue: { witness, detail: level } };
  }
  const refusal = code >= 400 ? fromMessage(reading, WEBHOOK_SIGNATURES, witness) : undefined;
  const isSlow = isBrief && (durationMs >= SLOW_MS || reading.wait);
  return refusal ?? (reading.audit && failedOpen(reading)) ?? (isSlow ? fromWait(reading, witness) : undefined);
}

export function symptomOf(reading: Reading): Symptom | undefined {
  const { trace, request, record } = reading;
  if (trace && request) {
    const symptom = fromWait(reading, "trace");
    return symptom?.name === "slow-requests" && isStream(request.verb, request.subresource) ? undefined : symptom;
  }
  // A storage call with an empty audit id is the server's own work. Any other is part of a request, traced apart.
  if (trace) return fromWait(reading, trace.fieldText.startsWith("audit-id:,") ? "trace" : INNER_TRACE);
  if (request) return fromRequest(reading, request);
  // JSON logging writes warnings as information, and its oldest releases name no file.
  const isTrouble = record.severity !== "info";
  const signatures = isTrouble || (record.format === "json" && !record.source) ? SIGNATURES : BY_FILE.get(reading.file);
  const symptom = signatures && fromMessage(reading, signatures, reading.file);
  if (symptom && symptom.name !== ROUTINE) return symptom;
  // Harmless once, it may still be worth a word if it goes on for hours.
  if (symptom) return isTrouble ? { name: `${ROUTINE}/${templateOf(reading)}`, clue: { witness: "" } } : undefined;
  return isTrouble
    ? { name: `unexplained/${templateOf(reading)}`, clue: { witness: "", detail: record.severity } }
    : undefined;
}
