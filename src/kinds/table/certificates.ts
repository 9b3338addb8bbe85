// Certificates that have expired, and whose they are.
import { API_SERVER, ETCD } from "../../kube/programs.ts";
import { MINUTE } from "../../util/time.ts";
import { usersLockedOut } from "../culprits.ts";
import type { Evidence } from "../evidence.ts";
import type { Kind, Verdict } from "../kind.ts";
import type { Observation } from "../symptom.ts";
import { listed, optional, times, were } from "../wording.ts";

/** Whose certificate it is follows from who was checking it. The first that matches counts. */
const HOLDERS: readonly (readonly [RegExp, string])[] = [
  [/Unable to authenticate the request/, "client"],
  [
    /rejected connection(?: on peer endpoint|.*remote error)|prober detected|health check for peer|on stream M|became inactive|failed to reach the peer/s,
    ETCD,
  ],
  [/rejected connection/, "client"],
  [/TLS handshake error.*remote error/s, "apiserver"],
  [/TLS handshake error|remote error: tls: expired/, "client"],
  [/createTransport|authentication handshake failed|:23(?:79|80)\b/, ETCD],
  [/:10250\//, "kubelet"],
  [/https:\/\/[^/\s]+\/(?:apis?|version|healthz)\b|:6443\b/, "apiserver"],
];

function expiry(text: string): Observation {
  const holder = HOLDERS.find(([pattern]) => pattern.test(text))?.[1];
  // A registry, say, or a cloud's API.
  const host = holder ? undefined : /https:\/\/([^/\s":]+)/.exec(text)?.[1];
  const isOwn = holder === "client" && text.includes("remote error: tls: expired");
  return {
    subject: holder ?? host,
    details: {
      date: /is after ([\dTZ:+-]+)/.exec(text)?.[1],
      serial: /\bSN=(\d+)/.exec(text)?.[1],
      mark: isOwn ? "own" : undefined,
    },
  };
}

const RENEWAL =
  "Run `kubeadm certs check-expiration` or your installer's equivalent, renew, and restart the control plane's static pods: renewal alone changes nothing.";

const isLoopback = (evidence: Evidence): boolean =>
  evidence.subject === "apiserver" &&
  evidence.instances.every(({ program }) => program === API_SERVER) &&
  /https:\/\/(?:localhost|127\.0\.0\.1|\[::1\])/.test(evidence.message);

type Expired = { name: string; advice: string };

const OWNERS: Record<string, Expired> = {
  apiserver: { name: "The API server's certificate", advice: RENEWAL },
  etcd: { name: "etcd's certificate", advice: RENEWAL },
  kubelet: {
    name: "The kubelet's certificate",
    advice: "Give that kubelet a new certificate and kubeconfig, restart it, and check that rotation is on.",
  },
  client: {
    name: "A client's certificate",
    advice: `Renew that client's certificate, replace each kubeconfig that holds it, and restart the client. For the control plane's own: ${RENEWAL.replace("Run", "run")}`,
  },
};

const LOOPBACK: Expired = {
  name: "The API server's loopback certificate",
  advice: "Restart kube-apiserver: it makes this certificate in memory at each start, and nothing else renews it.",
};

function whichExpired(evidence: Evidence, holders: readonly string[]): Expired {
  const { subject } = evidence;
  if (isLoopback(evidence)) return LOOPBACK;
  if (holders.length) return { ...OWNERS.client, name: `The client certificate of ${listed(holders)}` };
  if (evidence.has("own") && evidence.instances.length === 1)
    return { ...OWNERS.client, name: `The client certificate of ${evidence.who("this program")}` };
  if (!subject)
    return {
      name: "A certificate",
      advice: `See in the evidence which call failed. If the certificate is the control plane's: ${RENEWAL.replace("Run", "run")}`,
    };
  return OWNERS[subject] ?? { name: `The certificate of ${subject}`, advice: `Have whoever runs ${subject} renew it.` };
}

export const certificateExpired: Kind = {
  name: "certificate-expired",
  help: {
    seen: "A certificate has expired. The subject says whose: `client`, `etcd`, `apiserver`, `kubelet`, or a host outside the cluster.",
    severity: "Critical; a warning for one client or host outside the control plane",
  },
  depth: "host",
  gapMs: 2 * MINUTE,
  isNeverRoutine: true,
  signatures: [
    {
      literal: [
        "bootstrap client certificate",
        "currently active client certificate has expired",
        "Current certificate is expired",
      ],
      pattern: /is expired(?:: (?<date>\S+ \S+))?|has expired/,
      subject: "kubelet",
      samples: [
        "part of the existing bootstrap client certificate in /etc/kubernetes/kubelet.conf is expired: 2026-03-01 05:23:15 +0000 UTC",
      ],
    },
    {
      literal: ["x509: certificate has expired", "remote error: tls: expired certificate"],
      isInfo: true,
      read: expiry,
      samples: [
        '"Unable to authenticate the request" err="verifying certificate SN=12 failed: x509: certificate has expired or is not yet valid: current time 2026-03-04T10:00:00Z is after 2026-03-04T09:00:00Z"',
        'Get "https://10.0.0.1:6443/api/v1/nodes": remote error: tls: expired certificate',
      ],
    },
  ],
  judge(evidence, plane): Verdict | undefined {
    const { subject = "", count } = evidence;
    const dates = evidence.values("date").sort();
    const serials = evidence.values("serial");
    const holders = subject === "client" ? usersLockedOut(evidence, plane) : [];
    const { name, advice } = whichExpired(evidence, holders);
    const isOutside = subject !== "" && !(subject in OWNERS);
    const isStray =
      subject === "client" && serials.length === 1 && !holders.some((user) => /^system:(?:kube|node)/.test(user));
    const outcome = subject === "client" ? `: ${were(count, "request")} refused` : "";
    const isUndated = !dates.length && evidence.message.includes("not yet valid");
    return {
      severity: isStray || isOutside ? "warning" : "critical",
      title: `${name} ${isUndated ? "has expired, or is not yet valid" : "expired"}${optional(" at ", dates[0])}${outcome}`,
      details: [
        `Logged ${times(count)}, by ${evidence.who("this program")}.`,
        serials.length && `Serial ${serials.length > 1 ? "numbers" : "number"}: ${listed(serials)}.`,
        holders.length &&
          "The audit log shows that user authenticating from the same address, with the same agent, until then.",
        isUndated && "This release does not log the certificate's dates, so check the clock too.",
      ],
      advice,
    };
  },
};
