import { formatDuration, plural } from "../../../util/units.ts";
import { countOf, type Rule, touches, worstMsOf } from "../evidence.ts";

const SEVERAL_CALLS = 3;

export const webhookSlow: Rule = (evidence) => {
  const troubles = evidence.unexplainedBy(
    "webhook-slow",
    (failure, name) =>
      failure.kind === "webhook-failure" && failure.cause === "timeout" && (!name || failure.subject === name),
    (folded) => `${plural(countOf(folded), "request")} first waited for it in vain.`,
  );
  // An audit record does not say which webhook it waited for, but a trace at the same time does.
  const isNamedElsewhere = touches(troubles.flatMap(({ subject, episodes }) => (subject ? episodes : [])));
  return troubles
    .filter(({ subject, episodes }) => subject || !episodes.every(isNamedElsewhere))
    .map((trouble) =>
      evidence.finding(trouble, {
        severity: countOf(trouble) >= SEVERAL_CALLS ? "warning" : "notice",
        title: `${trouble.subject ? `Webhook ${trouble.subject}` : "A webhook"} was slow: ${plural(countOf(trouble), "request")} waited up to ${formatDuration(worstMsOf(trouble))}`,
        details: ["These requests spent their time in the webhook's call, not in etcd."],
        advice:
          "Check the webhook's CPU limit and replicas, and narrow its rules or namespaceSelector so that fewer requests call it.",
      }),
    );
};
