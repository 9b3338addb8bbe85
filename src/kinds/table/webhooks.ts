// Admission and conversion webhooks.

import { serviceIn } from "../../kube/namespaces.ts";
import { traceField } from "../../parse/trace/head.ts";
import { asObject, asText } from "../../util/json.ts";
import { MINUTE, SECOND } from "../../util/time.ts";
import { formatDuration, plural } from "../../util/units.ts";
import { addressIn, whatToCheck, whyItFailed } from "../calls.ts";
import type { ControlPlane } from "../control-plane.ts";
import { lastChange, serviceRemover } from "../culprits.ts";
import { type Episode, tallyOf } from "../episode.ts";
import type { Evidence } from "../evidence.ts";
import type { Culprit, Kind, Verdict } from "../kind.ts";
import { THROUGH_TUNNEL } from "../mechanisms.ts";
import { INNER_TRACE, witnessOf } from "../requests.ts";
import type { Observation } from "../symptom.ts";
import { abridged, listed, optional, times } from "../wording.ts";

/** A pod is rarely ready sooner than this after its Service is made. */
const NEW_SERVICE_MS = 2 * MINUTE;
/** A Service that was made after so many episodes does not explain them. */
const EARLY_EPISODES = 10;
/** How a call fails when the pod behind a Service has yet to start. */
const NOT_UP_YET = ["refused", "no-endpoints", "no-service", "unreachable"];

function hasNewService(evidence: Evidence, plane: ControlPlane): boolean {
  const [service] = evidence.values("service");
  if (!service || !evidence.causes.some((cause) => NOT_UP_YET.includes(cause))) return false;
  const wasJustMade = ({ start }: Episode): boolean =>
    plane
      .messagesWith(`"${service}"`, { start: start - NEW_SERVICE_MS, end: start + NEW_SERVICE_MS })
      .some((message) => message.startsWith('"allocated clusterIPs"'));
  return evidence.episodes.slice(0, EARLY_EPISODES).some(wasJustMade);
}

/** A configuration's name is not its webhook's, so only a logged body ties them together. */
const configurer = (evidence: Evidence, plane: ControlPlane): Culprit | undefined =>
  lastChange(
    evidence,
    plane,
    (object, verb, change) =>
      verb !== "delete" &&
      object.includes("webhookconfigurations/") &&
      (object.endsWith(`/${evidence.subject}`) ||
        tallyOf([change], "name").some(([name]) => name === evidence.subject)),
  );

const OUTCOMES = { closed: "rejected", open: "let through unchecked" };

const POLICY_WORDS: Record<string, RegExp> = {
  open: /failing open|failed-open/,
  closed: /failing closed|Internal error occurred/,
};

/** What follows the webhook's name, which a message may give twice. */
const errorIn = (message: string): string =>
  abridged(/^.*(?:webhook "[^"]+"|failing \w+ \S+): (.+)/.exec(message)?.[1] ?? "");

export const webhookFailure: Kind = {
  name: "webhook-failure",
  help: {
    seen: "A call to an admission webhook failed. `policy` is `closed` (rejected) or `open` (let through unchecked). It says if the Service was created within two minutes of a run of failures.",
    severity: "Critical if closed, else a warning",
  },
  depth: "call",
  isCall: true,
  isNeverRoutine: true,
  splitBy: ({ symptom }) => symptom.variant,
  wordsOf: ({ variant = "" }) => POLICY_WORDS[variant],
  signatures: [
    {
      literal: [
        "Failed calling webhook, failing",
        "Panic calling webhook, failing",
        "Failed evaluating match conditions, failing",
      ],
      pattern: /failing (?<variant>open|closed) (?<subject>[^\s:]+)/,
      samples: [
        'Failed calling webhook, failing closed guard.example.com: failed calling webhook "guard.example.com": EOF',
      ],
    },
    {
      // A caller is told of the failure only if its request was rejected.
      literal: "Internal error occurred: failed calling",
      pattern: /failed calling (?:admission )?webhook "(?<subject>[^"]+)/,
      variant: "closed",
      isEcho: true,
      isInfo: true,
      samples: ['sync "shop/web" failed with Internal error occurred: failed calling webhook "guard.example.com": EOF'],
    },
    {
      literal: ["failed calling webhook", "failed calling admission webhook"],
      pattern: /webhook "(?<subject>[^"]+)/,
      isEcho: true,
      samples: ['failed calling webhook "guard.example.com": EOF'],
    },
  ],
  fromRequest({ audit }): Observation | undefined {
    const annotations = asObject(audit?.annotations);
    for (const key in annotations)
      if (key.startsWith("failed-open.")) return { subject: asText(annotations[key]), variant: "open" };
    return undefined;
  },
  causedBy: [THROUGH_TUNNEL],
  judge(evidence, plane): Verdict | undefined {
    const policy = evidence.variant as keyof typeof OUTCOMES | undefined;
    const [service] = evidence.values("service");
    const isNew = hasNewService(evidence, plane);
    const culprit = serviceRemover(evidence, plane) ?? configurer(evidence, plane);
    const exempt =
      policy === "closed" && evidence.cause === "no-endpoints"
        ? " If it blocks its own pods, exempt their namespace."
        : "";
    return {
      severity: policy === "closed" ? "critical" : "warning",
      title: `Webhook ${evidence.subject} failed${optional(" ", policy)}: ${plural(evidence.count, "request")} ${policy ? OUTCOMES[policy] : "affected"}${evidence.cause ? "" : optional(": ", errorIn(evidence.message))}`,
      details: [
        whyItFailed(evidence),
        isNew &&
          `Its Service ${service} had only just been created, so it was probably called before its pod was ready.`,
      ],
      advice:
        isNew && evidence.end - evidence.start < 2 * NEW_SERVICE_MS
          ? `Have the install wait for the webhook's pod to be ready${policy === "open" ? ", and apply again what went unchecked" : ""}.`
          : `Check the webhook${optional(" behind ", service)}: ${whatToCheck(evidence)}.${exempt}`,
      policy,
      culprit,
    };
  },
};

/** A denial is policy at work. This many suggest a client that is retrying in vain. */
const MANY_DENIALS = 100;

export const webhookDenied: Kind = {
  name: "webhook-denied",
  help: { seen: "A webhook answered, and refused.", severity: "A warning from 100" },
  depth: "symptom",
  isNeverRoutine: true,
  signatures: [
    {
      literal: "rejected by webhook",
      pattern: /by webhook "(?<subject>[^"]+)/,
      samples: ['rejected by webhook "guard.example.com": &errors.StatusError{}'],
    },
    {
      literal: '" denied the request',
      pattern: /admission webhook "(?<subject>[^"]+)" denied/,
      samples: ['admission webhook "guard.example.com" denied the request: an owner label is required'],
    },
  ],
  judge: ({ subject, count, message }) => ({
    severity: count >= MANY_DENIALS ? "warning" : "notice",
    title: `Webhook ${subject} denied ${plural(count, "request")}`,
    details: [
      `The webhook was working: it answered, and said no${optional(". Its first reason: ", abridged(/denied the request: (.+?)(?:\\*", Reason:|\\*"(?: |$)|$)/.exec(message)?.[1] ?? ""))}.`,
    ],
    advice: "Mend the object, or the policy.",
  }),
};

const SEVERAL_CALLS = 3;
/** Conversions are traced from a few dozen milliseconds. */
const SLOW_CONVERSION_MS = 500;

export const webhookSlow: Kind = {
  name: "webhook-slow",
  help: {
    seen: "Requests spent their time in one webhook's call. For a conversion, the subject is the CRD.",
    severity: "A warning from 3 calls in an hour",
  },
  depth: "stall",
  gapMs: 2.5 * SECOND,
  isNeverRoutine: true,
  fromRequest(event): Observation | undefined {
    const { trace, wait, durationMs = 0 } = event;
    if (trace?.name === "Call conversion webhook") {
      const subject = traceField(trace.fieldText, "custom-resource-definition:");
      return durationMs >= SLOW_CONVERSION_MS ? { subject, durationMs, details: { mark: "conversion" } } : undefined;
    }
    return wait?.wait === "webhook"
      ? { subject: wait.webhook, durationMs, isEcho: witnessOf(event) === INNER_TRACE }
      : undefined;
  },
  partOf: {
    mechanisms: [
      {
        kinds: ["webhook-failure"],
        when: (slow, failure) =>
          failure.causes.includes("timeout") && (slow.subject ?? failure.subject) === failure.subject,
      },
    ],
    tell: ({ count }) => `${plural(count, "request")} first waited for it in vain.`,
  },
  judge(evidence): Verdict | undefined {
    const { subject, count, worstMs } = evidence;
    const isConversion = evidence.has("conversion");
    const name = isConversion ? `The conversion webhook of ${subject}` : subject ? `Webhook ${subject}` : "A webhook";
    return {
      severity: evidence.peakCount >= SEVERAL_CALLS ? "warning" : "notice",
      title: `${name} was slow: ${plural(count, "request")} waited up to ${formatDuration(worstMs)}`,
      details: ["These requests spent their time in the webhook's call, not in etcd."],
      advice: `Check the webhook's CPU limit and replicas, and ${isConversion ? "have clients ask for the stored version" : "narrow its rules or namespaceSelector so that fewer requests call it"}.`,
    };
  },
};

export const conversionFailure: Kind = {
  name: "conversion-failure",
  help: { seen: "A CRD's conversion webhook failed. The subject is its Service.", severity: "Critical" },
  depth: "call",
  isCall: true,
  isNeverRoutine: true,
  signatures: [
    {
      literal: "conversion webhook for",
      pattern: /conversion webhook for (?<object>\S+\s+Kind=\w+)?/,
      isInfo: true,
      // A terminal may have cut the line within the kind's name.
      read: (text, { object }) =>
        text.includes("Kind=") ? { subject: serviceIn(text) ?? addressIn(text) ?? object } : undefined,
      samples: [
        'conversion webhook for example.com/v1, Kind=Widget failed: Post "https://convert.widgets.svc:443/": EOF',
      ],
    },
  ],
  lookAlikes: ["registering the conversion webhook for widgets"],
  causedBy: [THROUGH_TUNNEL],
  judge(evidence, plane): Verdict | undefined {
    const kinds = evidence.values("object").map((kind) => kind.replace(/(.*), Kind=(.*)/, "$2 ($1)"));
    return {
      severity: "critical",
      title: `Conversion webhook${optional(" ", evidence.subject)} failed ${times(evidence.count)}`,
      details: [
        `${listed(kinds) || "Its objects"} could not be converted, so reads and watches in another version than the stored one failed.`,
        whyItFailed(evidence),
      ],
      advice: `Check the conversion webhook that the CRD names: ${whatToCheck(evidence)}.`,
      culprit: serviceRemover(evidence, plane),
    };
  },
};
