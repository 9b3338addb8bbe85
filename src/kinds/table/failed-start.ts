// A process that cannot start.
import { isControlPlane } from "../../kube/programs.ts";
import { MINUTE, SECOND } from "../../util/time.ts";
import type { ControlPlane } from "../control-plane.ts";
import { type Episode, type ProcessRun, recast } from "../episode.ts";
import type { Evidence } from "../evidence.ts";
import type { Kind, Verdict } from "../kind.ts";
import { inOneInstance } from "../mechanisms.ts";
import type { Observation } from "../symptom.ts";
import { abridged, gist, listed, times } from "../wording.ts";
import { UNEXPLAINED } from "./routine.ts";

const START_CAUSES: readonly { name: string; pattern: RegExp; advice: string }[] = [
  {
    name: "flag",
    pattern:
      /unknown (?:shorthand )?flag|unrecognized feature gate|flag provided but not defined|invalid argument .* flag|cannot set feature gate|unknown api group|plugin \S+ is unknown/,
    advice:
      "This release does not take that flag, feature gate, plug-in or value, as often after an upgrade: mend it in the manifest or unit.",
  },
  {
    name: "port",
    pattern: /address already in use/,
    advice: "Find what holds the port, with `ss -ltnp`: it is often an older instance.",
  },
  {
    name: "storage",
    pattern:
      /error creating storage factory|creating storage endpoint|Unable to create storage backend|etcd cluster is unavailable|^(?:Error: |"command failed" err=")context deadline exceeded/,
    advice:
      "It could not use etcd, or its other datastore: check that that is running, and the address and credentials for it.",
  },
  {
    name: "membership",
    pattern:
      /has already been bootstrapped|member count is unequal|error validating peerURLs|couldn't find local name|cannot fetch cluster info from peer/,
    advice:
      "Compare --initial-cluster and --initial-cluster-state with `etcdctl member list`. A member that has lost its data must be removed and added again.",
  },
  {
    name: "hook",
    pattern: /PostStartHook|perform initial (?:IP|service nodePort)/i,
    advice:
      "A start-up task could not finish in time. Look for slow storage, or a webhook that intercepts the server's own writes.",
  },
  {
    name: "file",
    pattern: /no such file|permission denied|read-only file system/,
    advice: "Check that the file exists, that the process may use it and, in a pod, that it is mounted.",
  },
  {
    name: "config",
    pattern:
      /error while parsing|configuration|config file|failed (?:to )?(?:decode|load)|yaml: |is a required flag|must be specified|swap on is not supported|cgroup driver/i,
    advice: "The error names the setting to mend: check what last changed in its configuration.",
  },
];

const startFailure = (text: string): Pick<Observation, "cause"> => ({
  cause: START_CAUSES.find(({ pattern }) => pattern.test(text))?.name,
});

const reasonIn = (message: string): string => gist(message).replace(/^(?:command failed: |Error: )/, "");

/** A process that had been serving for this long did not fail to start. */
const RUNNING_MS = 2 * MINUTE;

function hadBeenRunning({ episodes, cause }: Evidence): boolean {
  const isLate = ({ instance, start }: Episode): boolean => {
    const { serving } = instance.runs.findLast((run) => ((run.start ?? run.serving)?.start ?? 0) <= start) ?? {};
    return serving !== undefined && start - serving.start > RUNNING_MS;
  };
  return !cause && episodes.every(isLate);
}

/** Whatever its words, a fatal error that comes between a banner and serving is a failed start. */
export const hasFailedToStart = ({ start, serving, failure }: ProcessRun): boolean =>
  failure?.symptom.kind === "failed-start" ||
  (failure?.symptom.kind === UNEXPLAINED && start !== undefined && !serving && failure.start - start.start < MINUTE);

/** The last words of failed starts that no signature knows. */
export const unknownFailures = ({ instances }: ControlPlane): Episode[] =>
  instances
    .flatMap(({ runs, program }) => (isControlPlane(program) ? runs.filter(hasFailedToStart) : []))
    .flatMap(({ failure }) => (failure?.symptom.kind === UNEXPLAINED ? failure : []));

export const failedStart: Kind = {
  name: "failed-start",
  help: {
    seen: `A process exited with an error as it started. Causes: ${START_CAUSES.map(({ name }) => `\`${name}\``).join(", ")}.`,
    severity: "Critical",
  },
  depth: "process",
  gapMs: 0,
  isNeverRoutine: true,
  splitBy: ({ instance, symptom }) => `${instance.label} ${symptom.cause}`,
  signatures: [
    {
      literal: [
        '"command failed"',
        "failed to run Kubelet",
        "Failed to load kubelet config",
        "Error creating leases",
        "Unable to create storage backend",
        "Unable to perform initial",
        "error starting controllers",
        "error building controller context",
        "Failed to start ContainerManager",
        "flag provided but not defined",
        "failed to verify flags",
        "error verifying flags",
        "starting kubernetes: ",
        "Failed to start networking",
        "Failed to reconcile with temporary etcd",
        "has already been bootstrapped",
        "error validating peerURLs",
        "couldn't find local name",
        "cannot fetch cluster info from peer urls",
        "cluster cannot be downgraded",
        "invalid downgrade; server version is lower",
        "illegal v2store content",
      ],
      read: startFailure,
      samples: ['"command failed" err="failed to listen on 0.0.0.0:6443: bind: address already in use"'],
    },
    {
      literal: [
        "PostStartHook",
        "Error: ",
        "discovery failed",
        "failed to start etcd",
        "creating peer listener failed",
        "etcdmain: ",
        "unknown flag: ",
      ],
      pattern:
        /^PostStartHook "[^"]+" failed|^Error: |^"(?:discovery failed|failed to start etcd|creating peer listener failed)"|^etcdmain: (?:listen tcp|cannot access|open |error listing)|^unknown flag: /,
      read: startFailure,
      samples: [
        "Error: unknown flag: --insecure-port",
        'PostStartHook "rbac/bootstrap-roles" failed: timed out waiting for the condition',
      ],
    },
    {
      // k3s and MicroK8s end when any program inside them does.
      literal: " exited",
      pattern:
        /^(?:apiserver|API Server|kubelet|(?:kube-)?proxy|scheduler|controller[- ]manager) exited:? (?!context canceled|<nil>)\S/i,
      read: startFailure,
      samples: ["Proxy exited open /proc/sys/net/netfilter/nf_conntrack_max: no such file or directory"],
    },
  ],
  select(episodes, plane): Episode[] {
    const isRepeat = (episode: Episode, at: number): boolean => {
      const before = episodes[at - 1];
      return (
        before?.instance === episode.instance &&
        before.symptom.witness !== episode.symptom.witness &&
        episode.start - before.end < SECOND
      );
    };
    const unknown = unknownFailures(plane).map((episode) =>
      recast(episode, { kind: "failed-start", subject: undefined, ...startFailure(plane.messageOf(episode)) }),
    );
    return [...episodes.filter((episode, at) => !isRepeat(episode, at)), ...unknown];
  },
  causedBy: [
    {
      kinds: ["certificate-expired", "clock-skew", "etcd-corrupt"],
      when: (effect, cause) => inOneInstance(effect, cause) && effect.cause !== "flag" && effect.cause !== "port",
      afterMs: MINUTE,
    },
    {
      kinds: ["resource-exhausted"],
      when: (effect, cause) => !effect.cause && inOneInstance(effect, cause),
      afterMs: MINUTE,
    },
    {
      kinds: ["etcd-down"],
      when: (effect, cause) => inOneInstance(effect, cause) && [undefined, "storage", "hook"].includes(effect.cause),
      afterMs: 30 * SECOND,
    },
    {
      kinds: ["kms-failure", "storage-unreadable", "webhook-failure", "etcd-full", "etcd-stall"],
      when: ({ cause }, { variant }) => cause === "hook" && variant !== "open",
      afterMs: 30 * SECOND,
    },
    {
      kinds: ["apiserver-unreachable", "forbidden", "auth-failure"],
      when: (effect, cause) => !effect.cause && inOneInstance(effect, cause),
      afterMs: 30 * SECOND,
    },
  ],
  judge(evidence, plane): Verdict | undefined {
    const { count, cause, message, episodes, end } = evidence;
    const [instance] = evidence.instances;
    // Any program can print `Error: `.
    const isKnown = instance.program !== null && isControlPlane(instance.program);
    if (message.startsWith("Error: ") && !cause && !isKnown && !instance.runs.some(({ start }) => start)) {
      return {
        kind: "unexplained",
        severity: "notice",
        title: abridged(message),
        advice: "Read the evidence, and what came just before it.",
      };
    }
    const reasons = [...new Set(episodes.slice(0, 50).map((episode) => reasonIn(plane.messageOf(episode))))];
    const hasRecovered = instance.runs.some((run) => run.serving && run.serving.start > end && !hasFailedToStart(run));
    return {
      severity: "critical",
      title: `${evidence.who()} ${hadBeenRunning(evidence) ? "exited with an error" : "failed to start"}${count > 1 ? ` ${times(count)}` : ""}: ${reasons[0]}`,
      details: [
        reasons.length > 1 && `Other reasons: ${listed(reasons.slice(1))}.`,
        hasRecovered ? "A later start succeeded." : "The log shows no later start that succeeded.",
      ],
      advice: evidence.causedBy
        ? "Mend the cause above."
        : (START_CAUSES.find(({ name }) => name === cause)?.advice ??
          "Check what the error names, and what last changed in its configuration."),
      ongoing: !hasRecovered,
    };
  },
};
