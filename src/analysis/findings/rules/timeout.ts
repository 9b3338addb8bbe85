import { plural } from "../../../util/units.ts";
import { countOf, holdsUpRequests, type Rule } from "../evidence.ts";

/** A client that hangs up now and then is ordinary. */
const MANY_TIMEOUTS = 5;

export const timeout: Rule = (evidence) =>
  evidence
    .unexplainedBy("timeout", holdsUpRequests, (folded) => `${plural(countOf(folded), "request")} timed out meanwhile.`)
    .map((trouble) => ({ ...trouble, episodes: trouble.episodes.filter((episode) => !evidence.isRoutine(episode)) }))
    .filter(({ episodes }) => episodes.length)
    .map((trouble) =>
      evidence.finding(trouble, {
        severity: countOf(trouble) >= MANY_TIMEOUTS ? "warning" : "notice",
        title: `${plural(countOf(trouble), "request")} timed out or lost ${countOf(trouble) > 1 ? "their" : "its"} client`,
        details: ["The log shows no etcd or webhook trouble at those times."],
        advice: "Look at the URLs in the evidence: a short ?timeout= or a large list is the client's to mend.",
      }),
    );
