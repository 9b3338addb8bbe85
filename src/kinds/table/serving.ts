// What the API server's clients and health checks get from it.

import { hasApiServer } from "../../kube/programs.ts";
import { groupBy } from "../../util/collections.ts";
import { MINUTE, SECOND } from "../../util/time.ts";
import { plural } from "../../util/units.ts";
import { type Episode, tallyOf } from "../episode.ts";
import type { Evidence } from "../evidence.ts";
import type { Kind, Verdict } from "../kind.ts";
import { etcdHoldsUp, HELD_UP, inOneInstance, onlyIf, SERVER_OUTAGE } from "../mechanisms.ts";
import { isHealthCheck } from "../requests.ts";
import type { Observation } from "../symptom.ts";
import { abridged, listed, optional, were } from "../wording.ts";

/** These fail at every start, until the server has warmed up, or as it stops. */
const START_UP_CHECK = /^(?:poststarthook|informer-sync|autoregister-completion|shutdown)/;
const SLOWEST_START_MS = MINUTE;

const isPersistent = ({ start, end }: Episode): boolean => end - start > SLOWEST_START_MS;
const isOnlyStartUp = (episodes: readonly Episode[]): boolean =>
  tallyOf(episodes, "check").every(([check]) => START_UP_CHECK.test(check));

/** One of these checks failed, or the log does not say which did. */
const mayFail =
  (checks: RegExp) =>
  (failures: Evidence): boolean =>
    failures.isOnlyEchoes || failures.values("check").some((check) => checks.test(check));

export const notReady: Kind = {
  name: "not-ready",
  help: {
    seen: "A health check failed outside start-up, or for over a minute.",
    severity: "Critical if it persists, else a warning",
  },
  depth: "symptom",
  // Probes come ten seconds apart.
  gapMs: 15 * SECOND,
  signatures: [
    {
      literal: ["z check failed", "check failed: readyz", "check failed: healthz", "check failed: livez"],
      isInfo: true,
      read: (text) => ({
        details: {
          check: [...new Set(Array.from(text.matchAll(/\[-\]([\w./-]+)/g), ([, check]) => check))],
          mark: /informers not started yet: \[[^\]]*v1\.Secret/.test(text) ? "secrets" : undefined,
        },
      }),
      samples: ["etcd check failed: readyz\n[-]etcd failed: error getting data from etcd: context deadline exceeded"],
    },
    { literal: ["runtime core not ready", "apiserver not ready"], isEcho: true },
  ],
  lookAlikes: ["informer-sync check failed: readyz\n[-]informer-sync failed: 2 informers not started yet"],
  fromRequest: (event) => ((event.request?.code ?? 0) >= 500 && isHealthCheck(event) ? { isEcho: true } : undefined),
  select(episodes): Episode[] {
    // Where probes are minutes apart, many lone failures are persistent too.
    const always = new Set(
      [...groupBy(episodes, ({ instance }) => instance)].flatMap(([instance, own]) =>
        own.length > 2 * (3 + instance.runs.length) ? instance : [],
      ),
    );
    return episodes.filter(
      (episode) => isPersistent(episode) || always.has(episode.instance) || !isOnlyStartUp([episode]),
    );
  },
  causedBy: [
    onlyIf(etcdHoldsUp(10 * SECOND), mayFail(/^(?:etcd|poststarthook)/)),
    {
      kinds: ["kms-failure", "storage-unreadable"],
      when: mayFail(/^(?:kms|informer-sync|poststarthook)/),
      beforeMs: 30 * SECOND,
    },
    { kinds: ["etcd-full"], when: mayFail(/^(?:etcd|poststarthook)/), beforeMs: 30 * SECOND },
    { kinds: ["failed-start"], when: inOneInstance, beforeMs: 2 * MINUTE },
  ],
  judge(evidence): Verdict | undefined {
    const { episodes, count } = evidence;
    const wasSlowStart = isOnlyStartUp(episodes) && evidence.end - evidence.start < 5 * SLOWEST_START_MS;
    return {
      severity: !wasSlowStart && (episodes.some(isPersistent) || episodes.length > 4) ? "critical" : "warning",
      title: `${evidence.who("The server")} failed ${plural(count, "health check")}${optional(": ", listed(evidence.values("check")))}`,
      details: [
        "A load balancer takes a server out while it is not ready, and the kubelet restarts one that is not live.",
      ],
      advice: evidence.causedBy
        ? "Mend the cause above."
        : evidence.has("secrets")
          ? "It cannot list Secrets: check the encryption configuration and any KMS plug-in."
          : "Run `kubectl get --raw '/readyz?verbose'` to see the failing check's reason.",
    };
  },
};

/** A client that hangs up now and then is ordinary. */
const MANY_TIMEOUTS = 5;
const MANY_HANG_UPS = 20;

export const timeout: Kind = {
  name: "timeout",
  help: {
    seen: "A request passed its deadline or lost its client. Aborted watches do not count. With the cause `unanswered`, an audit log has writes that were received and never answered.",
    severity: "A warning from 5 in an hour, or from 20 at once if their clients only hung up",
  },
  depth: "symptom",
  gapMs: 2.5 * SECOND,
  splitBy: ({ symptom }) => (symptom.cause === "unanswered" ? "unanswered" : "logged"),
  signatures: [
    {
      literal: ["imeout or abort while handling", "ost-timeout activity", "apiserver was unable to write a "],
      pattern: /^(?!.*write a fallback)/,
      unless: /watch=(?:true|1)|follow=true|\/(?:exec|attach|portforward)\b/i,
      details: { mark: "deadline" },
      samples: ['timeout or abort while handling: method=GET URI="/api/v1/pods"'],
    },
    {
      literal: [
        "unable to write a fallback",
        "killing connection/stream because serving request timed out",
        "Timeout: request did not complete within",
      ],
      isEcho: true,
    },
    {
      literal: "not an metav1.Status",
      pattern: /(?<mark>deadline)[ ]?exceeded|timed out|context canceled|Handler timeout|stream closed|disconnected/i,
      samples: ['apiserver received an error that is not an metav1.Status: &errors.errorString{s:"context canceled"}'],
    },
    {
      literal: "retrying of unary invoker failed",
      pattern: /code = (?:DeadlineExceeded|Unknown desc = context deadline)/,
      isEcho: true,
      details: { mark: "deadline" },
      samples: [
        '"retrying of unary invoker failed" error="rpc error: code = DeadlineExceeded desc = context deadline exceeded"',
      ],
    },
  ],
  lookAlikes: ['"Timeout or abort while handling" method="GET" URI="/api/v1/pods?watch=true"'],
  fromRequest: (event) =>
    event.request?.code === 504 && !event.isStream ? { details: { mark: "deadline" } } : undefined,
  select: (episodes, plane) => [
    ...episodes.filter(({ instance }) => hasApiServer(instance.program)),
    ...plane.unanswered,
  ],
  causedBy: [
    ...HELD_UP,
    { ...SERVER_OUTAGE, when: (effect, cause) => effect.cause === "unanswered" && inOneInstance(effect, cause) },
  ],
  judge(evidence): Verdict | undefined {
    const { count, causedBy, episodes } = evidence;
    if (evidence.cause === "unanswered") {
      return {
        severity: count >= MANY_TIMEOUTS ? "warning" : "notice",
        title: `${were(count, "write")} received and never answered`,
        advice: causedBy ? "Mend the cause above." : "Check etcd and the admission webhooks now: writes wait for both.",
        narrowTo: { field: "audit", values: evidence.values("auditId").slice(0, 20) },
      };
    }
    const isMany = evidence.has("deadline")
      ? evidence.peakCount >= MANY_TIMEOUTS
      : episodes.some((episode) => episode.count >= MANY_HANG_UPS);
    return {
      severity: isMany ? "warning" : "notice",
      title: `${plural(count, "request")} timed out or lost ${count > 1 ? "their" : "its"} client`,
      details: [!causedBy && "The log does not show what they were waiting for."],
      advice: causedBy
        ? "Mend the cause above."
        : "Look at the URLs in the evidence for a short ?timeout= or a large list, and at etcd's log for those times.",
    };
  },
};

const SEVERAL_ERRORS = 3;

export const serverError: Kind = {
  name: "server-error",
  help: {
    seen: "Answers of 5xx that no other kind explains. The subject is the resource.",
    severity: "A warning from 3 in an hour",
  },
  depth: "symptom",
  fromRequest(event): Observation | undefined {
    const { code = 0, url = "" } = event.request ?? {};
    if (code < 500 || (code === 504 && event.isStream)) return undefined;
    return { subject: event.target.resource ?? url.split("?")[0], details: { status: String(code) } };
  },
  partOf: {
    mechanisms: [
      {
        kinds: [
          "etcd-full",
          "etcd-down",
          "etcd-stall",
          "etcd-election",
          "kms-failure",
          "storage-unreadable",
          "object-too-large",
          "conversion-failure",
          "tunnel-down",
          "timeout",
        ],
      },
      { kinds: ["kubelet-unreachable"], when: ({ subject }) => subject === "pods" || subject === "nodes" },
      { kinds: ["webhook-failure"], when: (_, { variant }) => variant === "closed" },
      {
        kinds: ["apiservice-unavailable"],
        when: (errors) => errors.values("status").every((code) => code === "503"),
        beforeMs: MINUTE,
        afterMs: MINUTE,
      },
    ],
    tell: (errors) =>
      `${plural(errors.count, "request")} for ${errors.subject} failed with ${listed(errors.values("status"))} meanwhile.`,
  },
  judge(evidence): Verdict | undefined {
    const reason = /^\w+ \S+ 5\d\d (.+)/.exec(evidence.message)?.[1];
    return {
      severity: evidence.peakCount >= SEVERAL_ERRORS ? "warning" : "notice",
      title: `${plural(evidence.count, "request")} for ${evidence.subject} failed with ${listed(evidence.values("status"))}${optional(": ", reason && abridged(reason))}`,
      advice: reason
        ? "Check what the error names."
        : "These records give no reason: read the server's errors at the same times.",
    };
  },
};
