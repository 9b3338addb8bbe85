// The machine beneath the control plane.

import { isControlPlane, programNamed } from "../../kube/programs.ts";
import { sum } from "../../util/collections.ts";
import { MINUTE } from "../../util/time.ts";
import type { ControlPlane } from "../control-plane.ts";
import type { Lifecycle } from "../episode.ts";
import type { Evidence } from "../evidence.ts";
import type { FindingSeverity, Kind, Verdict } from "../kind.ts";
import type { Observation } from "../symptom.ts";
import { gist, listed, optional, times } from "../wording.ts";

/** The kernel keeps fifteen characters of a process's name. */
const victim = (_: string, { name = "" }: Record<string, string | undefined>): Observation => ({
  subject:
    name === "kube-controller"
      ? "kube-controller-manager"
      : (programNamed(name)?.program ?? name.replace(/\.service$/, "")),
});

/** The kubelet acts before anything runs out. */
const isOnlyPressure = (evidence: Evidence): boolean =>
  evidence.tally("mark").find(([mark]) => mark === "pressure")?.[1] === sum(evidence.parts, ({ count }) => count);

/** A workload's own volume or limit says nothing of the host, but a container runtime's does. */
function severityOf({ instances, isOnlyEchoes }: Evidence, plane: ControlPlane): FindingSeverity {
  const isOfHost = ({ program }: Lifecycle): boolean =>
    isControlPlane(program) || /^(?:containerd|crio|dockerd)$/.test(program ?? "");
  if (!instances.some(isOfHost) && plane.instances.some(isOfHost)) return "notice";
  return isOnlyEchoes ? "warning" : "critical";
}

function outOfMemory(evidence: Evidence, where: string, severity: FindingSeverity): Verdict {
  const { subject, count } = evidence;
  const isOwnLimit = evidence.has("limit");
  const advice = isOwnLimit
    ? "Compare its memory limit with what it uses."
    : "Find what grew: the kernel lists each process's memory just before the kill.";
  const lists =
    subject === "kube-apiserver" ? " Large unpaged lists are the usual cause: `kaplore top` shows who sends them." : "";
  if (!subject) {
    const title = `Memory ran ${isOnlyPressure(evidence) ? "low" : "out"}${where}: ${gist(evidence.message)}`;
    return { severity, title, advice: "Find what uses that host's memory, and whether it grew." };
  }
  return {
    severity: isControlPlane(subject) ? "critical" : isOwnLimit ? "notice" : "warning",
    title: `${subject}${where} was killed for lack of memory ${times(count)}`,
    details: [isOwnLimit && "It was at the limit of its own control group."],
    advice: advice + lists,
  };
}

export const resourceExhausted: Kind = {
  name: "resource-exhausted",
  // A host that runs out of something does so for every program on it.
  isOfAnyProgram: true,
  help: {
    seen: "A process or its host ran out of open files, disk or memory: `cause` is `files`, `disk` or `memory`. The subject of a kill is its victim.",
    severity: "Critical; less for a mere warning sign, or for another workload",
  },
  depth: "host",
  gapMs: MINUTE,
  isNeverRoutine: true,
  splitBy: ({ symptom, instance }) =>
    `${symptom.cause} ${instance.host} ${isControlPlane(instance.program) || instance.program}`,
  signatures: [
    {
      literal: ["inotify_add_watch", "inotify_init", "fsnotify watcher"],
      pattern: /no space left on device|too many open files/,
      cause: "files",
      details: { mark: "inotify" },
      samples: ['"Failed to start cAdvisor" err="inotify_add_watch /sys/fs/cgroup/cpu: no space left on device"'],
    },
    { literal: "too many open files", cause: "files", isInfo: true },
    {
      literal: ["no space left on device", "database or disk is full", "disk quota exceeded"],
      cause: "disk",
      isInfo: true,
    },
    {
      literal: ["to reclaim", "[DiskPressure]", "status is now: NodeHasDiskPressure"],
      pattern: /(?:attempting|pod\(s\)) to reclaim.{0,20}(?:ephemeral-storage|nodefs|imagefs|inodes)|DiskPressure/,
      cause: "disk",
      details: { mark: "pressure" },
      isInfo: true,
      samples: ['"Eviction manager: attempting to reclaim" resourceName="ephemeral-storage"'],
    },
    {
      literal: "failed to garbage collect required amount of images",
      cause: "disk",
      isEcho: true,
      details: { mark: "pressure" },
    },
    {
      literal: ["80% of file descriptors are used", "80% of the file descriptor limit is used"],
      cause: "files",
      isEcho: true,
    },
    {
      literal: "Killed process ",
      pattern: /Killed process \d+,? (?:UID \d+, )?\((?<name>[^)]+)\)/,
      cause: "memory",
      isInfo: true,
      read: (text, groups) => ({
        ...victim(text, groups),
        details: { mark: /memory cgroup/i.test(text) ? "limit" : undefined },
      }),
      samples: ["Out of memory: Killed process 4410 (kube-apiserver) total-vm:9120448kB, anon-rss:7411236kB"],
    },
    {
      literal: 'reason="OOMKilled"',
      pattern: /container="(?<name>[^"]+)"(?: node="(?<host>[^"]+)")?/,
      cause: "memory",
      details: { mark: "limit" },
      read: (text, groups) =>
        / pod="(?:kube-system|openshift-[\w-]+)\//.test(text)
          ? victim(text, groups)
          : { subject: groups.name && `container ${groups.name}` },
      samples: [
        '"Container terminated" pod="kube-system/etcd-cp1" container="etcd" node="cp1" reason="OOMKilled" exitCode=137',
      ],
    },
    {
      literal: ["killed by the OOM killer", "Failed with result 'oom-kill'"],
      pattern: /^(?<name>\S+\.service): /,
      cause: "memory",
      isEcho: true,
      read: victim,
      samples: ["k3s.service: Failed with result 'oom-kill'."],
    },
    {
      literal: "System OOM encountered, victim process",
      pattern: /victim process: (?<name>[^,]+)/,
      cause: "memory",
      isEcho: true,
      isInfo: true,
      read: victim,
      samples: ["System OOM encountered, victim process: etcd, pid: 4410"],
    },
    { literal: ["invoked oom-killer", "System OOM encountered"], cause: "memory", isEcho: true, isInfo: true },
    { literal: ["runtime: out of memory", "cannot allocate memory"], cause: "memory" },
    {
      literal: ["to reclaim", "[MemoryPressure]", "status is now: NodeHasInsufficientMemory"],
      pattern: /(?:attempting|pod\(s\)) to reclaim.{0,20}memory|\[MemoryPressure|InsufficientMemory/,
      cause: "memory",
      details: { mark: "pressure" },
      isInfo: true,
      samples: ['"Eviction manager: attempting to reclaim" resourceName="memory"'],
    },
  ],
  lookAlikes: ['"Recording event message for node" node="cp1" event="NodeHasNoDiskPressure"'],
  judge(evidence, plane): Verdict | undefined {
    const hosts = [...evidence.values("host"), ...evidence.instances.flatMap(({ host }) => host ?? [])];
    const where = optional(" on ", listed([...new Set(hosts)]));
    const severity = severityOf(evidence, plane);
    if (evidence.cause === "memory") return outOfMemory(evidence, where, severity);
    const reason = gist(evidence.message);
    if (evidence.cause === "files") {
      const isInotify = evidence.has("inotify");
      return {
        severity,
        title: `${evidence.who()} ${evidence.isOnlyEchoes ? "nearly " : ""}ran out of ${isInotify ? "inotify watches" : "open files"}: ${reason}`,
        advice: isInotify
          ? "Raise fs.inotify.max_user_watches and fs.inotify.max_user_instances on that host."
          : "Raise its limit (LimitNOFILE), and look for a client that leaks connections.",
      };
    }
    return {
      severity,
      title: `A disk${where} was ${isOnlyPressure(evidence) ? "nearly " : ""}full: ${reason}`,
      advice:
        "Run `df -h` and `df -i` there, and free space in logs and unused images. Leave etcd's data directory alone.",
    };
  },
};
