// Nodes, the pods of the control plane on them, and the addresses that they are given.
import { API_SERVER, ETCD } from "../../kube/programs.ts";
import { MINUTE, SECOND } from "../../util/time.ts";
import type { Evidence } from "../evidence.ts";
import type { Kind, Verdict } from "../kind.ts";
import { etcdHoldsUp, onOneHost, SERVER_OUTAGE } from "../mechanisms.ts";
import { forSoLong, gist, optional, times } from "../wording.ts";

const STATIC_PODS = "etcd|kube-apiserver|kube-controller-manager|kube-scheduler";
/** The kubelet waits up to five minutes between two tries. */
const BACK_OFF_MS = 6 * MINUTE;

const isOf = (program: string | undefined, { subject, instances }: Evidence): boolean =>
  subject === program || instances.some((instance) => instance.program === program);

export const crashLoop: Kind = {
  name: "crash-loop",
  help: {
    seen: "The kubelet keeps restarting etcd, the API server, the controller manager or the scheduler, which is the subject.",
    severity: "Critical",
  },
  depth: "process",
  gapMs: BACK_OFF_MS,
  isNeverRoutine: true,
  splitBy: ({ instance }) => instance.host ?? "",
  signatures: [
    {
      literal: ["CrashLoopBackOff", "Back-off restarting failed container"],
      pattern: new RegExp(
        `(?:container[= ]"?|"StartContainer" for ")(?<subject>${STATIC_PODS})(?![\\w-])(?=.*(?:kube-system|openshift-))|(?<=(?:kube-system|openshift-).*)container="(?<name>${STATIC_PODS})"`,
        "s",
      ),
      isInfo: true,
      read: (_, { subject, name }) => ({ subject: subject ?? name }),
      samples: [
        '"Error syncing pod, skipping" err="failed to "StartContainer" for "etcd" with CrashLoopBackOff: "back-off 40s restarting failed container=etcd pod=etcd-cp1_kube-system(7b38)""',
      ],
    },
    {
      literal: "failed liveness probe",
      pattern: new RegExp(`Container (?<subject>${STATIC_PODS}) failed liveness probe`),
      isEcho: true,
      isInfo: true,
      details: { mark: "liveness" },
      samples: [
        '"Message for Container of pod" containerMessage="Container kube-apiserver failed liveness probe, will be restarted"',
      ],
    },
  ],
  lookAlikes: [
    '"Error syncing pod, skipping" err="failed to "StartContainer" for "web" with CrashLoopBackOff" pod="shop/web-0"',
  ],
  causedBy: [
    {
      kinds: ["resource-exhausted", "etcd-corrupt", "failed-start", "crash", "leader-lost"],
      when: (loop, cause) => isOf(loop.subject, cause) && onOneHost(loop, cause),
      beforeMs: BACK_OFF_MS,
      afterMs: BACK_OFF_MS,
    },
    {
      kinds: ["crash-loop"],
      when: (loop, { subject }) =>
        loop.subject !== ETCD && loop.subject !== subject && (subject === ETCD || subject === API_SERVER),
      beforeMs: MINUTE,
      afterMs: MINUTE,
    },
    etcdHoldsUp(MINUTE, (loop) => loop.has("liveness")),
  ],
  judge: (evidence) => ({
    severity: "critical",
    title: `${evidence.subject}${optional(" on ", evidence.instances[0].host ?? undefined)} ${evidence.isOnlyEchoes ? `was restarted by the kubelet ${times(evidence.count)}` : `kept exiting, and was in CrashLoopBackOff${forSoLong(evidence.lastedMs)}`}`,
    details: [evidence.has("liveness") && "The kubelet killed it for failing its liveness probe."],
    advice: evidence.causedBy
      ? "Mend the cause above."
      : "Read the dead container's log: `crictl ps -a`, then `crictl logs`. If it shows a graceful shutdown, compare the cgroup drivers of the kubelet and the runtime.",
  }),
};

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
      literal: ["from runtime service failed", "Failed to list pod sandboxes", "GenericPLEG: Unable to retrieve pods"],
      pattern: /code = Unavailable/,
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
    {
      ...SERVER_OUTAGE,
      when: (effect, cause) => !effect.cause && Boolean(SERVER_OUTAGE.when?.(effect, cause)),
      beforeMs: 0,
      afterMs: MINUTE,
    },
    {
      kinds: ["certificate-expired", "etcd-full"],
      when: (effect, { subject }) => !effect.cause && subject !== "etcd",
      afterMs: MINUTE,
    },
    {
      kinds: ["resource-exhausted"],
      when: (effect, cause) => effect.cause === "runtime" && onOneHost(effect, cause),
      afterMs: MINUTE,
    },
  ],
  judge(evidence): Verdict | undefined {
    const { subject, cause, count, lastedMs } = evidence;
    if (cause) {
      const { title, advice } = NODE_FAULTS[cause];
      const severity = cause === "runtime" ? "critical" : lastedMs >= NETWORK_SETUP_MS ? "warning" : "notice";
      return {
        severity,
        title: `${title}${optional(" on ", evidence.instances[0].host ?? undefined)}${forSoLong(lastedMs)}: ${gist(evidence.message)}`,
        advice,
      };
    }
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

const ALLOCATION_FAULTS: Record<string, Omit<Verdict, "severity">> = {
  "out-of-range": {
    title: "Services have addresses or ports outside the configured range",
    advice:
      "The range was changed: restore --service-cluster-ip-range or --service-node-port-range on every server, or recreate those Services.",
  },
  duplicate: {
    title: "An address or port is assigned to several Services",
    advice: "Recreate all but one of those Services.",
  },
  full: {
    title: "An address range is used up",
    advice:
      "For nodes, compare --cluster-cidr with --node-cidr-mask-size; it is harmless if the network plug-in allocates for itself. For Services, widen their range.",
  },
};

export const ipAllocation: Kind = {
  name: "ip-allocation",
  help: {
    seen: "Addresses or ports cannot be given out. Causes: `out-of-range`, `duplicate`, `full`.",
    severity: "A warning",
  },
  depth: "call",
  // The server's repair loop runs every three minutes.
  gapMs: 4 * MINUTE,
  isNeverRoutine: true,
  splitBy: ({ symptom }) => symptom.cause,
  signatures: [
    {
      literal: [
        "is not within the service CIDR",
        "is not within any service CIDR",
        "is not within the configured Service CIDR",
        "is not within the port range",
      ],
      cause: "out-of-range",
    },
    { literal: "was assigned to multiple services", cause: "duplicate" },
    {
      literal: ["range is full", "no remaining CIDRs left to allocate", "CIDRNotAvailable"],
      cause: "full",
      isInfo: true,
    },
  ],
  lookAlikes: ["the ClusterIP [IPv4]: 10.96.0.9 for Service shop/cart is not allocated; repairing"],
  judge({ cause = "", message }): Verdict | undefined {
    const { title, advice } = ALLOCATION_FAULTS[cause];
    return { severity: "warning", title: `${title}: ${gist(message)}`, advice };
  },
};
