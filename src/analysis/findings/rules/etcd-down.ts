import { sum } from "../../../util/collections.ts";
import { SECOND } from "../../../util/time.ts";
import { formatDuration, plural } from "../../../util/units.ts";
import { countOf, type Rule } from "../evidence.ts";
import { failedCall, times } from "../wording.ts";

export const etcdDown: Rule = (evidence) => {
  // On a node that is booting, the server is often up a moment before etcd.
  return evidence
    .troubles("etcd-down", (episode) => !evidence.isRoutine(episode))
    .map((trouble) => {
      const { cause, address, details, check } = failedCall(evidence, trouble);
      const lasted = sum(trouble.episodes, ({ start, end }) => end - start);
      return evidence.finding(trouble, {
        severity: "critical",
        title: `etcd was unreachable ${times(trouble.episodes.length)}${lasted >= SECOND ? `, for ${formatDuration(lasted)}` : ""}`,
        details: [`${plural(countOf(trouble), "attempt")} to reach it failed.`, ...details],
        advice: `Check etcd${address ? ` at ${address}` : ""}: ${check}. \`etcdctl endpoint status --cluster\` shows whether it is one member or all.`,
        cause,
        address,
      });
    });
};
