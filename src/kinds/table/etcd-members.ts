// A member that its peers cannot reach, or that does not belong with them.

import { ETCD } from "../../kube/programs.ts";
import { firstIndex, groupBy } from "../../util/collections.ts";
import { MINUTE, SECOND } from "../../util/time.ts";
import { because, whatToCheck, whyItFailed } from "../calls.ts";
import type { ControlPlane } from "../control-plane.ts";
import { type Episode, type Lifecycle, recast } from "../episode.ts";
import type { Evidence } from "../evidence.ts";
import type { Kind, Verdict } from "../kind.ts";
import { concerns, inOneInstance, isEtcd, OUTAGES } from "../mechanisms.ts";
import { forSoLong, listed, optional } from "../wording.ts";
import { PEER, withId } from "./etcd-facts.ts";

/** A peer that is back this soon was restarted, or its connection was. */
const BRIEF_MS = 10 * SECOND;
/** Peers probe a dead member every few seconds, and old releases every thirty. */
const PROBE_GAP_MS = 40 * SECOND;

const nameOf = (id: string, plane: ControlPlane): string => plane.member(id)?.name ?? id;

/** Each outage runs until the member is back, and is named after it. */
function outages(episodes: Episode[], plane: ControlPlane): Episode[] {
  const returns = groupBy(plane.episodesOf("member-back"), ({ symptom }) => symptom.subject);
  return episodes.flatMap((episode) => {
    const { subject: id, cause } = episode.symptom;
    // A probe's last error is logged once more after the member is back.
    const own = returns.get(id) ?? [];
    const back = own[firstIndex(own.length, (at) => own[at].start >= Math.max(episode.start, episode.end - BRIEF_MS))];
    const isBack = back && back.start <= episode.end + PROBE_GAP_MS && cause !== "cluster-id";
    if (isBack && back.start - episode.start < BRIEF_MS) return [];
    // k3s removes every peer from a copy of its data at each start, so a removal ends only a brief absence.
    const end = isBack && !back.symptom.variant ? Math.max(back.start, episode.end) : episode.end;
    const known = id
      ? plane.member(id)
      : cause === "removed"
        ? plane.members.find(({ instance }) => instance === episode.instance)
        : undefined;
    return {
      ...recast(episode, { subject: known?.name ?? id }),
      end,
    };
  });
}

const REJOIN = "remove it with `etcdctl member remove`, move its data directory aside, and add it again.";

/** The causes by which a member does not belong with its peers. Each title follows the member's name. */
const MISFITS: Record<string, Omit<Verdict, "severity">> = {
  removed: {
    title: "has been removed from its cluster, and cannot run",
    advice:
      "If the other members have quorum, move its data directory aside and add it again with `etcdctl member add`.",
  },
  "cluster-id": {
    title: "has another cluster ID than its peer",
    details: ["One of them has a stale data directory, or was started as a new cluster."],
    advice: `Find which holds the real data, with \`etcdctl endpoint status\`, and take a snapshot. For the other: ${REJOIN}`,
  },
  address: {
    title: "is not in its cluster's list under its present name and address",
    advice: "Give the node its old name and address back, or else remove it from the cluster and join it afresh.",
  },
};

/** Without a leader for this long, a member is cut off from most of the others. */
const NO_QUORUM_MS = 5 * SECOND;

const lacksQuorum = (evidence: Evidence): boolean =>
  evidence.has("no quorum") ||
  evidence
    .alongside("etcd-down")
    .some(({ symptom, start, end }) => symptom.cause === "no-leader" && end - start >= NO_QUORUM_MS);

function unreachedMember(evidence: Evidence, instance: Lifecycle | undefined, plane: ControlPlane): Verdict {
  const { subject, lastedMs, causes } = evidence;
  const hasNoQuorum = lacksQuorum(evidence);
  const wasStopped = evidence.episodes.every(({ start }) =>
    instance?.runs.some(({ stop }) => stop && Math.abs(stop.start - start) < BRIEF_MS),
  );
  const names = evidence
    .alongside("etcd-member-down")
    .flatMap(({ symptom: { subject: id } }) => (id ? nameOf(id, plane) : []));
  const others = [...new Set(names)].filter((name) => name !== subject);
  const isBack = plane
    .episodesOf("member-back")
    .some(
      ({ symptom, start }) =>
        !symptom.variant && nameOf(symptom.subject ?? "", plane) === subject && start >= evidence.end - BRIEF_MS,
    );
  const ongoing = !isBack && (evidence.isOngoing || (evidence.count > 1 && plane.end - evidence.end < PROBE_GAP_MS));
  const isPlanned = wasStopped && evidence.longestMs < 2 * MINUTE && !ongoing;
  const what = wasStopped ? "was shut down, and was away" : "could not be reached";
  return {
    severity: hasNoQuorum ? "critical" : isPlanned ? "notice" : "warning",
    title: `etcd member ${subject} ${what}${forSoLong(lastedMs)}${hasNoQuorum ? ", and quorum was lost" : ""}${wasStopped ? "" : because(evidence)}`,
    details: [
      whyItFailed(evidence),
      `Seen by ${evidence.who("its peer")}.`,
      optional("Also out of reach meanwhile: ", listed(others), "."),
      hasNoQuorum && "A member without quorum takes no writes, and answers no consistent reads.",
    ],
    advice: wasStopped
      ? `If nobody meant to stop it, see what sent it the signal on ${subject}.`
      : `Check etcd on ${subject}: ${causes.includes("refused") ? "why it was not listening, in its own log and that host's kernel and kubelet logs" : whatToCheck(evidence)}. \`etcdctl endpoint status --cluster\` shows who is left.`,
    ongoing,
  };
}

export const etcdMemberDown: Kind = {
  name: "etcd-member-down",
  help: {
    seen: "etcd's members cannot reach one of them, which is the subject. More causes: `cluster-id`, `removed`, `address`.",
    severity: "Critical without quorum, else a warning; a notice for a short, graceful stop",
  },
  depth: "etcd",
  gapMs: PROBE_GAP_MS,
  isCall: true,
  signatures: [
    {
      literal: "cluster ID mismatch",
      pattern: withId(String.raw`^(?:.*?(?:remote-peer-id="|peer\[|remote\[)(?<subject>ID))?`),
      cause: "cluster-id",
      samples: [`"request sent was ignored by remote peer due to cluster ID mismatch" remote-peer-id="${PEER}"`],
    },
    { literal: "has been permanently removed from the cluster", cause: "removed", isInfo: true },
    { literal: "a member of the etcd cluster. Found", cause: "address", isInfo: true },
    {
      literal: [
        "prober detected unhealthy status",
        "became inactive",
        "failed to reach the peer",
        "health check for peer",
      ],
      pattern: withId(String.raw`(?:peer-id="|remote-member-id="|peer |member )(?<subject>ID)\b`),
      isInfo: true,
      samples: [
        `"prober detected unhealthy status" remote-peer-id="${PEER}" error="dial tcp 10.0.0.2:2380: connect: connection refused"`,
        `rafthttp: health check for peer ${PEER} could not connect: dial tcp 10.0.0.2:2380: i/o timeout`,
        `rafthttp: peer ${PEER} became inactive (message send to peer failed)`,
      ],
    },
    {
      literal: ["failed to publish local member", "etcdserver: publish error"],
      unless: /server stopped/,
      isEcho: true,
      details: { mark: "no quorum" },
      read: () => ({ cause: undefined }),
    },
  ],
  lookAlikes: [`"lost TCP streaming connection with remote peer" remote-peer-id="${PEER}" error="EOF"`],
  select: outages,
  causedBy: [
    {
      kinds: ["certificate-expired"],
      when: ({ cause }, { subject }) => subject === ETCD && (!cause || cause === "certificate" || cause === "reset"),
    },
    {
      kinds: ["etcd-corrupt", "resource-exhausted", ...OUTAGES.filter((kind) => kind !== "restart")],
      // The member that misses its peer is not that peer.
      when: (effect, cause) =>
        concerns(cause, isEtcd) &&
        !inOneInstance(effect, cause) &&
        !cause.instances.some(({ host }) => host && effect.instances.some((each) => each.host === host)),
      afterMs: 30 * SECOND,
    },
  ],
  judge(evidence, plane): Verdict | undefined {
    const { subject, lastedMs, causes } = evidence;
    const instance = plane.members.find(({ id, name }) => (name ?? id) === subject)?.instance;
    const instances = instance && [instance];
    const misfit = Object.keys(MISFITS).find((cause) => causes.includes(cause));
    if (misfit) {
      const title = `${subject ? `etcd member ${subject}` : "An etcd member"} ${MISFITS[misfit].title}`;
      return { ...MISFITS[misfit], severity: "critical", title, cause: misfit, instances };
    }
    if (subject) return { ...unreachedMember(evidence, instance, plane), instances };
    return {
      severity: "critical",
      title: `${evidence.who("An etcd member")} could not join its cluster${forSoLong(lastedMs)}: it found no quorum`,
      advice: "Check that most members are running, and can reach one another on the peer port.",
    };
  },
};
