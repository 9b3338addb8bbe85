// Why a call over the network failed, and what to check about it.
import type { Evidence } from "./evidence.ts";
import type { SymptomKey } from "./symptom.ts";
import { listed, optional } from "./wording.ts";

type CallCause = { name: string; pattern: RegExp; why: string; check: string };

/** The first that matches counts. */
export const CALL_CAUSES: readonly CallCause[] = [
  {
    name: "tunnel",
    pattern: /No agent available|proxy error from \S+ while dialing|failed to find Session for client/i,
    why: "the tunnel to the cluster's network was down",
    check: "the tunnel's agents",
  },
  {
    name: "refused",
    pattern: /connection refused|actively refused it/,
    why: "the connection was refused",
    check: "that it is running, and listens on that port",
  },
  {
    name: "certificate",
    pattern: /x509:|tls: (?!first record|use of closed)/,
    why: "a certificate was not accepted",
    check: "its serving certificate against the CA that its caller trusts, and whether either has expired",
  },
  {
    name: "no-endpoints",
    pattern: /no endpoints available|EndpointsNotFound|MissingEndpoints/,
    why: "its Service had no ready endpoints",
    check: "why its pods are not ready",
  },
  {
    name: "no-service",
    pattern: /service "[^"]+" not found|ServiceNotFound/,
    why: "its Service did not exist",
    check: "whether it was uninstalled and left its registration behind",
  },
  {
    name: "dns",
    pattern: /no such host|lookup \S+( on \S+)?: /,
    why: "its name did not resolve",
    check: "the host name, and DNS on the caller's host",
  },
  {
    name: "unreachable",
    pattern: /no route to host|network is unreachable|connect: operation not permitted|host is down/,
    why: "there was no route to it",
    check: "the network and the firewall on the way to it",
  },
  {
    name: "rejected",
    pattern: /bad status from \S+ 40[13]\b|ResponseCode: 40[13]\b/,
    why: "it answered 401 or 403",
    check: "the front-proxy certificate, --requestheader-allowed-names and NO_PROXY",
  },
  {
    name: "timeout",
    pattern:
      /deadline exceeded|timed out|i\/o timeout|Client\.Timeout|handshake timeout|exceed context deadline|in the time allotted/,
    why: "it did not answer in time",
    check: "its load and its own log, and any firewall that drops the traffic",
  },
  {
    name: "reset",
    pattern: /connection reset|\bEOF\b|use of closed network connection|client connection lost|broken pipe/,
    why: "the connection was cut",
    check: "whether it is restarting, and any proxy on the way",
  },
];

export const callCauseIn = (text: string): string | undefined =>
  CALL_CAUSES.find(({ pattern }) => pattern.test(text))?.name;

export const addressIn = (text: string): string | undefined =>
  /dial tcp[46]? (\S+:\d+)/.exec(text)?.[1] ??
  /(?:Addr"?: "|to connect to \{(?:https?:\/\/)?)([\w.:[\]-]+:\d+)/.exec(text)?.[1];

const causeNamed = (name: string | undefined): CallCause | undefined => CALL_CAUSES.find((each) => each.name === name);

export const wordsOfCause = ({ cause }: SymptomKey): RegExp | undefined => causeNamed(cause)?.pattern;

/** The commonest reason, for a title. */
export const because = ({ cause }: Pick<Evidence, "cause">): string => optional(": ", causeNamed(cause)?.why);

/** Every reason and address, as a sentence. */
export function whyItFailed(evidence: Evidence): string | undefined {
  const reasons = evidence.causes.flatMap((cause) => causeNamed(cause)?.why ?? []);
  const where = optional(" (", listed(evidence.values("address")), ")");
  return reasons.length ? `Why: ${reasons.join("; at other times ")}${where}.` : undefined;
}

export const whatToCheck = ({ cause }: Pick<Evidence, "cause">): string => causeNamed(cause)?.check ?? "its own log";
