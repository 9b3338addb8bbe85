// From a selection to its findings: episodes, then evidence, causes and ranking.
import type { ControlPlane } from "../../kinds/control-plane.ts";
import type { Lifecycle } from "../../kinds/episode.ts";
import { detailOf } from "../../kinds/episode.ts";
import type { SegmentSummary } from "../../kinds/summary.ts";
import { KINDS } from "../../kinds/table.ts";
import { hasApiServer, type Instance, isControlPlane } from "../../kube/programs.ts";
import type { Matches } from "../../query/matches.ts";
import type { Selection } from "../../query/selection.ts";
import { present } from "../../store/segment.ts";
import type { Store } from "../../store/store.ts";
import { groupBy, sum } from "../../util/collections.ts";
import { plural } from "../../util/units.ts";
import { Analysis } from "../analysis.ts";
import { blindSpotsOf } from "./blind-spots.ts";
import { type FindingTree, findingTrees } from "./causes.ts";
import { controlPlaneOf, refOf } from "./control-plane.ts";
import type { Diagnosis, Finding } from "./finding.ts";
import type { Summarised } from "./instances.ts";
import { evidenceQuery, instanceQuery } from "./queries.ts";
import { rankEffects, rankRoots, severityOf } from "./ranking.ts";
import { slowestRecords } from "./slowest.ts";
import { timelineOf } from "./timeline.ts";

const identityOf = ({ program, host }: Instance): Instance => ({ program, host });

function culpritSentence({ verdict: { culprit } }: FindingTree, store: Store): string | undefined {
  if (!culprit) return undefined;
  const id = detailOf(culprit.episode, "auditId");
  const clock = store.formatTime(culprit.episode.start).slice(11, 19);
  return `${culprit.user} ${culprit.action}, ${id ? `at ${clock}, in the request audit:${id}` : `from ${clock}`}.`;
}

function findingOf(tree: FindingTree, id: string, causedBy: string | null, plane: ControlPlane, store: Store): Finding {
  const { kind, evidence, verdict, told } = tree;
  const { title, advice, policy, clean, culprit, details = [] } = verdict;
  return {
    id,
    kind: verdict.kind ?? kind.name,
    subject: verdict.subject ?? evidence.subject ?? null,
    severity: severityOf(tree),
    title,
    count: evidence.count,
    episodes: evidence.episodes.map(({ start, end, count }) => ({ start, end, count })),
    causedBy,
    culprit: culprit?.user,
    instances: (verdict.instances ?? evidence.instances).map(identityOf),
    details: [culpritSentence(tree, store), ...details, ...told].filter((sentence): sentence is string =>
      Boolean(sentence),
    ),
    query: evidenceQuery(tree, plane, store),
    example: refOf(evidence.example, store),
    advice,
    ongoing: verdict.ongoing ?? evidence.isOngoing,
    policy,
    cause: verdict.cause === null ? undefined : (verdict.cause ?? evidence.cause),
    address: kind.isCall && evidence.values("address")[0],
    clean,
  };
}

function noteSharedAddresses(findings: Finding[]): void {
  const unreachable = findings.filter(({ address, causedBy }) => address && !causedBy);
  for (const [address, group] of groupBy(unreachable, ({ address }) => address)) {
    if (new Set(group.map(({ kind, subject }) => `${kind} ${subject}`)).size < 2) continue;
    const calls = plural(
      sum(group, ({ count }) => count),
      "failed call",
    );
    for (const finding of group) {
      finding.details.push(
        `${group.length} findings, with ${calls} in all, come down to one unreachable address: ${address}.`,
      );
      finding.advice = `Start with whatever should be listening on ${address}. ${finding.advice}`;
    }
  }
}

/** An API server if there is one, and one that states its version if any does. */
function serverName(instances: readonly Lifecycle[]): string | null {
  const worth = ({ program, version }: Lifecycle): number =>
    4 * Number(program !== null && hasApiServer(program)) +
    2 * Number(Boolean(version)) +
    Number(program !== null && isControlPlane(program));
  const main = instances.reduce<Lifecycle | undefined>(
    (best, each) => (best && worth(best) >= worth(each) ? best : each),
    undefined,
  );
  return main?.program ? [main.program, main.version].filter(Boolean).join(" ") : (main?.version ?? null);
}

function conclude(unordered: Summarised[], store: Store): Diagnosis {
  const parts = unordered.toSorted(
    ({ segment: a }, { segment: b }) => a.input.index - b.input.index || a.first - b.first,
  );
  const plane = controlPlaneOf(parts, store);
  const found = new Map<FindingTree, Finding>();
  const add = (tree: FindingTree, causedBy: string | null): void => {
    const id = `f${found.size + 1}`;
    found.set(tree, findingOf(tree, id, causedBy, plane, store));
    for (const effect of rankEffects(tree)) add(effect, id);
  };
  for (const root of rankRoots(findingTrees(plane))) add(root, null);
  const findings = [...found.values()];
  noteSharedAddresses(findings);
  // Text with no times is no Kubernetes log, and has nothing to be blind to.
  const hasTimes = store.timeRange() !== undefined && parts.length > 0;
  return {
    server: serverName(plane.instances),
    instances: plane.instances.map((instance) => {
      const { version = null, label, range, logs, routine } = instance;
      return { ...identityOf(instance), version, label, range, logs, routine, query: instanceQuery([instance], plane) };
    }),
    findings,
    timeline: hasTimes ? timelineOf(found, plane, store) : [],
    routineCount: findings.length ? 0 : sum(KINDS, ({ name }) => sum(plane.episodesOf(name), ({ count }) => count)),
    blindSpots: hasTimes ? blindSpotsOf(plane) : [],
    slowest: slowestRecords(parts),
    tracedOnly: !parts.some(({ hasMatch, summary }) => hasMatch && summary.slowest.hasUntraced),
  };
}

/** A segment's own summary is of all its events, so one that the query matches only in part is summed up again. */
function summarise({ segment, mask }: Matches, store: Store): Summarised | Promise<Summarised> {
  const hasMatch = mask.includes(1);
  const withSummary = (summary: SegmentSummary): Summarised => ({ segment, mask, hasMatch, summary });
  return hasMatch && mask.includes(0)
    ? store.summarise(segment, mask).then(withSummary)
    : withSummary(present(segment.summary, "the summary"));
}

export const diagnose = (selection: Selection, { onlyAtEnd = false } = {}): Analysis<Diagnosis, Summarised> =>
  new Analysis(
    selection,
    {
      columns: [],
      summary: true,
      partOf: (matches) => summarise(matches, selection.store),
      conclude: (parts) => conclude(parts, selection.store),
    },
    { onlyAtEnd },
  );
