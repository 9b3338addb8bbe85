// etcd's elections.

import { SECOND } from "../../util/time.ts";
import { plural } from "../../util/units.ts";
import { type Episode, touches } from "../episode.ts";
import type { Evidence } from "../evidence.ts";
import type { Kind, Verdict } from "../kind.ts";
import { forSoLong, listed, optional, times } from "../wording.ts";
import { PEER, withId } from "./etcd-facts.ts";

/** One election takes a few seconds. Longer than this, nobody can win. */
const LEADERLESS_MS = 8 * SECOND;

const electionsIn = (evidence: Evidence): number => evidence.values("term").length || evidence.episodes.length;

export const etcdElection: Kind = {
  name: "etcd-election",
  help: {
    seen: "etcd lost or changed its leader, other than at a start or by a hand-over. `count` is of terms.",
    severity: "A warning from two; critical if nobody wins",
  },
  depth: "etcd",
  signatures: [
    {
      literal: ["elected leader", "changed leader from", "became leader at term"],
      pattern: withId(String.raw`(?:elected leader |to )?(?<id>ID) (?:became leader )?at term (?<term>\d+)`),
      details: { mark: "won" },
      isInfo: true,
      samples: [`raft.node: 91bc3c398fb3c146 elected leader ${PEER} at term 3`, `${PEER} became leader at term 3`],
    },
    {
      literal: ["lost leader ", "is starting a new election", "quorum is not active"],
      pattern: withId("ID (?:lost leader|is starting a new election|stepped down)"),
      details: { mark: "campaign" },
      isInfo: true,
      samples: [`${PEER} is starting a new election at term 4`],
    },
    { literal: ["etcdserver: leader changed", "due to previous leader failure"], isEcho: true },
  ],
  select(episodes, plane): Episode[] {
    const isHandOver = touches(plane.episodesOf("hand-over"), 2 * SECOND);
    return episodes.filter((episode) => !isHandOver(episode) || episode.end - episode.start > LEADERLESS_MS);
  },
  countIn: electionsIn,
  causedBy: [{ kinds: ["etcd-member-down", "etcd-slow-disk"], afterMs: 10 * SECOND }],
  judge(evidence, plane): Verdict | undefined {
    const campaigns = evidence.tally("mark").find(([mark]) => mark === "campaign")?.[1] ?? 0;
    const isLeaderless =
      !evidence.has("won") && (campaigns > 3 || (campaigns > 1 && evidence.longestMs > LEADERLESS_MS));
    const winners = evidence.values("id").map((id) => plane.member(id)?.name ?? id);
    if (isLeaderless) {
      return {
        severity: "critical",
        title: `etcd could not elect a leader${forSoLong(evidence.lastedMs)}: ${plural(campaigns, "attempt")}, and no winner`,
        advice:
          "Most members must be running and able to reach one another: check each, and the peer port between them.",
      };
    }
    const wasLong = !evidence.isOnlyEchoes && campaigns > 3 && evidence.longestMs > LEADERLESS_MS;
    const lost = evidence.isOnlyEchoes ? "etcd's leader changed" : "etcd lost its leader";
    return {
      severity: evidence.count > 1 || wasLong ? "warning" : "notice",
      title: `${lost} ${times(evidence.count)}${optional(", and elected ", listed(winners))}${wasLong ? ` after ${plural(campaigns, "attempt")}` : ""}`,
      details: ["Requests that are under way during an election wait for it, or fail."],
      advice: evidence.causedBy
        ? "Mend the cause above."
        : "Check the old leader's disk, CPU and network just before each election.",
    };
  },
};
