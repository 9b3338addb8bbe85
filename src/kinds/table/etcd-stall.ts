// Requests that wait for etcd.

import { ETCD } from "../../kube/programs.ts";
import type { ParsedEvent } from "../../parse/parsed-event.ts";
import { readDuration } from "../../util/go.ts";
import { MINUTE, SECOND } from "../../util/time.ts";
import { formatDuration, plural } from "../../util/units.ts";
import type { ControlPlane } from "../control-plane.ts";
import type { Episode } from "../episode.ts";
import { touches } from "../episode.ts";
import type { Evidence } from "../evidence.ts";
import type { Kind, Verdict } from "../kind.ts";
import { etcdHoldsUp, overlap } from "../mechanisms.ts";
import { clientOf, INNER_TRACE, isSlow, witnessOf } from "../requests.ts";
import type { Observation } from "../symptom.ts";
import { listed, times } from "../wording.ts";
import { storeName } from "./etcd-down.ts";

/** Leader election gives up a lease after ten seconds, and half of that is too close. */
const DANGEROUS_MS = 5 * SECOND;
const MANY_REQUESTS = 20;
const SEVERAL_REQUESTS = 3;
/** etcd gives a request five seconds, and two election timeouts more. */
const ETCD_TIMEOUT_MS = 5 * SECOND;

/** Before leases, the control plane held its locks on Endpoints and ConfigMaps. */
function isLeaderLock({ target: { resource, name = "" }, namespace }: ParsedEvent): boolean {
  if (resource === "leases") return namespace !== "kube-node-lease" && !name.includes("apiserver-");
  return (
    (resource === "endpoints" || resource === "configmaps") &&
    /^(?:kube-scheduler|(?:kube|cloud)-controller-manager)$/.test(name)
  );
}

function stallAdvice(evidence: Evidence, plane: ControlPlane): string {
  if (storeName(evidence) !== ETCD) return "Check the datastore's disk, and the size of its database.";
  if (evidence.causedBy) return "Mend the cause above.";
  const etcds = plane.instances.filter(({ program, logs }) => logs.length && program === ETCD);
  const covering = etcds.filter(({ range }) => range.start <= evidence.start && range.end >= evidence.end - SECOND);
  const metric = "etcd_disk_wal_fsync_duration_seconds";
  if (evidence.alongside("etcd-slow-disk", MINUTE).length)
    return `etcd logged slow syncs close to those times: check its disk, and ${metric}.`;
  if (covering.length)
    return `The log of ${listed(covering.map(({ label }) => label))} shows no sync of over a second at those times. Check ${metric} for shorter ones, etcd's CPU, the network between its members, and large lists.`;
  return `Look for 'slow fdatasync' in each etcd member's log for those times${etcds.length ? ", which this one does not cover" : ""}: it proves the disk. Check ${metric} too.`;
}

export const etcdStall: Kind = {
  name: "etcd-stall",
  help: {
    seen: "Requests spent their time in storage, or etcd timed them out. Those within half a second of each other are one stall. Time in a webhook, a queue or a write to the client is not etcd's. `cause` is `sql` for k3s's and MicroK8s's datastores.",
    severity: "Critical from 20 requests in an hour, or 5 s; a notice under 3 in an hour",
  },
  depth: "stall",
  // A stall is over when nothing has been slow for as long as it takes to be traced.
  gapMs: SECOND / 2,
  signatures: [
    {
      literal: ["Slow SQL (started", "Slow SQL: ", '"Slow SQL"'],
      cause: "sql",
      isInfo: true,
      read: (text) => ({
        durationMs: readDuration(/(?:total time: |duration=")([^\s)"]+)/.exec(text)?.[1] ?? "") || undefined,
      }),
      samples: ["Slow SQL (started: 2026-03-04 10:00:00 +0000 UTC) (total time: 3.4s): INSERT INTO kine"],
    },
    { literal: "database is locked", cause: "sql", leadMs: SECOND },
    {
      literal: ["apply request took too long", ") to execute", "apply entries took too long"],
      pattern: /(?:took="|took too long [([])(?<took>[^\s")]+)/,
      leastMs: SECOND,
      isEcho: true,
      samples: [
        '"apply request took too long" took="2.56s" expected-duration="100ms"',
        'etcdserver: read-only range request "key:/a" took too long (3.3s) to execute',
      ],
    },
    {
      // etcd's own health check gives up after a second, and is no client's request.
      literal: ["QGET fail", "Range fails"],
      pattern: /timed out|deadline exceeded/,
      isEcho: true,
      leadMs: SECOND,
      samples: ["/health error; QGET failed etcdserver: request timed out (status code 503)"],
    },
    { literal: "etcdserver: request timed out", leadMs: ETCD_TIMEOUT_MS, details: { mark: "timed out" } },
    { literal: "etcdserver: too many requests", leadMs: SECOND, details: { mark: "overloaded" } },
    {
      literal: ["waiting for ReadIndex response took too long", "timed out waiting for read index response"],
      isEcho: true,
      leadMs: SECOND / 2,
    },
    {
      literal: ["failed to revoke lease", "etcdserver: failed to revoke"],
      unless: /lease not found|cancel|stopped/,
      isEcho: true,
    },
  ],
  lookAlikes: ['"apply request took too long" took="112.6ms" expected-duration="100ms"'],
  fromRequest(event): Observation | undefined {
    const { wait, mayHideWebhook } = event.wait ?? {};
    if ((wait !== "etcd" && wait !== "storage") || (event.request && !isSlow(event))) return undefined;
    const client = clientOf(event);
    return {
      variant: mayHideWebhook ? "write" : undefined,
      isEcho: witnessOf(event) === INNER_TRACE,
      durationMs: event.durationMs,
      details: { client, namespace: event.namespace, mark: isLeaderLock(event) ? "lock" : undefined },
    };
  },
  select(episodes, plane): Episode[] {
    const isInWebhook = touches(plane.episodesOf("webhook-slow"));
    const isProved = touches(episodes.filter(({ symptom }) => symptom.variant !== "write"));
    return episodes.filter(
      (episode) => episode.symptom.variant !== "write" || !isInWebhook(episode) || isProved(episode),
    );
  },
  partOf: {
    mechanisms: [{ kinds: ["kms-failure"] }],
    tell: ({ count }) => `${plural(count, "request")} waited for the plug-in.`,
  },
  causedBy: [
    // Syncs are logged only from a second, and a member that falls silent is missed only after some seconds.
    { kinds: ["etcd-slow-disk"], when: overlap, beforeMs: MINUTE },
    {
      kinds: ["etcd-member-down"],
      when: (stall, down) => down.start >= stall.start && overlap(stall, down),
      beforeMs: 10 * SECOND,
    },
    etcdHoldsUp(8 * SECOND),
    { kinds: ["heavy-client"] },
  ],
  judge(evidence, plane): Verdict | undefined {
    const { count, peakCount, worstMs, episodes } = evidence;
    // A user is the same client as its agent, so one sort of record has to do for the names.
    const named = evidence.byBestWitness;
    const [clients, namespaces] = [named.values("client"), named.values("namespace")];
    const touched = [
      clients.length && `${plural(clients.length, "client")} (${listed(clients)})`,
      namespaces.length && `${plural(namespaces.length, "namespace")} (${listed(namespaces)})`,
    ].filter(Boolean);
    const hasTimedOut = evidence.has("timed out");
    const isSevere =
      peakCount >= MANY_REQUESTS || worstMs >= DANGEROUS_MS || (hasTimedOut && peakCount >= SEVERAL_REQUESTS);
    const store = storeName(evidence);
    const outcome = worstMs
      ? `waited, ${count > 1 ? "the worst " : ""}for ${formatDuration(worstMs)}`
      : hasTimedOut
        ? "timed out"
        : "had to wait";
    return {
      severity: isSevere ? "critical" : peakCount >= SEVERAL_REQUESTS || hasTimedOut ? "warning" : "notice",
      title: `${store} stalled ${times(episodes.length)}: ${plural(count, "request")} ${outcome}`,
      details: [
        clients.length &&
          "Inferred from slow requests that spent their time in storage; those that overlap are one stall.",
        touched.length && `It touched ${touched.join(" and ")}.`,
        hasTimedOut && worstMs && "etcd timed some of them out.",
        evidence.has("overloaded") && "etcd refused requests because it was too far behind in applying them.",
        evidence.has("lock") &&
          "Leader-election leases were among them: a stall of ten seconds makes controllers lose their lead and exit.",
      ],
      advice: stallAdvice(evidence, plane),
    };
  },
};
