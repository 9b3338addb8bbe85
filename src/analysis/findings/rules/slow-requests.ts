import { formatDuration, plural } from "../../../util/units.ts";
import { countOf, holdsUpRequests, type Rule, worstMsOf } from "../evidence.ts";

const MANY_REQUESTS = 20;
const PLACES: Record<string, string> = {
  http: "reading the request or writing to a slow client",
  admission: "admission",
  "watch-cache": "the watch cache",
  encryption: "encryption at rest",
  apf: "a priority and fairness queue",
  authn: "authentication",
  authz: "authorization",
};

export const slowRequests: Rule = (evidence) =>
  evidence
    .unexplainedBy(
      "slow-requests",
      holdsUpRequests,
      (folded) => `${plural(countOf(folded), "slow request")} at the same time may have the same cause.`,
    )
    .map((trouble) => {
      const places = evidence.seen(trouble, "detail").map((wait) => PLACES[wait]);
      return evidence.finding(trouble, {
        severity: countOf(trouble) >= MANY_REQUESTS ? "warning" : "notice",
        title: `${plural(countOf(trouble), "request")} slow for no reason found, up to ${formatDuration(worstMsOf(trouble))}`,
        details: [
          places.length
            ? `Where the log says, the time went to ${places.join("; ")}.`
            : "The log does not say where the time went.",
        ],
        advice:
          "Group them by client and resource: one large list or slow reader is the usual cause. If they are of all kinds, check the server's CPU.",
      });
    });
