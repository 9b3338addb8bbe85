// etcd as its clients find it when it is gone.
import { ETCD } from "../../kube/programs.ts";
import { MINUTE, SECOND } from "../../util/time.ts";
import { plural } from "../../util/units.ts";
import { because, callCauseIn, whatToCheck, whyItFailed } from "../calls.ts";
import type { Evidence } from "../evidence.ts";
import type { Kind, Verdict } from "../kind.ts";
import { outageOf } from "../mechanisms.ts";
import type { Observation } from "../symptom.ts";
import { forSoLong, listed, optional, times } from "../wording.ts";

const REFUSED_CERTIFICATE = /remote error: tls: (?:bad certificate|unknown certificate|certificate required)/;

const NO_LEADER = /no (?:available dqlite )?leader/i;
const NO_CONNECTION = /addrConn|retrying of unary/;

/** Clients retry for longer than this, so few of them notice. */
const BRIEF_MS = 5 * SECOND;

const DOWN_ADVICE: Record<string, string> = {
  "no-leader":
    "Check that most of etcd's members are running and can reach one another: `etcdctl endpoint status --cluster`.",
  "client-certificate": "Check --etcd-certfile and --etcd-keyfile against the CA that etcd trusts.",
  sql: "Check that the datastore is running, and read its own log.",
  certificate: "Check --etcd-cafile, and that etcd's certificate names the address in --etcd-servers.",
};

/** MicroK8s uses dqlite by default. k3s may use either, so only its own words tell. */
export const storeName = ({ causes, instances }: Evidence): string =>
  causes.includes("sql") || instances.some(({ program }) => program === "kubelite" || program === "k8s-dqlite")
    ? "The datastore"
    : ETCD;

export const etcdDown: Kind = {
  name: "etcd-down",
  help: {
    seen: "A client cannot connect to etcd, or etcd has no leader. More causes: `no-leader`, `client-certificate`, and `sql` for another datastore. Connections that gRPC itself gave up do not count.",
    severity: "Critical; a warning for one member of several, or if it was over within 5 s",
  },
  depth: "call",
  isCall: true,
  alsoFromCause: "storage",
  splitBy: ({ symptom: { cause } }) => (cause === "storage" ? undefined : cause === "no-leader" ? cause : "connection"),
  wordsOf: ({ cause }) => (cause === "no-leader" ? NO_LEADER : NO_CONNECTION),
  signatures: [
    {
      literal: [
        "etcdserver: no leader",
        "/health false; no leader",
        "/health error; no leader",
        "RAFT NO LEADER",
        "no available dqlite leader",
      ],
      cause: "no-leader",
    },
    {
      literal: [
        "addrConn.createTransport failed to connect",
        "addrConn.resetTransport failed to create client transport",
      ],
      // gRPC also speaks to plug-ins, tunnels and trace collectors.
      unless: /dial unix|\.sock\b|:(?:4317|813[12])\b|cancel+ed/,
      isInfo: true,
      read(text): Observation | undefined {
        const cause = REFUSED_CERTIFICATE.test(text) ? "client-certificate" : callCauseIn(text);
        return cause && cause !== "reset" ? { cause } : undefined;
      },
      samples: [
        'grpc: addrConn.createTransport failed to connect to {Addr: "127.0.0.1:2379"}. Err: dial tcp 127.0.0.1:2379: connect: connection refused',
      ],
    },
    {
      // The server passes its own error on to its clients.
      literal: ["error reading from server", "Error while dialing"],
      pattern:
        /code = Unavailable.*[ >](?<address>[\w.[\]:]+:2379): (?:read|connect): (?:connection (?:timed out|refused)|no route)/,
      isEcho: true,
      samples: [
        "rpc error: code = Unavailable desc = error reading from server: read tcp 10.0.0.1:4100->10.0.0.2:2379: read: connection timed out",
      ],
    },
    { literal: "etcd cluster is unavailable or misconfigured" },
    { literal: ["sql: database is closed", "kine.sock: connect:"], cause: "sql" },
    {
      // k3s and RKE2 test their own member as they start.
      literal: [
        "retrying of unary invoker failed",
        "Failed to test data store connection",
        "Failed to check local etcd status",
      ],
      pattern: /connection refused|no route to host|connection timed out|i\/o timeout|handshake failed/,
      unless: /handshake failed: context canceled/,
      isEcho: true,
      read: (text) => ({
        cause: REFUSED_CERTIFICATE.test(text)
          ? "client-certificate"
          : (callCauseIn(text.replace("deadline exceeded", "")) ?? "timeout"),
      }),
      samples: [
        '"retrying of unary invoker failed" error="rpc error: code = Unavailable desc = error reading from server: read: connection timed out"',
      ],
    },
  ],
  lookAlikes: [
    'grpc: addrConn.createTransport failed to connect to {Addr: "127.0.0.1:2379"}. Err: dial tcp 127.0.0.1:2379: operation was canceled',
  ],
  // etcd dials itself for its HTTP gateway, which nothing in Kubernetes uses.
  select: (episodes) =>
    episodes.filter(({ instance, symptom }) => instance.program !== ETCD || symptom.cause === "no-leader"),
  causedBy: [
    { kinds: ["certificate-expired"], when: (_, { subject }) => subject === "etcd" },
    { kinds: ["etcd-corrupt"], afterMs: 6 * MINUTE },
    { kinds: ["etcd-member-down"], when: ({ cause }) => !cause?.endsWith("certificate"), afterMs: 10 * SECOND },
    { kinds: ["etcd-slow-disk", "etcd-election"], when: ({ cause }) => cause === "no-leader" || cause === "timeout" },
    outageOf((program) => program === "etcd"),
  ],
  judge(evidence, plane): Verdict | undefined {
    const { count, lastedMs, episodes } = evidence;
    const cause = evidence.causes.find((each) => each !== "storage");
    const addresses = evidence.values("address");
    const places = [...new Set(addresses.map((address) => plane.memberAt(address)?.name ?? address))];
    const when = `${episodes.length > 1 ? ` ${times(episodes.length)},` : ""}${forSoLong(lastedMs)}`.replace(/,$/, "");
    const isOneOfSeveral =
      cause !== "no-leader" &&
      places.length === 1 &&
      plane.members.length > 2 &&
      evidence.causedBy?.kind === "etcd-member-down";
    const isBrief = lastedMs < BRIEF_MS && plane.end - evidence.end > MINUTE;
    const store = storeName(evidence);
    const reason = cause === "client-certificate" ? ": it refused the server's certificate" : because({ cause });
    return {
      severity: isOneOfSeveral || isBrief ? "warning" : "critical",
      title:
        cause === "no-leader"
          ? `${store} had no leader${when}`
          : `${store}${optional(" at ", listed(places))} was unreachable${when}${reason}`,
      details: [
        `${evidence.who("The server")} logged ${plural(count, cause === "no-leader" ? "such error" : "failed attempt")}.`,
        whyItFailed(evidence),
      ],
      advice:
        DOWN_ADVICE[cause ?? ""] ??
        `Check etcd${optional(" at ", addresses[0])}: ${whatToCheck({ cause })}. \`etcdctl endpoint status --cluster\` shows whether it is one member or all.`,
      cause: cause ?? null,
    };
  },
};
