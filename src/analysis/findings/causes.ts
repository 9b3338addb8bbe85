// Links each episode to what caused it. A link needs both a known mechanism and the right order in time.
import type { ControlPlane } from "../../kinds/control-plane.ts";
import { type Episode, rangeFinder } from "../../kinds/episode.ts";
import { Evidence } from "../../kinds/evidence.ts";
import type { Kind, Mechanism, Verdict } from "../../kinds/kind.ts";
import { CLOCK_SLACK_MS } from "../../kinds/mechanisms.ts";
import { KINDS } from "../../kinds/table.ts";
import { entryOf, firstIndex, groupBy } from "../../util/collections.ts";
import { MINUTE, SECOND, type TimeRange } from "../../util/time.ts";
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

type CandidatesIn = (from: number, to: number) => Iterable<Candidate>;

/** Makes a search for the candidates that begin by `to` and end no sooner than `from`, earliest first. */
function candidatesByTime(candidates: readonly Candidate[]): CandidatesIn {
  const sorted = candidates.toSorted((a, b) => a.evidence.start - b.evidence.start);
  const reached: number[] = [];
  for (const { evidence } of sorted) reached.push(Math.max(evidence.end, reached.at(-1) ?? evidence.end));
  return function* (from, to): Generator<Candidate> {
    const first = firstIndex(sorted.length, (at) => reached[at] >= from);
    for (let at = first; at < sorted.length && sorted[at].evidence.start <= to; at++) yield sorted[at];
  };
}

class Linker {
  readonly candidates: Candidate[];
  readonly #byKind: Map<string, CandidatesIn>;

  constructor(plane: ControlPlane) {
    this.candidates = KINDS.flatMap((kind) =>
      evidenceFor(kind, plane).flatMap((evidence) => {
        const verdict = kind.judge(evidence, plane);
        return verdict ? { kind, evidence, verdict, find: rangeFinder(evidence.episodes) } : [];
      }),
    );
    const byKind = groupBy(this.candidates, ({ kind }) => kind.name);
    this.#byKind = new Map(Array.from(byKind, ([name, own]) => [name, candidatesByTime(own)]));
  }

  /** What an episode is part of: the two overlap. */
  wholeOf(own: Candidate, effect: Evidence): Link | undefined {
    const timesOf = ({ beforeMs = OVERLAP_SLACK_MS, afterMs = OVERLAP_SLACK_MS }: Mechanism): TimeRange => ({
      start: effect.start - afterMs,
      end: effect.end + beforeMs,
    });
    return this.#first(
      effect,
      own.kind.partOf?.mechanisms,
      timesOf,
      (whole) => whole !== own && canHold(whole, own, effect),
    );
  }

  /** What caused an episode: it began while that was going on. */
  causeOf(own: Candidate, effect: Evidence): Link | undefined {
    const timesOf = ({ beforeMs = CLOCK_SLACK_MS, afterMs = CLOCK_SLACK_MS }: Mechanism): TimeRange => ({
      start: effect.start - afterMs,
      end: effect.start + beforeMs,
    });
    return this.#first(effect, own.kind.causedBy, timesOf, (cause) => cause !== own);
  }

  #first(
    effect: Evidence,
    mechanisms: readonly Mechanism[] = [],
    timesOf: (mechanism: Mechanism) => TimeRange,
    isEligible: (candidate: Candidate) => boolean,
  ): Link | undefined {
    for (const mechanism of mechanisms) {
      const { start, end } = timesOf(mechanism);
      for (const kind of mechanism.kinds) {
        for (const candidate of this.#byKind.get(kind)?.(start, end) ?? []) {
          const episode =
            candidate.evidence.cluster === effect.cluster && isEligible(candidate) && candidate.find(start, end);
          if (episode && (mechanism.when?.(effect, candidate.evidence) ?? true)) return { candidate, episode };
        }
      }
    }
    return undefined;
  }
}

/** The episodes of one candidate that have the same cause, or that are part of the same whole. */
type Share = { own: Candidate; episodes: Episode[]; link: Link | undefined; isAbsorbed: boolean };

function sharesOf(own: Candidate, linker: Linker, plane: ControlPlane): Share[] {
  const [caused, absorbed] = [new Map<Candidate | undefined, Share>(), new Map<Candidate | undefined, Share>()];
  for (const episode of own.evidence.episodes) {
    const effect = new Evidence([episode], plane);
    const whole = linker.wholeOf(own, effect);
    const link = whole ?? linker.causeOf(own, effect);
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
  const shareWith = new Map<Episode, Share>();
  for (const share of shares)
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
