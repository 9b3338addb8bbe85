// What is different about one log beside another.
import { entryOf } from "../util/collections.ts";
import type { Finding } from "./findings/finding.ts";
import { foldTemplates, type Templates } from "./fold-templates.ts";
import type { TemplateCounts } from "./patterns.ts";

export type Side = { findings: Finding[]; templates: TemplateCounts; lengthMs: number };
export type Change = { change: "new" | "gone" | "more" | "fewer"; baseline: number; input: number };
export type Difference = { findings: (Change & { finding: Finding })[]; patterns: (Change & { pattern: string })[] };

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

const byIdentity = ({ findings }: Side): Map<string, Finding> =>
  new Map(findings.map((finding) => [`${finding.kind} ${finding.subject} ${finding.clean}`, finding]));

export function differenceOf(baseline: Side, input: Side): Difference {
  const ratio = baseline.lengthMs > 0 && input.lengthMs > 0 ? input.lengthMs / baseline.lengthMs : 1;
  const [before, after] = [byIdentity(baseline), byIdentity(input)];
  const findings = [...new Set([...after.keys(), ...before.keys()])].flatMap((identity) => {
    const [old, now] = [before.get(identity), after.get(identity)];
    return changeOf(old?.count ?? 0, now?.count ?? 0, ratio).map((change) => ({
      ...change,
      finding: (now ?? old) as Finding,
    }));
  });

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
  return { findings: findings.sort(byChange), patterns };
}
