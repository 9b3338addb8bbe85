// Warnings and errors that no other kind takes.

import { MINUTE } from "../../util/time.ts";
import { formatDuration, plural } from "../../util/units.ts";
import { type Episode, recast, tallyOf } from "../episode.ts";
import type { Evidence } from "../evidence.ts";
import type { Kind, Verdict } from "../kind.ts";
import { inOneInstance } from "../mechanisms.ts";
import { gist, listed } from "../wording.ts";
import { unknownFailures } from "./failed-start.ts";
import { ROUTINE, UNEXPLAINED } from "./routine.ts";

/** A message that comes this often, for this long, is not going to go away. */
const PERSISTENT_COUNT = 10;
const PERSISTENT_MS = 10 * MINUTE;
/** This many errors matter however briefly they came. */
const FLOOD = 100;

const isFatal = ({ parts }: Evidence): boolean => parts.some(({ symptom }) => symptom.isFatal);

const hasSameAddress = (errors: Evidence, outage: Evidence): boolean =>
  !isFatal(errors) &&
  errors.values("address").some((address) => address === outage.subject || outage.values("address").includes(address));

export const unexplained: Kind = {
  name: UNEXPLAINED,
  help: {
    seen: "One for each pattern of errors that no other kind covers, and for each warning that came 10 times over 10 minutes.",
    severity: "Critical for a fatal line; a warning if it persists or floods",
  },
  depth: "unknown",
  select(episodes, plane): Episode[] {
    const failedStarts = new Set(unknownFailures(plane));
    return episodes.filter((episode) => !failedStarts.has(episode));
  },
  partOf: {
    mechanisms: [
      { kinds: ["etcd-down", "etcd-member-down", "webhook-failure", "apiserver-unreachable"], when: hasSameAddress },
      {
        kinds: ["etcd-down", "etcd-member-down"],
        when: (errors, outage) => errors.has("rpc") && !isFatal(errors) && inOneInstance(errors, outage),
      },
    ],
    tell: ({ count, message }) => `It also shows in ${plural(count, "line")} like this: ${gist(message)}`,
  },
  judge(evidence): Verdict | undefined {
    const { count, start, end, message } = evidence;
    const severities = evidence.values("status");
    const worst = ["fatal", "error"].find((severity) => severities.includes(severity)) ?? "warning";
    const isPersistent = count >= PERSISTENT_COUNT && end - start >= PERSISTENT_MS;
    if (worst === "warning" && !isPersistent) return undefined;
    const counted =
      severities.length > 1
        ? `${plural(count, "message")} (${severities.join(", ")})`
        : plural(count, worst === "fatal" ? "fatal error" : worst);
    return {
      severity: worst === "fatal" ? "critical" : isPersistent || count >= FLOOD ? "warning" : "notice",
      title: `${counted}${count > 1 ? " like this" : ""}: ${gist(message)}`,
      details: [isPersistent && `It kept coming for ${formatDuration(end - start)}.`],
      advice: "No rule covers this message: read the evidence, and what came just before it.",
    };
  },
};

const HARMLESS = [ROUTINE, "other-pods", "deprecated-api", "throttled", "tls-handshake"];

export const otherWorkload: Kind = {
  name: "other-workload",
  help: {
    seen: "The errors of a program outside the control plane, where the control plane's logs are open too. It is listed as `unexplained`.",
    severity: "A notice, and last",
  },
  depth: "unknown",
  select: (_, plane) =>
    plane.ofOtherWorkloads
      .filter(
        (episode) => !HARMLESS.includes(episode.symptom.kind) && tallyOf([episode], "status")[0]?.[0] !== "warning",
      )
      .map((episode) =>
        recast(episode, {
          kind: "other-workload",
          subject: episode.instance.program ?? "",
          witness: "",
          isEcho: false,
        }),
      ),
  judge: ({ subject, count, message }) => ({
    kind: UNEXPLAINED,
    severity: "notice",
    title: `${subject}, outside the control plane, logged ${plural(count, "problem")}${count > 1 ? ", first" : ""}: ${gist(message)}`,
    cause: null,
    advice: "Open its log alone for a report of its own.",
  }),
};

export const otherPods: Kind = {
  name: "other-pods",
  help: {
    seen: "A kubelet cannot run pods that are no part of the control plane. It is listed as `unexplained`.",
    severity: "One notice for all",
  },
  depth: "unknown",
  gapMs: 6 * MINUTE,
  signatures: [
    {
      literal: "Error syncing pod",
      pattern: /^(?:.*?(?: pod="|\(")(?<object>[\w./-]+))?/s,
      unless: /network is not ready|context canceled/,
      read: (text) => ({ details: { reason: / with ([A-Z]\w+):/.exec(text)?.[1] } }),
      samples: [
        '"Error syncing pod, skipping" err="failed to "StartContainer" for "web" with CrashLoopBackOff: back-off" pod="shop/web-0"',
      ],
    },
    {
      literal: [
        "PullImage from image service failed",
        "Failed to pull image",
        " start failed in pod ",
        "Failed to create sandbox for pod",
        "CreatePodSandbox for pod failed",
        "RunPodSandbox from runtime service failed",
        "StopPodSandbox from runtime service failed",
        "Failed to stop sandbox",
        "killPodWithSyncResult failed",
      ],
      isEcho: true,
    },
  ],
  judge: (evidence) => ({
    kind: UNEXPLAINED,
    severity: "notice",
    title: `${evidence.who("A kubelet")} could not run ${listed(evidence.values("object")) || "some pods"}: ${listed(evidence.values("reason")) || gist(evidence.message)}`,
    advice: "Run `kubectl describe pod` on each for its reason.",
  }),
};
