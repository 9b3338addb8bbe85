import { groupBy } from "../../util/collections.ts";
import { SECOND } from "../../util/time.ts";
import { because, callCauseIn } from "../calls.ts";
import type { ControlPlane } from "../control-plane.ts";
import { type Episode, recast } from "../episode.ts";
import type { Evidence } from "../evidence.ts";
import type { Kind, Mechanism, Verdict } from "../kind.ts";
import { etcdHoldsUp, inOneInstance, onlyIf, SERVER_OUTAGE } from "../mechanisms.ts";
import { times } from "../wording.ts";

/** A lease is given up after ten seconds of failed renewals, each of which may wait five. */
export const RENEWAL_MS = 20 * SECOND;

/** The kinds that a failed renewal may belong to, with the cause that each gives. A failed call has its own. */
const RENEWAL_FAILURES: Record<string, { cause?: string; why?: string }> = {
  "certificate-expired": { cause: "certificate" },
  "clock-skew": { cause: "certificate" },
  "auth-failure": { cause: "unauthorized", why: "it was refused as Unauthorized" },
  forbidden: { cause: "forbidden", why: "it was forbidden" },
  "etcd-full": { cause: "etcd-full", why: "etcd was full" },
  "webhook-failure": { cause: "webhook", why: "a webhook was in the way" },
  "etcd-down": { cause: "timeout" },
  "etcd-election": { cause: "timeout" },
  "etcd-stall": { cause: "timeout" },
  "apiserver-unreachable": {},
};

/** `failed to renew` gives a timeout whatever the cause. The errors before it carry the reason. */
function withReason(lost: Episode, renewals: readonly Episode[]): Episode {
  const recent = renewals.filter(({ start, end }) => start <= lost.end && end >= lost.start - RENEWAL_MS);
  for (const [kind, { cause }] of Object.entries(RENEWAL_FAILURES)) {
    const failures = recent.filter(({ symptom }) => symptom.kind === kind);
    const telling = failures.find(({ symptom }) => symptom.cause !== "timeout") ?? failures[0];
    if (telling) return recast(lost, { cause: cause ?? telling.symptom.cause, variant: "explained" });
  }
  return lost;
}

function withReasons(episodes: Episode[], plane: ControlPlane): Episode[] {
  if (!episodes.length) return [];
  const failures = Object.keys(RENEWAL_FAILURES).flatMap(plane.episodesOf);
  const renewals = groupBy(
    failures.filter(({ symptom }) => symptom.witness.startsWith("leaderelection ")),
    ({ instance }) => instance,
  );
  return episodes.map((lost) => withReason(lost, renewals.get(lost.instance) ?? []));
}

function reasonFor(evidence: Evidence): string {
  const { cause, variant } = evidence;
  const why = Object.values(RENEWAL_FAILURES).find((each) => each.why && each.cause === cause)?.why;
  if (why) return `: ${why}`;
  if (cause === "timeout" && !variant) return ": it could not renew it in time";
  return because(evidence).replace(": it ", ": the API server ");
}

const through = (kinds: readonly string[], causes: readonly (string | undefined)[]): Mechanism => ({
  kinds,
  when: ({ cause }) => causes.includes(cause),
  afterMs: RENEWAL_MS,
});

export const leaderLost: Kind = {
  name: "leader-lost",
  help: {
    seen: "A program could not renew its leader-election lease, which is the subject, and exited. `cause` is that of the errors just before.",
    severity: "Critical",
  },
  depth: "lease",
  gapMs: 8 * SECOND,
  splitBy: ({ instance }) => instance.label,
  signatures: [
    {
      literal: "failed to renew lease",
      pattern: /renew lease(?: |".*? lock=")(?<subject>[\w.-]+\/[\w.-]+)/i,
      unless: /context canceled/,
      isInfo: true,
      read: (text) => ({ cause: callCauseIn(text) ?? "timeout" }),
      samples: [
        "failed to renew lease kube-system/kube-scheduler: timed out waiting for the condition",
        '"Failed to renew lease" lock="kube-system/kube-scheduler" err="context deadline exceeded"',
      ],
    },
    {
      literal: ["leaderelection lost", "leader election lost", "lost master"],
      isEcho: true,
      details: { mark: "exited" },
    },
  ],
  lookAlikes: ["attempting to acquire leader lease kube-system/kube-scheduler..."],
  select: withReasons,
  causedBy: [
    through(["certificate-expired", "clock-skew"], ["unauthorized", "certificate"]),
    through(["auth-failure"], ["unauthorized"]),
    onlyIf(through(["forbidden"], ["forbidden"]), inOneInstance),
    through(["etcd-full"], ["etcd-full", undefined]),
    through(["webhook-failure"], ["webhook"]),
    onlyIf(etcdHoldsUp(RENEWAL_MS), ({ cause }) => !cause || cause === "timeout" || cause === "reset"),
    through(["heavy-client"], ["timeout"]),
    onlyIf(SERVER_OUTAGE, (effect, cause) => !inOneInstance(effect, cause)),
  ],
  judge(evidence): Verdict | undefined {
    const { subject, count, cause } = evidence;
    const isOwn = evidence.instances.every(({ program }) => subject?.endsWith(`/${program}`));
    return {
      severity: "critical",
      title: `${evidence.who("A program")} lost ${subject && !isOwn ? `the lease ${subject}` : "its lease"}${count > 1 ? ` ${times(count)}` : ""}${evidence.has("exited") ? " and exited" : ""}${reasonFor(evidence)}`,
      details: [evidence.has("exited") && "It exits on purpose, so that no two copies act at once."],
      advice: evidence.causedBy
        ? "Mend the cause above."
        : cause === "unauthorized" || cause === "forbidden"
          ? "Check its credentials and rights, and the API server's log."
          : "Read the API server's and etcd's logs for the 15 s before.",
    };
  },
};
