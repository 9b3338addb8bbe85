// Certificates and clocks.

import { API_SERVER, ETCD } from "../../kube/programs.ts";
import { MINUTE } from "../../util/time.ts";
import { formatDuration, plural } from "../../util/units.ts";
import { usersLockedOut } from "../culprits.ts";
import type { Evidence } from "../evidence.ts";
import type { Kind, Verdict } from "../kind.ts";
import type { Observation } from "../symptom.ts";
import { listed, optional, times, were } from "../wording.ts";

export const clockSkew: Kind = {
  name: "clock-skew",
  help: {
    seen: "A certificate or token is not valid yet, or etcd's members disagree about the time.",
    severity: "Critical for a certificate, else a warning",
  },
  depth: "host",
  gapMs: MINUTE,
  isNeverRoutine: true,
  signatures: [
    {
      literal: "is not yet valid: current time",
      pattern: /current time (\S+) is before (?<date>[\dTZ:+-]+)/,
      details: { mark: "certificate" },
      samples: [
        "x509: certificate has expired or is not yet valid: current time 2026-03-04T08:00:00Z is before 2026-03-04T10:00:00Z",
      ],
    },
    {
      literal: ["token is not valid yet", "issued in the future", "token used before issued"],
      details: { mark: "token" },
    },
    {
      literal: ["prober found high clock drift", "the clock difference against peer"],
      pattern: /peer(?:-id=")? ?(?<id>[\da-f]{8,16}).*?(?:clock-drift="|too high \[)(?<status>[^\s"]+)/,
      samples: [
        '"prober found high clock drift" remote-peer-id="8e9e05c52164694d" clock-drift="14.2s" rtt="1.6ms"',
        "rafthttp: the clock difference against peer 8e9e05c52164694d is too high [1m7.4s > 1s]",
      ],
      read: (_, { status = "" }) => ({ details: { status: undefined, reason: status.replace(/\.\d+/, "") } }),
    },
  ],
  judge(evidence, plane): Verdict | undefined {
    const peers = evidence.values("id").map((id) => plane.member(id)?.name ?? id);
    const advice =
      "Check that NTP runs, and is in step, on every control-plane host: `timedatectl`, `chronyc tracking`.";
    if (peers.length) {
      const title = `etcd's clock differs from that of member ${listed(peers)}${optional(", by ", evidence.values("reason")[0])}`;
      return {
        severity: "warning",
        title,
        advice,
        details: ["A member that is overloaded or slow to reach can look the same."],
      };
    }
    const what = evidence.has("certificate")
      ? `a certificate valid only from ${evidence.values("date")[0]}`
      : "a token issued in its future";
    return {
      severity: evidence.has("certificate") ? "critical" : "warning",
      title: `A clock is wrong: ${evidence.who("the server")} saw ${what}, ${times(evidence.count)}`,
      details: ["Either its own clock is behind, or that of the issuer was ahead."],
      advice,
    };
  },
};

/** Whose certificate it is follows from who was checking it. The first that matches counts. */
const HOLDERS: readonly (readonly [RegExp, string])[] = [
  [/Unable to authenticate the request/, "client"],
  [/rejected connection.*remote error/s, ETCD],
  [/rejected connection/, "client"],
  [/TLS handshake error.*remote error/s, "apiserver"],
  [/TLS handshake error|remote error: tls: expired/, "client"],
  [
    /createTransport|authentication handshake failed|:23(?:79|80)\b|prober detected|health check for peer|on stream M/,
    ETCD,
  ],
  [/:10250\//, "kubelet"],
  [/https:\/\/[^/\s]+\/(?:apis?|version|healthz)\b|:6443\b/, "apiserver"],
];

function expiry(text: string): Observation {
  return {
    subject: HOLDERS.find(([pattern]) => pattern.test(text))?.[1],
    details: { date: /is after ([\dTZ:+-]+)/.exec(text)?.[1], serial: /\bSN=(\d+)/.exec(text)?.[1] },
  };
}

const RENEWAL =
  "Run `kubeadm certs check-expiration` or your installer's equivalent, renew, and restart the control plane's static pods: renewal alone changes nothing.";

const isLoopback = (evidence: Evidence): boolean =>
  evidence.subject === "apiserver" &&
  evidence.instances.every(({ program }) => program === API_SERVER) &&
  /https:\/\/(?:localhost|127\.0\.0\.1|\[::1\])/.test(evidence.message);

const OWNERS: Record<string, string> = {
  apiserver: "The API server's certificate",
  etcd: "etcd's certificate",
  kubelet: "The kubelet's certificate",
  client: "A client's certificate",
};

export const certificateExpired: Kind = {
  name: "certificate-expired",
  help: {
    seen: "A certificate has expired. The subject says whose: `client`, `etcd`, `apiserver` or `kubelet`.",
    severity: "Critical; a warning for one client outside the control plane",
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
    const owner = holders.length
      ? `The client certificate of ${listed(holders)}`
      : (OWNERS[subject] ?? "A certificate");
    const isStray =
      subject === "client" && serials.length === 1 && !holders.some((user) => /^system:(?:kube|node)/.test(user));
    const outcome = subject === "client" ? `: ${were(count, "request")} refused` : "";
    const isUndated = !dates.length && evidence.message.includes("not yet valid");
    return {
      severity: isStray ? "warning" : "critical",
      title: `${isLoopback(evidence) ? "The API server's loopback certificate" : owner} ${isUndated ? "has expired, or is not yet valid" : "expired"}${optional(" at ", dates[0])}${outcome}`,
      details: [
        `Logged ${times(count)}, by ${evidence.who("this program")}.`,
        serials.length && `Serial ${serials.length > 1 ? "numbers" : "number"}: ${listed(serials)}.`,
        holders.length &&
          "The audit log shows that user authenticating from the same address, with the same agent, until then.",
        isUndated && "This release does not log the certificate's dates, so check the clock too.",
      ],
      advice: isLoopback(evidence)
        ? "Restart kube-apiserver: it makes this certificate in memory at each start, and nothing else renews it."
        : subject === "client"
          ? `Renew that client's certificate, replace each kubeconfig that holds it, and restart the client. For the control plane's own: ${RENEWAL.replace("Run", "run")}`
          : subject === "kubelet"
            ? "Give that kubelet a new certificate and kubeconfig, restart it, and check that rotation is on."
            : RENEWAL,
    };
  },
};

const HANDSHAKE_ADVICE: readonly (readonly [RegExp, string])[] = [
  [
    /^remote error/,
    "The client distrusts this server: check the CA that the client has, and the names in the server's certificate.",
  ],
  [/HTTP request|first record/, "The client speaks plain HTTP to this port: give it an https:// address."],
  [/x509|certificate/, "Check the client's certificate: its CA, its key usages and its names."],
];

/** A health check opens a connection and closes it, for ever. */
const PROBE = /EOF|connection reset|i\/o timeout|use of closed network|broken pipe|^$/;

const handshake = (_: string, { reason = "" }: Record<string, string | undefined>): Observation => ({
  variant: PROBE.test(reason) ? "probe" : "refusal",
  details: { reason: reason.replace(/^(?:read|write) tcp \S+ /, "") },
});

export const tlsHandshake: Kind = {
  name: "tls-handshake",
  help: {
    seen: "A TLS handshake with a server or with etcd failed.",
    severity: "A warning; a notice for what looks like TCP probes",
  },
  depth: "symptom",
  splitBy: ({ symptom }) => symptom.variant,
  signatures: [
    {
      literal: "TLS handshake error from",
      pattern: /error from \[?(?<address>[\w.:]+?)\]?:\d+: (?<reason>[^"\n]{1,120})/,
      isInfo: true,
      read: handshake,
      samples: ["http: TLS handshake error from 10.0.0.7:50642: remote error: tls: bad certificate"],
    },
    {
      literal: "rejected connection",
      pattern: /(?:remote-addr=|from )"\[?(?<address>[\w.:]+?)\]?:\d+".*?error[= ]"(?<reason>[^"\n]{0,120})/,
      isInfo: true,
      read: handshake,
      samples: [
        '"rejected connection on client endpoint" remote-addr="10.0.0.7:4100" server-name="" error="tls: first record does not look like a TLS handshake"',
        'embed: rejected connection from "10.0.0.7:4100" (error "EOF", ServerName "")',
      ],
    },
  ],
  judge(evidence): Verdict | undefined {
    const reasons = evidence.values("reason");
    const isProbe = evidence.variant === "probe";
    return {
      severity: isProbe ? "notice" : "warning",
      title: `${plural(evidence.count, "TLS handshake")} with ${evidence.who("the server")} failed: ${listed(reasons) || "no reason given"}`,
      details: [
        `From ${listed(evidence.values("address"))}${evidence.lastedMs >= MINUTE ? `, for ${formatDuration(evidence.lastedMs)}` : ""}.`,
      ],
      advice: isProbe
        ? "This is usually a TCP health check; point it at an HTTPS health endpoint to silence it."
        : (HANDSHAKE_ADVICE.find(([pattern]) => pattern.test(reasons[0]))?.[1] ??
          "Find the client by its address, and check its TLS settings."),
    };
  },
};
