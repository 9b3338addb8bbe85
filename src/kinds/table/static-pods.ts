// The control plane's own pods, as the kubelet sees them.
import { API_SERVER, ETCD } from "../../kube/programs.ts";
import { MINUTE } from "../../util/time.ts";
import type { Evidence } from "../evidence.ts";
import type { Kind } from "../kind.ts";
import { etcdHoldsUp, onOneHost } from "../mechanisms.ts";
import { forSoLong, optional, times } from "../wording.ts";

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
