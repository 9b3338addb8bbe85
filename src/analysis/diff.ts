// What is different about one log beside another.
import type { Matches } from "../query/matches.ts";
import { timingOf } from "../store/segment.ts";
import { entryOf, groupBy, sum } from "../util/collections.ts";
import type { DescribedInstance, Finding } from "./findings/finding.ts";
import { originAt } from "./findings/instances.ts";
import { foldTemplates, type Templates } from "./fold-templates.ts";
import type { TemplateCounts } from "./patterns.ts";

export type Side = { findings: Finding[]; templates: TemplateCounts; lengthMs: number };
export type Change = { change: "new" | "gone" | "more" | "fewer"; baseline: number; input: number };
/** `isEffect` says that the finding's cause is listed just above it, with the same change. */
export type Difference = {
  findings: (Change & { finding: Finding; isEffect: boolean })[];
  patterns: (Change & { pattern: string })[];
};

const CLEAR_FACTOR = 2;
/** In standard deviations. Events come in bursts, so chance moves counts further than it would if they came singly. */
const BEYOND_CHANCE = 4;
const CHANGE_ORDER = ["new", "more", "gone", "fewer"];

/** Whether `count` is clearly more than `other`, in a log `ratio` times as long. */
function isClearlyMore(count: number, other: number, ratio: number): boolean {
  const share = ratio / (1 + ratio);
  const total = count + other;
  return (
    count >= CLEAR_FACTOR * ratio * other &&
    count - total * share > BEYOND_CHANCE * Math.sqrt(total * share * (1 - share))
  );
}

/** Some messages come once a run and some at a steady rate, so a change has to be clear on either reading. */
function changeOf(baseline: number, input: number, ratio: number): Change[] {
  const isMore = [1, ratio].every((each) => isClearlyMore(input, baseline, each));
  const isFewer = [1, 1 / ratio].every((each) => isClearlyMore(baseline, input, each));
  const change = !baseline ? "new" : !input ? "gone" : isMore ? "more" : isFewer ? "fewer" : undefined;
  return change ? [{ change, baseline, input }] : [];
}

const byChange = (a: Change, b: Change): number => CHANGE_ORDER.indexOf(a.change) - CHANGE_ORDER.indexOf(b.change);

/** Every start logs hundreds of lines once, and so does every shutdown. The restart itself is a finding. */
export function withoutRestarts({ segment, mask }: Matches, instances: readonly DescribedInstance[]): Matches {
  const { times, earliest, latest } = timingOf(segment);
  const kept = mask.slice();
  for (const { logs, routine } of instances) {
    const origins = logs.filter(({ input }) => input === segment.input.name).map(({ origin }) => origin);
    for (const { start, end } of origins.length
      ? routine.filter((range) => range.start <= latest && range.end >= earliest)
      : []) {
      for (let index = 0; index < kept.length; index++) {
        if (times[index] >= start && times[index] <= end && origins.includes(originAt(segment, index))) kept[index] = 0;
      }
    }
  }
  return { segment, mask: kept };
}

/** The same trouble for another reason is another trouble. Hosts differ between runs, and do not count. */
const identityOf = ({ kind, subject, cause, policy, instances }: Finding): string =>
  [kind, subject, cause, policy, subject ? "" : instances[0]?.program].join("\n");

function findingChanges(baseline: Side, input: Side, ratio: number): Difference["findings"] {
  const [before, after] = [baseline, input].map(({ findings }) => groupBy(findings, identityOf));
  const countOf = (findings: Finding[] = []): number => sum(findings, ({ count }) => count);
  const changes = [...new Set([...after.keys(), ...before.keys()])].flatMap((identity) => {
    const [old, now] = [before.get(identity), after.get(identity)];
    return changeOf(countOf(old), countOf(now), ratio).map((change) => ({ ...change, finding: (now ?? old ?? [])[0] }));
  });
  const isListed = (id: string | null, like: Change): boolean =>
    changes.some(({ finding, change }) => finding.id === id && change === like.change);
  return changes.sort(byChange).map((change) => ({ ...change, isEffect: isListed(change.finding.causedBy, change) }));
}

export function differenceOf(baseline: Side, input: Side): Difference {
  const ratio = baseline.lengthMs > 0 && input.lengthMs > 0 ? input.lengthMs / baseline.lengthMs : 1;
  // Both logs are folded alike. Line numbers differ between releases, so a template keeps the places of just one.
  const sites: Templates = new Map(input.templates.sites);
  for (const [template, places] of baseline.templates.sites) entryOf(sites, template, () => places);
  const patternOf = foldTemplates(sites);
  const [oldCounts, counts] = [baseline, input].map(({ templates }) => templates.byPattern(patternOf));
  const patterns = [...new Set([...counts.keys(), ...oldCounts.keys()])]
    .flatMap((pattern) =>
      changeOf(oldCounts.get(pattern) ?? 0, counts.get(pattern) ?? 0, ratio).map((change) => ({ ...change, pattern })),
    )
    .sort((a, b) => byChange(a, b) || Math.abs(b.input - b.baseline) - Math.abs(a.input - a.baseline));
  return { findings: findingChanges(baseline, input, ratio), patterns };
}
