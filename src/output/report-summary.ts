// The sentences that open a report, fit to paste into a chat.
import type { Diagnosis, Finding } from "../analysis/findings/finding.ts";
import type { Selection } from "../query/selection.ts";
import { plural } from "../util/units.ts";
import { clockText } from "./report-times.ts";

const EFFECTS_TOLD = 3;
const OTHER_ROOTS_TOLD = 2;

const isLoud = ({ severity }: Finding): boolean => severity !== "notice";

/** The findings that follow a root, up to the next. */
function effectsOf(root: Finding, findings: readonly Finding[]): Finding[] {
  const after = findings.slice(findings.indexOf(root) + 1);
  const next = after.findIndex(({ causedBy }) => !causedBy);
  return next < 0 ? after : after.slice(0, next);
}

function someTitles(findings: readonly Finding[], most: number): string {
  const more = findings.length > most ? [`and ${findings.length - most} more`] : [];
  return [...findings.slice(0, most).map(({ title }) => title.split(": ")[0]), ...more].join("; ");
}

function nothingFound({ count, query, store }: Selection, { routineCount }: Diagnosis, isWhole: boolean): string {
  if (!count) return query.terms.length ? "No event matches the query." : "There are no events.";
  if (!store.timeRange()) return "No line has a time that kaplore knows. Is this a Kubernetes log?";
  const verdict = !isWhole
    ? "No trouble shows in the part that could be read."
    : query.terms.length
      ? "No trouble shows in the events that match."
      : "Nothing went wrong that this log shows.";
  return routineCount
    ? `${verdict} ${plural(routineCount, "line")} that might look like trouble ${routineCount > 1 ? "are" : "is"} routine, or too few to matter.`
    : verdict;
}

export function summaryOf(selection: Selection, diagnosis: Diagnosis, losses: readonly string[]): string {
  const { findings } = diagnosis;
  const caution = losses.length ? ["Not every input was read whole, so this report may be incomplete."] : [];
  if (!findings.length) return [...caution, nothingFound(selection, diagnosis, !losses.length)].join(" ");
  const [root, ...others] = findings.filter(({ causedBy }) => !causedBy);
  if (!isLoud(root))
    return [
      ...caution,
      `There ${findings.length > 1 ? "are" : "is"} only ${plural(findings.length, "notice")}. ${root.title}.`,
    ].join(" ");
  const began = clockText(root.episodes[0].start, selection.store);
  const effects = effectsOf(root, findings);
  const worst = [
    ...effects.filter(({ severity }) => severity === "critical"),
    ...effects.filter(({ severity }) => severity === "warning"),
  ];
  const unlinked = others.filter(isLoud);
  return [
    ...caution,
    `${root.title}.`,
    began && `It began at ${began}${root.ongoing ? ", and was still going on when the log ends" : ""}.`,
    root.culprit && root.details[0],
    worst.length && `As a result: ${someTitles(worst, EFFECTS_TOLD)}.`,
    unlinked.length && `Also: ${someTitles(unlinked, OTHER_ROOTS_TOLD)}.`,
  ]
    .filter(Boolean)
    .join(" ");
}
