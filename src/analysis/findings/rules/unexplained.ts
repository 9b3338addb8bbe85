import { MINUTE } from "../../../util/time.ts";
import { formatDuration, plural } from "../../../util/units.ts";
import { countOf, lengthOf, type Rule } from "../evidence.ts";
import { failedCall } from "../wording.ts";

/** A message that comes this often, for this long, is not going to go away. */
const PERSISTENT_COUNT = 10;
const PERSISTENT_MS = 10 * MINUTE;
/** This many errors matter however briefly they came. */
const FLOOD = 100;

export const unexplained: Rule = (evidence) =>
  evidence
    .troubles(
      "unexplained",
      (episode) => !evidence.isRoutine(episode) || evidence.seen({ episodes: [episode] }, "detail").includes("fatal"),
    )
    .flatMap((trouble) => {
      const severities = evidence.seen(trouble, "detail");
      const worst = ["fatal", "error"].find((severity) => severities.includes(severity)) ?? "warning";
      const count = countOf(trouble);
      const isPersistent = count >= PERSISTENT_COUNT && lengthOf(trouble) >= PERSISTENT_MS;
      if (worst === "warning" && !isPersistent) return [];
      const isCrash = worst === "fatal" || /\bpanic(?:'d)?\b/.test(trouble.subject ?? "");
      const counted =
        severities.length > 1
          ? `${plural(count, "message")} (${severities.join(", ")})`
          : plural(count, worst === "fatal" ? "fatal error" : worst);
      const { address } = failedCall(evidence, trouble);
      return evidence.finding(trouble, {
        severity: isCrash ? "critical" : isPersistent || count >= FLOOD ? "warning" : "notice",
        title: `${counted}: ${trouble.subject}`,
        details: isPersistent ? [`It kept coming for ${formatDuration(lengthOf(trouble))}.`] : [],
        advice: "No rule covers this message: read the evidence, and what came just before it.",
        address,
      });
    });
