import { plural } from "../../../util/units.ts";
import { countOf, type Rule } from "../evidence.ts";
import { someOf } from "../wording.ts";

/** A few are tokens of pods that have just been deleted. */
const MANY_FAILURES = 10;

export const authFailure: Rule = (evidence) =>
  evidence.troubles("auth-failure").map((trouble) => {
    const reasons = evidence.seen(trouble, "detail").map((reason) => reason.trim());
    return evidence.finding(trouble, {
      severity: countOf(trouble) >= MANY_FAILURES ? "warning" : "notice",
      title: `${plural(countOf(trouble), "request")} could not be authenticated${reasons.length ? `: ${someOf(reasons)}` : ""}`,
      advice:
        "Find the caller with `code:401` in the audit log or a -v=3 log; look for an expired token or certificate, or a rotated signing key.",
    });
  });
