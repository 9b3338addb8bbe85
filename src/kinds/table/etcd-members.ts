// A member that its peers cannot reach, or that does not belong with them.

import { MINUTE, SECOND } from "../../util/time.ts";
import { because, whatToCheck, whyItFailed } from "../calls.ts";
import type { ControlPlane } from "../control-plane.ts";
import { type Episode, recast } from "../episode.ts";
import type { Evidence } from "../evidence.ts";
import type { Kind, Verdict } from "../kind.ts";
import { concerns, isEtcd, OUTAGES } from "../mechanisms.ts";
import { forSoLong, optional } from "../wording.ts";
import { PEER, withId } from "./etcd-facts.ts";

/** A peer that is back this soon was restarted, or its connection was. */
const BRIEF_MS = 10 * SECOND;
/** Peers probe a dead member every few seconds, and old releases every thirty. */
const PROBE_GAP_MS = 40 * SECOND;

/** Each outage runs until the member is back, and is named after it. */
function outages(episodes: Episode[], plane: ControlPlane): Episode[] {
  const returns = plane.episodesOf("member-back");
  return episodes.flatMap((episode) => {
    const { subject: id, cause } = episode.symptom;
    // A probe's last error is logged once more after the member is back.
    const back = returns.find(
      ({ symptom, start }) => symptom.subject === id && start >= Math.max(episode.start, episode.end - BRIEF_MS),
    );
    const isBack = back && back.start <= episode.end + PROBE_GAP_MS && cause !== "cluster-id";
    if (isBack && back.start - episode.start < BRIEF_MS) return [];
    const known = id
      ? plane.member(id)
      : cause === "removed"
        ? plane.members.find(({ instance }) => instance === episode.instance)
        : undefined;
    return {
      ...recast(episode, { subject: known?.name ?? id }),
      end: isBack ? Math.max(back.start, episode.end) : episode.end,
    };
  });
}

const REJOIN = "Remove the member with `etcdctl member remove`, move its data directory aside, and add it again.";

function misplacedMember({ subject, cause }: Evidence): Verdict {
  const name = `etcd member${optional(" ", subject)}`;
  return cause === "removed"
    ? {
        severity: "critical",
        title: `${subject ? name : "An etcd member"} has been removed from its cluster, and cannot run`,
        advice:
          "If the other members have quorum, move its data directory aside and add it again with `etcdctl member add`.",
      }
    : {
        severity: "critical",
        title: `${subject ? name : "An etcd member"} has another cluster ID than its peer`,
        details: ["One of them has a stale data directory, or was started as a new cluster."],
        advice: `Find which holds the real data, with \`etcdctl endpoint status\`, and take a snapshot. For the other: ${REJOIN.replace("Remove", "remove")}`,
      };
}

export const etcdMemberDown: Kind = {
  name: "etcd-member-down",
  help: {
    seen: "etcd's members cannot reach one of them, which is the subject. More causes: `cluster-id`, `removed`.",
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
    {
      literal: [
        "prober detected unhealthy status",
        "became inactive",
        "failed to reach the peer",
        "health check for peer",
        "failed to reach member",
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
    { kinds: ["certificate-expired"], when: (_, { subject }) => subject !== "apiserver" && subject !== "kubelet" },
    {
      kinds: ["etcd-corrupt", "resource-exhausted", ...OUTAGES.filter((kind) => kind !== "restart")],
      when: (_, cause) => concerns(cause, isEtcd),
      afterMs: 30 * SECOND,
    },
  ],
  judge(evidence, plane): Verdict | undefined {
    const { subject, lastedMs, causes } = evidence;
    const instance = plane.members.find(({ id, name }) => (name ?? id) === subject)?.instance;
    const instances = instance && [instance];
    if (causes.includes("removed") || causes.includes("cluster-id")) return { ...misplacedMember(evidence), instances };
    const hasNoQuorum =
      evidence.has("no quorum") ||
      evidence
        .alongside("etcd-down")
        .some(({ symptom, start, end }) => symptom.cause === "no-leader" && end - start >= 5 * SECOND);
    const wasStopped = evidence.episodes.every(({ start }) =>
      instance?.runs.some(({ stop }) => stop && Math.abs(stop.start - start) < BRIEF_MS),
    );
    const isBack = plane.episodesOf("member-back").some(({ symptom, start }) => {
      const id = symptom.subject ?? "";
      return (plane.member(id)?.name ?? id) === subject && start >= evidence.end - BRIEF_MS;
    });
    const isPlanned = wasStopped && evidence.longestMs < 2 * MINUTE && isBack;
    if (!subject) {
      const title = `${evidence.who("An etcd member")} could not join its cluster${forSoLong(lastedMs)}: it found no quorum`;
      return {
        severity: "critical",
        title,
        advice: "Check that most members are running, and can reach one another on the peer port.",
      };
    }
    return {
      severity: hasNoQuorum ? "critical" : isPlanned ? "notice" : "warning",
      title: `etcd member ${subject} ${wasStopped ? "was shut down, and was away" : "could not be reached"}${forSoLong(lastedMs)}${wasStopped ? "" : because(evidence)}`,
      details: [
        whyItFailed(evidence),
        `Seen by ${evidence.who("its peer")}.`,
        hasNoQuorum && "The cluster had no quorum meanwhile, so it could serve nothing.",
      ],
      advice: wasStopped
        ? `If nobody meant to stop it, see what sent it the signal on ${subject}.`
        : `Check etcd on ${subject}: ${causes.includes("refused") ? "why its process was gone, in that host's kernel and kubelet logs" : whatToCheck(evidence)}. \`etcdctl endpoint status --cluster\` shows who is left.`,
      instances,
      ongoing: !isBack && evidence.isOngoing,
    };
  },
};
