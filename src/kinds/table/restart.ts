// A process that ended, and how.

import { MINUTE, SECOND } from "../../util/time.ts";
import type { ControlPlane } from "../control-plane.ts";
import type { Lifecycle, ProcessRun } from "../episode.ts";
import { copyOf, detailOf, type Episode, recast, touches } from "../episode.ts";
import type { FindingSeverity, Kind, Verdict } from "../kind.ts";
import { inOneInstance, onOneHost } from "../mechanisms.ts";
import { gist, listed, optional, times } from "../wording.ts";
import { hasFailedToStart } from "./failed-start.ts";

type Ending = { what: string; severity: FindingSeverity; seen?: string; advice: string };

const ENDINGS = {
  graceful: {
    what: "was restarted",
    severity: "notice",
    seen: "It shut down gracefully before it started again.",
    advice:
      "If nobody meant to, check for a changed static pod manifest, and for failed liveness probes in the kubelet's log.",
  },
  lease: {
    what: "exited on losing its lease, and restarted",
    severity: "notice",
    advice: "It exits on purpose. Mend whatever kept it from renewing the lease.",
  },
  timeout: {
    what: "did not become ready, and was stopped by systemd and restarted",
    severity: "warning",
    advice: "Read what it was waiting for before each stop.",
  },
  host: {
    what: "went down with the host or its runtime",
    severity: "notice",
    seen: "Several containers on that host ended at the same time.",
    advice: "If nobody restarted that host, read its own log from before then.",
  },
  error: {
    what: "exited with an error and restarted",
    severity: "warning",
    advice: "Read its last lines before each exit.",
  },
  killed: {
    what: "was killed and restarted",
    severity: "warning",
    advice: "Look for an out-of-memory kill in the kernel's log, and for failed liveness probes in the kubelet's.",
  },
  silent: {
    what: "died and restarted",
    severity: "warning",
    seen: "The old process fell silent with no shutdown logged, so it was probably killed, or its host went down, unless this log lacks its last lines.",
    advice: "Check the host for an out-of-memory kill (dmesg, the container's last state) or a reboot.",
  },
} satisfies Record<string, Ending>;

/** These log nothing as they shut down, so silence says nothing of how they ended. */
const QUIET_STOPPERS = new Set<unknown>(["kubelet", "rke2", "k0s", "kube-controller-manager", "kube-scheduler"]);

const UNKNOWN: Ending = {
  what: "restarted",
  severity: "notice",
  seen: "The log does not show how the old process ended.",
  advice: "systemd's journal, or the container's last state, says how it ended.",
};

/** The containers of a host that goes down all end within this of one another. */
const TOGETHER_MS = 20 * SECOND;

function endedWithOthers(exit: Episode, { instances }: ControlPlane): boolean {
  const isThen = (run: ProcessRun): boolean =>
    run.exit !== undefined && Math.abs(run.exit.start - exit.start) < TOGETHER_MS;
  const ended = instances.filter(({ host, runs }) => host === exit.instance.host && runs.some(isThen));
  // The others may follow the API server of their own accord, but etcd does not.
  return ended.length > 2 && ended.some(({ program }) => program === "etcd");
}

function endingOf({ stop, failure, exit }: ProcessRun, plane: ControlPlane): keyof typeof ENDINGS {
  if (failure && !(stop && stop.start < failure.start - SECOND))
    return failure.symptom.kind === "leader-lost" ? "lease" : "error";
  const status = exit && detailOf(exit, "status");
  if (status === "timeout") return "timeout";
  if (stop || /^(?:0|143|15)\b/.test(status ?? "")) return "graceful";
  if (exit && endedWithOthers(exit, plane)) return "host";
  return !status ? "silent" : /^(?:9\/|137)/.test(status) ? "killed" : "error";
}

/** One for each run that ended, but for those that never got going. Each runs to the next start that did. */
function restartsOf({ runs }: Lifecycle, plane: ControlPlane): Episode[] {
  // Like fatal errors that come close together are one episode, which only the first of their runs has.
  const isFailing = touches(
    runs.flatMap((run) => (hasFailedToStart(run) && run.failure) || []),
    2 * SECOND,
  );
  const neverServed = (run: ProcessRun): boolean =>
    hasFailedToStart(run) || (!run.serving && run.exit !== undefined && isFailing(run.exit));
  const real = [...runs.entries()].filter(([, run]) => !neverServed(run));
  return real.flatMap(([place, run], at) => {
    const ending = endingOf(run, plane);
    const next = real[at + 1]?.[1].start;
    const shown = next ?? (run.exit && !run.failure && ending !== "graceful" ? run.exit : undefined);
    if (!shown?.isSelected) return [];
    const witness = run.failure ?? run.exit ?? run.stop;
    const downSince = witness?.start ?? runs[place + 1]?.start?.start ?? shown.start;
    const { tallies, talliesAt } = run.exit ?? shown;
    const symptom = {
      kind: "restart",
      subject: undefined,
      cause: ending,
      variant: next ? undefined : "final",
      witness: "",
    };
    return copyOf({ ...recast(shown, symptom), start: Math.min(downSince, shown.start), count: 1, tallies, talliesAt });
  });
}

const MANY_DEATHS = 3;

export const restart: Kind = {
  name: "restart",
  help: {
    seen: "A new start after an earlier run of one instance. `clean` says whether a graceful shutdown came first. `cause` is `graceful`, `lease`, `host`, `error`, `timeout`, `killed` or `silent`.",
    severity: "A notice if clean; critical from 3 deaths",
  },
  depth: "symptom",
  gapMs: -1,
  isNeverRoutine: true,
  select: (_, plane) => plane.instances.flatMap((instance) => restartsOf(instance, plane)),
  splitBy: ({ symptom: { cause }, instance }) => `${cause === "host" ? instance.host : instance.label} ${cause}`,
  partOf: {
    mechanisms: [
      { kinds: ["leader-lost"], when: (effect, cause) => effect.cause === "lease" && inOneInstance(effect, cause) },
    ],
    tell: () => "It was then started again.",
  },
  causedBy: [
    {
      kinds: ["crash", "etcd-corrupt"],
      when: (effect, cause) => inOneInstance(effect, cause) && effect.cause !== "graceful" && effect.cause !== "silent",
      afterMs: 5 * SECOND,
    },
    {
      kinds: ["resource-exhausted"],
      when: (effect, cause) =>
        effect.cause !== "graceful" &&
        onOneHost(effect, cause) &&
        (cause.subject ? cause.subject === effect.instances[0].program : inOneInstance(effect, cause)),
      afterMs: MINUTE,
    },
    {
      kinds: ["etcd-member-down", "etcd-down"],
      when: (effect, cause) => effect.cause === "timeout" && inOneInstance(effect, cause),
    },
    // Its peers saw it go, where its own log shows only its return.
    {
      kinds: ["etcd-member-down"],
      when: ({ instances: [own], cause }, { subject }) =>
        own.program === "etcd" && cause === "silent" && own.host === subject,
    },
  ],
  judge(evidence, plane): Verdict | undefined {
    const [instance] = evidence.instances;
    const isUnknown = evidence.cause === "silent" && QUIET_STOPPERS.has(instance.program);
    const ending: Ending = isUnknown ? UNKNOWN : ENDINGS[evidence.cause as keyof typeof ENDINGS];
    const { count, instances } = evidence;
    if (evidence.cause === "host") {
      return {
        severity: ending.severity,
        advice: ending.advice,
        title: `${listed(instances.map(({ program }) => program ?? ""))}${optional(" on ", instance.host ?? undefined)} ${ending.what}`,
        details: [ending.seen],
        clean: false,
        ongoing: false,
      };
    }
    const failure = instance.runs.find((run) => run.failure && run.failure.start >= evidence.start)?.failure;
    const lastWords =
      evidence.cause === "error" && failure && !evidence.causedBy ? gist(plane.messageOf(failure)) : undefined;
    const isOnlyExit = evidence.parts.every(({ symptom }) => symptom.variant === "final");
    const isMany = count >= MANY_DEATHS && evidence.cause !== "graceful" && evidence.cause !== "lease";
    return {
      severity: isMany ? (isUnknown ? "warning" : "critical") : ending.severity,
      title: `${evidence.who()} ${isOnlyExit ? ending.what.replace(/,? and restarted/, "") : ending.what} ${times(count)}${optional(": ", lastWords)}`,
      details: [ending.seen, optional("Exit status: ", listed(evidence.values("status")), ".")],
      advice: evidence.causedBy && evidence.cause !== "silent" ? "Mend the cause above." : ending.advice,
      clean: evidence.cause === "graceful",
      ongoing: false,
    };
  },
};
