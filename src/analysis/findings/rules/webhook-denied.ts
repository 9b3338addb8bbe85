import { plural } from "../../../util/units.ts";
import { countOf, type Rule } from "../evidence.ts";

/** A denial is policy at work. This many suggest a client that is retrying in vain. */
const MANY_DENIALS = 100;

export const webhookDenied: Rule = (evidence) =>
  evidence.troubles("webhook-denied").map((trouble) =>
    evidence.finding(trouble, {
      severity: countOf(trouble) >= MANY_DENIALS ? "warning" : "notice",
      title: `Webhook ${trouble.subject} denied ${plural(countOf(trouble), "request")}`,
      details: ["The webhook was working: it answered, and said no."],
      advice: "Read its reason in the evidence, then mend the object or the policy.",
    }),
  );
