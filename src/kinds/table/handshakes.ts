import { MINUTE } from "../../util/time.ts";
import { formatDuration, plural } from "../../util/units.ts";
import type { Evidence } from "../evidence.ts";
import type { Kind, Verdict } from "../kind.ts";
import type { Observation } from "../symptom.ts";
import { listed } from "../wording.ts";

const HANDSHAKE_ADVICE: readonly (readonly [RegExp, string])[] = [
  [
    /^remote error/,
    "The client distrusts this server: check the CA that the client has, and the names and dates in the server's certificate.",
  ],
  [/HTTP request|first record/, "The client speaks plain HTTP to this port: give it an https:// address."],
  [/x509|certificate/, "Check the client's certificate: its CA, its key usages and its names."],
];

/** A health check opens a connection and closes it, for ever. */
const PROBE = /EOF|connection reset|i\/o timeout|use of closed network|broken pipe/;
const REFUSAL = /tls: |HTTP request/;

const handshake = (_: string, { reason = "" }: Record<string, string | undefined>): Observation => ({
  variant: !reason || PROBE.test(reason) ? "probe" : "refusal",
  details: { reason: reason.replace(/^(?:read|write) tcp \S+ /, "") },
});

const isDistrusted = (refusals: Evidence): boolean =>
  refusals.values("reason").some((reason) => reason.startsWith("remote error"));

const SEVERAL_REFUSALS = 3;

export const tlsHandshake: Kind = {
  name: "tls-handshake",
  help: {
    seen: "A TLS handshake with a server or with etcd failed.",
    severity: "A warning; a notice for one or two, and for what looks like TCP probes",
  },
  depth: "symptom",
  splitBy: ({ symptom }) => symptom.variant,
  wordsOf: ({ variant }) => (variant === "probe" ? PROBE : REFUSAL),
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
  causedBy: [
    { kinds: ["certificate-expired"], when: (refusals, { subject }) => subject !== "client" && isDistrusted(refusals) },
    {
      kinds: ["clock-skew", "kubelet-unreachable"],
      when: (refusals, cause) => isDistrusted(refusals) && (cause.has("certificate") || cause.cause === "certificate"),
    },
  ],
  judge(evidence): Verdict | undefined {
    const reasons = evidence.values("reason");
    const isProbe = evidence.variant === "probe";
    const isStray = evidence.peakCount < SEVERAL_REFUSALS && !evidence.isOngoing;
    return {
      severity: isProbe || isStray ? "notice" : "warning",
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
