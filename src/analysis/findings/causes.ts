// Links each episode to what caused it. A link needs both a known mechanism and the right order in time.
import type { ControlPlane } from "../../kinds/control-plane.ts";
import { type Episode, rangeFinder } from "../../kinds/episode.ts";
import { Evidence } from "../../kinds/evidence.ts";
import type { Kind, Mechanism, Verdict } from "../../kinds/kind.ts";
import { CLOCK_SLACK_MS } from "../../kinds/mechanisms.ts";
import { KINDS } from "../../kinds/table.ts";
import { entryOf, firstIndex, groupBy } from "../../util/collections.ts";
import { MINUTE, SECOND } from "../../util/time.ts";
import { evidenceFor } from "./evidence.ts";

/** A finding before it is ranked and numbered, with those that it caused. */
export type FindingTree = {
  kind: Kind;
  evidence: Evidence;
  verdict: Verdict;
  /** It has only some of the episodes of its symptoms. */
  isPartial: boolean;
  /** Sentences about the trouble that is told as part of it. */
  told: string[];
  effects: FindingTree[];
};

type Candidate = Pick<FindingTree, "kind" | "evidence" | "verdict"> & { find: ReturnType<typeof rangeFinder<Episode>> };
type Link = { candidate: Candidate; episode: Episode };

const OVERLAP_SLACK_MS = SECOND;
/** What begins or ends this far outside another trouble is more than a part of it. */
const OVERHANG_MS = 2 * MINUTE;
const FEW = 10;
const MOST_TOLD = 5;

/** A lasting or a loud trouble must not vanish into a brief or a quiet one. */
const canHold = ({ evidence, verdict }: Candidate, own: Candidate, part: Evidence): boolean =>
  part.start >= evidence.start - OVERHANG_MS &&
  part.end <= evidence.end + OVERHANG_MS &&
  (verdict.severity !== "notice" || own.verdict.severity === "notice" || part.count <= FEW);

/** One kind's candidates, earliest first. `reached` has the latest end among those up to each. */
type CandidateList = { sorted: Candidate[]; reached: number[] };

function listOf(candidates: readonly Candidate[]): CandidateList {
  const sorted = candidates.toSorted((a, b) => a.evidence.start - b.evidence.start);
  const reached: number[] = [];
  for (const { evidence } of sorted) reached.push(Math.max(evidence.end, reached.at(-1) ?? evidence.end));
  return { sorted, reached };
}

/** A mechanism, and one of its kinds that the log has. */
type Lead = Required<Pick<Mechanism, "beforeMs" | "afterMs">> & Pick<Mechanism, "when"> & { list: CandidateList };

/** The first candidate that fits, and has an episode between `from` and `to`, give or take the mechanism's slack. */
function firstLink(
  effect: Evidence,
  leads: readonly Lead[],
  from: number,
  to: number,
  isEligible: (candidate: Candidate, effect: Evidence) => boolean,
): Link | undefined {
  for (const { list, when, beforeMs, afterMs } of leads) {
    const { sorted, reached } = list;
    const start = from - afterMs;
    const end = to + beforeMs;
    const first = firstIndex(sorted.length, (at) => reached[at] >= start);
    for (let at = first; at < sorted.length && sorted[at].evidence.start <= end; at++) {
      const candidate = sorted[at];
      const episode = candidate.find(start, end);
      if (!episode || candidate.evidence.cluster !== effect.cluster || !isEligible(candidate, effect)) continue;
      if (when?.(effect, candidate.evidence) ?? true) return { candidate, episode };
    }
  }
  return undefined;
}

class Linker {
  readonly candidates: Candidate[];
  readonly #byKind: Map<string, CandidateList>;

  constructor(plane: ControlPlane) {
    this.candidates = KINDS.flatMap((kind) =>
      evidenceFor(kind, plane).flatMap((evidence) => {
        const verdict = kind.judge(evidence, plane);
        return verdict ? { kind, evidence, verdict, find: rangeFinder(evidence.episodes) } : [];
      }),
    );
    const byKind = groupBy(this.candidates, ({ kind }) => kind.name);
    this.#byKind = new Map(Array.from(byKind, ([name, own]) => [name, listOf(own)]));
  }

  leadsOf(mechanisms: readonly Mechanism[] = [], slackMs: number): Lead[] {
    return mechanisms.flatMap(({ kinds, when, beforeMs = slackMs, afterMs = slackMs }) =>
      kinds.flatMap((kind) => this.#byKind.get(kind) ?? []).map((list) => ({ list, when, beforeMs, afterMs })),
    );
  }
}

/** The episodes of one candidate that have the same cause, or that are part of the same whole. */
type Share = { own: Candidate; episodes: Episode[]; link: Link | undefined; isAbsorbed: boolean };

function sharesOf(own: Candidate, linker: Linker, plane: ControlPlane): Share[] {
  const [caused, absorbed] = [new Map<Candidate | undefined, Share>(), new Map<Candidate | undefined, Share>()];
  const wholes = linker.leadsOf(own.kind.partOf?.mechanisms, OVERLAP_SLACK_MS);
  const causes = linker.leadsOf(own.kind.causedBy, CLOCK_SLACK_MS);
  const mayHold = (whole: Candidate, part: Evidence): boolean => whole !== own && canHold(whole, own, part);
  const mayCause = (cause: Candidate): boolean => cause !== own;
  for (const episode of own.evidence.episodes) {
    const effect = new Evidence([episode], plane);
    // An episode overlaps what it is part of, and begins while its cause is going on.
    const whole = firstLink(effect, wholes, episode.start, episode.end, mayHold);
    const link = whole ?? firstLink(effect, causes, episode.start, episode.start, mayCause);
    entryOf(whole ? absorbed : caused, link?.candidate, () => ({
      own,
      episodes: [],
      link,
      isAbsorbed: Boolean(whole),
    })).episodes.push(episode);
  }
  return [...caused.values(), ...absorbed.values()];
}

/** The roots, each with its effects beneath it. */
export function findingTrees(plane: ControlPlane): FindingTree[] {
  const linker = new Linker(plane);
  const shares = linker.candidates.flatMap((candidate) => sharesOf(candidate, linker, plane));
  const linked = new Set(shares.flatMap(({ link }) => link?.episode ?? []));
  const linkedTo = new Set(shares.map(({ link }) => link?.candidate));
  const shareWith = new Map<Episode, Share>();
  for (const share of shares.filter(({ own }) => linkedTo.has(own)))
    for (const episode of share.episodes) if (linked.has(episode)) shareWith.set(episode, share);
  const roots: FindingTree[] = [];
  /** A share that makes no finding stands for its nearest cause that does. */
  const trees = new Map<Share, FindingTree | undefined>();

  function treeOf(share: Share): FindingTree | undefined {
    if (trees.has(share)) return trees.get(share);
    // Two that seem to cause each other stop here.
    trees.set(share, undefined);
    const { own, episodes, link, isAbsorbed } = share;
    const cause = link && treeOf(shareWith.get(link.episode) as Share);
    const isPartial = episodes.length < own.evidence.episodes.length;
    const evidence = isPartial || cause ? new Evidence(episodes, plane) : own.evidence;
    if (isAbsorbed && cause) {
      const sentence = own.kind.partOf?.tell?.(evidence);
      if (sentence && cause.told.length < MOST_TOLD) cause.told.push(sentence);
      return trees.set(share, cause).get(share);
    }
    evidence.causedBy = cause?.evidence;
    const verdict = evidence === own.evidence ? own.verdict : own.kind.judge(evidence, plane);
    const tree = verdict && { kind: own.kind, evidence, verdict, isPartial, told: [], effects: [] };
    if (tree) (cause?.effects ?? roots).push(tree);
    return trees.set(share, tree ?? cause).get(share);
  }

  for (const share of shares) treeOf(share);
  return roots;
}
