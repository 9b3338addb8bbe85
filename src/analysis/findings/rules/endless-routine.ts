import { ROUTINE } from "../../../kinds/signatures.ts";
import { HOUR } from "../../../util/time.ts";
import { formatDuration, plural } from "../../../util/units.ts";
import { countOf, lengthOf, type Rule } from "../evidence.ts";

const ENDLESS_COUNT = 50;

/** A message that every healthy server logs now and then, but that this one never stops logging. */
export const endlessRoutine: Rule = (evidence) =>
  evidence
    .troubles(ROUTINE, (episode) => !evidence.isRoutine(episode))
    .filter((trouble) => countOf(trouble) >= ENDLESS_COUNT && lengthOf(trouble) >= HOUR)
    .map((trouble) =>
      evidence.finding(trouble, {
        kind: "unexplained",
        severity: "notice",
        title: `${plural(countOf(trouble), "repeat")}: ${trouble.subject}`,
        details: [`This message is usually harmless, but it kept coming for ${formatDuration(lengthOf(trouble))}.`],
        advice: "Read the evidence to see what keeps provoking it.",
      }),
    );
