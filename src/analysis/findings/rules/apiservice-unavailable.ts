import { plural } from "../../../util/units.ts";
import { countOf, type Rule } from "../evidence.ts";
import { failedCall } from "../wording.ts";

export const apiserviceUnavailable: Rule = (evidence) =>
  evidence.troubles("apiservice-unavailable").map((trouble) => {
    const { cause, address, details, check } = failedCall(evidence, trouble);
    return evidence.finding(trouble, {
      severity: trouble.episodes.every(evidence.isRoutine) ? "notice" : "warning",
      title: `APIService ${trouble.subject} was unavailable: ${plural(countOf(trouble), "check")} failed`,
      details: [...details, "While it is down, discovery is incomplete, and deleting a namespace can hang."],
      advice: `Run \`kubectl get apiservice\`, and check the server behind it: ${check}.`,
      cause,
      address,
    });
  });
