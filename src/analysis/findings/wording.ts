// Phrases that several rules share.
import { formatCount } from "../../util/units.ts";
import type { Evidence, Trouble } from "./evidence.ts";

const MAX_NAMED = 3;

export const times = (count: number): string =>
  count === 1 ? "once" : count === 2 ? "twice" : `${formatCount(count)} times`;

export function someOf(names: readonly string[]): string {
  const more = names.length - MAX_NAMED;
  return names.slice(0, MAX_NAMED).join(", ") + (more > 0 ? ` and ${formatCount(more)} more` : "");
}

const CAUSES: Record<string, { why: string; check: string }> = {
  refused: {
    why: "the connection was refused",
    check: "that its pods are running and ready, and listen on the right port",
  },
  certificate: {
    why: "its certificate was not trusted",
    check: "its serving certificate against the caBundle, and whether either has expired",
  },
  "no-endpoints": { why: "its Service had no ready endpoints", check: "why its pods are not ready" },
  "no-service": {
    why: "its Service did not exist",
    check: "whether it was uninstalled and left its registration behind",
  },
  dns: { why: "its name did not resolve", check: "the host name, and DNS on the control-plane node" },
  unreachable: {
    why: "there was no route to it",
    check: "the network and the firewall between the control plane and it",
  },
  timeout: {
    why: "it did not answer in time",
    check: "its load and its own log, and any firewall that drops the traffic",
  },
  reset: { why: "the connection was cut", check: "whether its pods are restarting" },
};

export type FailedCall = { cause?: string; address?: string; service?: string; details: string[]; check: string };

/** Why the calls to something failed, and what to check about it. */
export function failedCall(evidence: Evidence, trouble: Trouble): FailedCall {
  const causes = evidence.seen(trouble, "cause");
  const addresses = evidence.seen(trouble, "address");
  const [service] = evidence.seen(trouble, "service");
  const where = addresses.length ? ` (${someOf(addresses)})` : "";
  return {
    cause: causes[0],
    address: addresses[0],
    service,
    details: causes.length
      ? [`Why: ${causes.map((cause) => CAUSES[cause].why).join("; at other times ")}${where}.`]
      : [],
    check: CAUSES[causes[0]]?.check ?? "its pods and their logs",
  };
}
