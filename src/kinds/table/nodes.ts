import { MINUTE, SECOND } from "../../util/time.ts";
import type { Evidence } from "../evidence.ts";
import type { Kind, Verdict } from "../kind.ts";
import { onlyIf, onOneHost, SERVER_OUTAGE } from "../mechanisms.ts";
import { forSoLong, gist, optional, times } from "../wording.ts";

const NODE_FAULTS: Record<string, Omit<Verdict, "severity">> = {
  runtime: {
    title: "The container runtime did not answer the kubelet",
    advice: "Run `crictl ps` on that node, and read the runtime's log.",
  },
  network: {
    title: "The pod network was not ready",
    advice: "Check that a network plug-in is installed, and has written its file in /etc/cni/net.d.",
  },
};

/** A new node waits this long for its network plug-in to be installed. */
const NETWORK_SETUP_MS = 3 * MINUTE;

const RUNTIME_RESTART_MS = 30 * SECOND;

function nodeFault({ lastedMs, isOnlyEchoes, instances, message }: Evidence, cause: string): Verdict {
  const { title, advice } = NODE_FAULTS[cause];
  const isRuntime = cause === "runtime";
  const isLasting = lastedMs >= (isRuntime ? RUNTIME_RESTART_MS : NETWORK_SETUP_MS);
  const reason = /NetworkPluginNotReady message:([^"]+)/.exec(message)?.[1] ?? gist(message);
  return {
    severity: isRuntime && !isOnlyEchoes ? "critical" : isLasting ? "warning" : "notice",
    title: `${title}${optional(" on ", instances[0].host ?? undefined)}${forSoLong(lastedMs)}: ${reason}`,
    advice,
  };
}

export const nodeNotReady: Kind = {
  name: "node-not-ready",
  help: {
    seen: "A node, the subject, went NotReady. In a kubelet's log, `cause` is `runtime` or `network`.",
    severity: "A warning; critical if all nodes went at once, or the runtime failed",
  },
  depth: "symptom",
  gapMs: MINUTE,
  splitBy: ({ symptom, instance }) => (symptom.cause ? `${symptom.cause} ${instance.label}` : "status"),
  signatures: [
    {
      literal: ["status is now: NodeNotReady", "Node is unresponsive", " is unresponsive as of ", "Node is NotReady"],
      pattern: /Node (?<subject>\S+) (?:status is now|is unresponsive as)|node="(?<name>[^"]+)"/,
      isInfo: true,
      read: (_, { subject, name }) => ({ subject: subject ?? name }),
      samples: ['"Event occurred" object="w1" reason="NodeNotReady" message="Node w1 status is now: NodeNotReady"'],
    },
    {
      literal: "Recording status change",
      pattern: /(?:change NodeNotReady event message for node |status="NodeNotReady" node=")(?<subject>[\w.-]+)/,
      isEcho: true,
      isInfo: true,
      samples: ['"Recording status change event message for node" status="NodeNotReady" node="w1"'],
    },
    { literal: "Entering master disruption mode", isEcho: true, isInfo: true, details: { mark: "all" } },
    {
      literal: [
        "pleg was last seen active",
        "container runtime is down",
        "Container runtime sanity check failed",
        "Container runtime not ready",
      ],
      unless: /last seen active 2562047h/,
      cause: "runtime",
      isInfo: true,
    },
    {
      literal: [
        "from runtime service failed",
        "Failed to list pod sandboxes",
        "GenericPLEG: Unable to retrieve pods",
        "containerd.sock",
        "crio.sock",
        "dockerd.sock",
      ],
      pattern: /code = Unavailable|^"?(?:ListContainers|ListPodSandbox|Status|Version) .*DeadlineExceeded/,
      cause: "runtime",
      isEcho: true,
      samples: ['"Version from runtime service failed" err="rpc error: code = Unavailable desc = connection error"'],
    },
    { literal: ["Container runtime network not ready", "Unable to update cni config"], cause: "network" },
  ],
  lookAlikes: ['"Skipping pod synchronization" err="PLEG is not healthy: pleg has yet to be successful"'],
  select: (episodes) =>
    episodes.filter(
      ({ symptom, start, end, instance }) =>
        symptom.cause !== "network" || end - start >= NETWORK_SETUP_MS || instance.range.end - end < 10 * SECOND,
    ),
  causedBy: [
    { ...onlyIf(SERVER_OUTAGE, ({ cause }) => !cause), beforeMs: 0 },
    {
      kinds: ["certificate-expired", "etcd-full"],
      // One client's certificate need not be this node's, but when all go at once it is no coincidence.
      when: (effect, { subject }) => !effect.cause && subject !== "etcd" && (subject !== "client" || effect.has("all")),
      afterMs: MINUTE,
    },
    {
      kinds: ["resource-exhausted"],
      when: (effect, cause) => effect.cause === "runtime" && !cause.has("limit") && onOneHost(effect, cause),
      afterMs: MINUTE,
    },
  ],
  judge(evidence): Verdict | undefined {
    const { subject, cause, count } = evidence;
    if (cause) return nodeFault(evidence, cause);
    const isAll = evidence.has("all");
    // A new cluster's only node is not ready until it has a network.
    if (
      !subject &&
      evidence.start - evidence.instances[0].range.start < NETWORK_SETUP_MS &&
      evidence.instances[0].version
    )
      return undefined;
    if (!subject)
      return {
        severity: "notice",
        title: "No node was ready, so the controller manager stopped evicting pods",
        advice: "That is usual in a new cluster. In any other, check the API server's load balancer.",
      };
    return {
      severity: isAll ? "critical" : "warning",
      title: `Node ${subject} went NotReady${count > 1 ? ` ${times(count)}` : ""}${isAll ? ", and no node was left ready" : ""}`,
      details: [
        isAll ? "Evictions stop while every node is down." : "Its pods are evicted if it stays so for five minutes.",
      ],
      advice: isAll
        ? "When all nodes go at once, suspect the API server or its load balancer."
        : `Read the kubelet's log on ${subject}, and check that host's power and network.`,
    };
  },
};
