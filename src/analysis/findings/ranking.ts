// The order of findings: the worst root first, and each root before its effects.
import { touches } from "../../kinds/episode.ts";
import { DEPTHS, FINDING_SEVERITIES, type FindingSeverity } from "../../kinds/kind.ts";
import { SECOND } from "../../util/time.ts";
import type { FindingTree } from "./causes.ts";

const WARNING = FINDING_SEVERITIES.indexOf("warning");
const NOTICE = FINDING_SEVERITIES.indexOf("notice");

const levelOf = ({ verdict, effects }: FindingTree): number =>
  effects.reduce((worst, effect) => Math.min(worst, levelOf(effect)), FINDING_SEVERITIES.indexOf(verdict.severity));

/** A cause is as severe as the worst thing that it led to. */
export const severityOf = (tree: FindingTree): FindingSeverity => FINDING_SEVERITIES[levelOf(tree)];

const isUnexplained = ({ kind, verdict }: FindingTree): boolean =>
  kind.depth === "unknown" || verdict.kind === "unexplained";

/** What nothing explains never comes before a named warning, nor another workload's errors before anything. */
function rankOf(tree: FindingTree): number {
  const level = levelOf(tree);
  if (tree.kind.name === "other-workload") return NOTICE + 1;
  return level < NOTICE && isUnexplained(tree) ? WARNING + (level + 1) / 3 : level;
}

/** Each tenfold in how many it hurt, or in how long it lasted, is worth a point. Notices go by their counts. */
function impactOf(tree: FindingTree): number {
  const { count, lastedMs, isOngoing } = tree.evidence;
  if (levelOf(tree) === NOTICE) return Math.log10(count) - Number(isUnexplained(tree));
  const own = Math.log10(count) + Math.log10(1 + lastedMs / SECOND) + 2 * Number(tree.verdict.ongoing ?? isOngoing);
  return tree.effects.reduce((most, effect) => Math.max(most, impactOf(effect) + 1), own);
}

/** These are what other trouble looks like from outside, or may be. */
const FIRST_SYMPTOM_DEPTH = DEPTHS.indexOf("lease");

/** Whether one root may well have caused another, though no mechanism and timing prove it. */
function isLikelyCause(tree: FindingTree, other: FindingTree): boolean {
  if (DEPTHS.indexOf(other.kind.depth) <= DEPTHS.indexOf(tree.kind.depth)) return false;
  // What it is proved to have caused at one time, it may have caused at others.
  if (tree.effects.some(({ kind }) => kind === other.kind)) return true;
  const isComparable = levelOf(other) === levelOf(tree) || other.kind.depth === "symptom" || tree.kind.depth === "etcd";
  return isComparable && other.evidence.episodes.some(touches(tree.evidence.episodes, SECOND));
}

function causesFirst(sorted: FindingTree[]): FindingTree[] {
  const ordered: FindingTree[] = [];
  for (const tree of sorted) {
    const mayBeCause = DEPTHS.indexOf(tree.kind.depth) < FIRST_SYMPTOM_DEPTH && levelOf(tree) < NOTICE;
    const at = mayBeCause ? ordered.findIndex((other) => isLikelyCause(tree, other)) : -1;
    ordered.splice(at < 0 ? ordered.length : at, 0, tree);
  }
  return ordered;
}

const byName = (a: FindingTree, b: FindingTree): number => (a.verdict.title < b.verdict.title ? -1 : 1);

export function rankRoots(roots: readonly FindingTree[]): FindingTree[] {
  const scored = roots.map((tree) => ({ tree, rank: rankOf(tree), impact: impactOf(tree) }));
  scored.sort(
    (a, b) =>
      a.rank - b.rank || b.impact - a.impact || a.tree.evidence.start - b.tree.evidence.start || byName(a.tree, b.tree),
  );
  return causesFirst(scored.map(({ tree }) => tree));
}

/** Effects are told in the order in which they came. */
export const rankEffects = ({ effects }: FindingTree): FindingTree[] =>
  effects.toSorted((a, b) => a.evidence.start - b.evidence.start || byName(a, b));
