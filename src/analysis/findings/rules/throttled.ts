import { plural } from "../../../util/units.ts";
import { countOf, type Rule } from "../evidence.ts";
import { someOf } from "../wording.ts";

/** A watch cache that is still filling answers 429 too, so those during start-up are routine. */
export const throttled: Rule = (evidence) =>
  evidence
    .troubles("throttled", (episode) => !evidence.isRoutine(episode))
    .map((trouble) => {
      const levels = evidence.seen(trouble, "detail");
      return evidence.finding(trouble, {
        severity: "warning",
        title: `${plural(countOf(trouble), "request")} turned away with 429 Too Many Requests`,
        details: levels.length ? [`Priority level: ${someOf(levels)}.`] : [],
        advice:
          "See who with `-q code:429 --count-by agent`; slow that client down, or give its priority level more seats.",
      });
    });
