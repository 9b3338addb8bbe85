import { largestFirst } from "../../../util/collections.ts";
import { SECOND } from "../../../util/time.ts";
import { formatDuration, plural } from "../../../util/units.ts";
import { burstsOf, countOf, type Rule, worstMsOf } from "../evidence.ts";
import { namespacesIn } from "../tallies.ts";
import { someOf, times } from "../wording.ts";

/** Leader election gives up a lease after ten seconds, and half of that is too close. */
const DANGEROUS_MS = 5 * SECOND;
const MANY_REQUESTS = 20;
const SEVERAL_REQUESTS = 3;

export const etcdStall: Rule = (evidence) =>
  evidence
    .unexplainedBy(
      "etcd-stall",
      ({ kind }) => kind === "etcd-down",
      (folded) =>
        `${plural(countOf(folded), "request")} waited for it to come back, for up to ${formatDuration(worstMsOf(folded))}.`,
    )
    .map((trouble) => {
      const [count, worst] = [countOf(trouble), worstMsOf(trouble)];
      const clients = evidence.seen(trouble, "detail");
      const byNamespace = namespacesIn(burstsOf(trouble));
      const namespaces = largestFirst(byNamespace).flatMap(([namespace]) => namespace ?? []);
      const touched = [
        clients.length && `${plural(clients.length, "client")} (${someOf(clients)})`,
        namespaces.length && `${plural(namespaces.length, "namespace")} (${someOf(namespaces)})`,
      ].filter(Boolean);
      const hasElections = evidence.seen(trouble, "cause").includes("election");
      const isSevere = count >= MANY_REQUESTS || worst >= DANGEROUS_MS;
      return evidence.finding(trouble, {
        severity: isSevere ? "critical" : count >= SEVERAL_REQUESTS ? "warning" : "notice",
        title: `etcd stalled ${times(trouble.episodes.length)}: ${plural(count, "request")} waited, ${count > 1 ? "the worst " : ""}for ${formatDuration(worst)}`,
        details: [
          "Inferred from slow requests that spent their time in storage; those that overlap are one stall.",
          ...(touched.length ? [`It touched ${touched.join(" and ")}.`] : []),
          hasElections
            ? "Leader-election leases were among them: a longer stall makes controllers lose their lead and restart."
            : "No leader-election lease was among them.",
        ],
        advice:
          "Check etcd's disk and peers: 'slow fdatasync' or 'apply request took too long' in its log, and etcd_disk_wal_fsync_duration_seconds.",
      });
    });
