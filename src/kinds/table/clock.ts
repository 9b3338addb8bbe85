import { MINUTE } from "../../util/time.ts";
import type { Kind, Verdict } from "../kind.ts";
import { listed, optional, times } from "../wording.ts";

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
