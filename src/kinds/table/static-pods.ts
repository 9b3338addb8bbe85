// The control plane's own pods, as the kubelet sees them.
import { API_SERVER, ETCD } from "../../kube/programs.ts";
import { MINUTE } from "../../util/time.ts";
import type { Evidence } from "../evidence.ts";
import type { Kind, Verdict } from "../kind.ts";
import { etcdHoldsUp, onlyIf, onOneHost } from "../mechanisms.ts";
import { forSoLong, gist, optional, times } from "../wording.ts";

const STATIC_PODS = "etcd|kube-apiserver|kube-controller-manager|kube-scheduler";
/** The kubelet waits up to five minutes between two tries. */
const BACK_OFF_MS = 6 * MINUTE;

const SEVERAL_TRIES = 3;

const isOf = (program: string | undefined, { subject, instances }: Evidence): boolean =>
  subject === program || instances.some((instance) => instance.program === program);

export const crashLoop: Kind = {
  name: "crash-loop",
  help: {
    seen: "The kubelet keeps restarting, or cannot start, etcd, the API server, the controller manager or the scheduler, which is the subject.",
    severity: "Critical; a warning for one or two tries",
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
      literal: "Error syncing pod",
      pattern: new RegExp(
        String.raw`^(?=.*(?:kube-system|openshift-)).*?for "(?<subject>${STATIC_PODS})(?:-[^"]+_kube-system[^"]*)?" with (?<reason>ImagePullBackOff|ErrImagePull|Create\w+Error|RunContainerError)`,
        "s",
      ),
      // A container's name stays taken for a moment after a restart.
      unless: /is reserved for|already in use by|context canceled/,
      isEcho: true,
      samples: [
        '"Error syncing pod, skipping" err="failed to "StartContainer" for "etcd" with ErrImagePull: "not found"" pod="kube-system/etcd-cp1"',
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
      when: (loop, cause) =>
        loop.subject !== ETCD &&
        loop.subject !== cause.subject &&
        (cause.subject === ETCD || cause.subject === API_SERVER) &&
        onOneHost(loop, cause),
      beforeMs: MINUTE,
      afterMs: MINUTE,
    },
    onlyIf(etcdHoldsUp(MINUTE), (loop) => loop.has("liveness")),
  ],
  judge(evidence): Verdict | undefined {
    const { subject, count, isOnlyEchoes, lastedMs } = evidence;
    const name = `${subject}${optional(" on ", evidence.instances[0].host ?? undefined)}`;
    const severity = isOnlyEchoes && count < SEVERAL_TRIES ? "warning" : "critical";
    const [reason] = evidence.values("reason");
    if (isOnlyEchoes && reason) {
      return {
        severity,
        title: `${name} could not be started${forSoLong(lastedMs)}: ${gist(evidence.message).replace(/^.*? with (?=[A-Z]\w+:)/, "")}`,
        advice: reason.includes("Image")
          ? "Check the image's name in its manifest, and pull it on that host with `crictl pull`."
          : "The container runtime refused it: read the runtime's log on that host.",
      };
    }
    return {
      severity,
      title: `${name} ${isOnlyEchoes ? `was restarted by the kubelet ${times(count)}` : `kept exiting, and was in CrashLoopBackOff${forSoLong(lastedMs)}`}`,
      details: [evidence.has("liveness") && "The kubelet killed it for failing its liveness probe."],
      advice: evidence.causedBy
        ? "Mend the cause above."
        : "Read the dead container's log: `crictl ps -a`, then `crictl logs`. If it shows a graceful shutdown, compare the cgroup drivers of the kubelet and the runtime.",
    };
  },
};
