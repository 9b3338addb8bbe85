// A finding's glyph, caption and detail, for the headline, Findings and Story.

import type { CountedRange, Finding } from "../../analysis/findings/finding.ts";
import type { FindingSeverity } from "../../kinds/kind.ts";
import { formatCount, plural } from "../../util/units.ts";
import { joined, type Line, type Span, span } from "../text/line.ts";
import { AMBER, BOLD, CYAN, DIM, MAGENTA, PLAIN, RED, type Style } from "../text/style.ts";
import type { TimeLabels } from "./time-labels.ts";

export const FINDING_STYLES: Record<FindingSeverity, Style> = { critical: RED, warning: AMBER, notice: PLAIN };
const GLYPHS: Record<FindingSeverity, string> = { critical: "■", warning: "▲", notice: "○" };

/** So many fit in one row. */
const FEW_EPISODES = 2;
const MOST_EPISODES = 8;

export const findingGlyph = (severity: FindingSeverity): Span => span(GLYPHS[severity], FINDING_STYLES[severity]);

function episodesLine(times: TimeLabels, episodes: readonly CountedRange[]): Line {
  const timed = episodes.filter(({ start }) => Number.isFinite(start));
  const listed = timed
    .slice(0, MOST_EPISODES)
    .map((episode) => [
      span(times.range(episode)),
      span(episode.count > 1 ? ` ×${formatCount(episode.count)}` : "", DIM),
    ]);
  const more = timed.length > listed.length ? `and ${formatCount(timed.length - listed.length)} more` : "";
  return joined([...listed, [span(more, DIM)]], span(", ", DIM));
}

function whenLine(times: TimeLabels, episodes: readonly CountedRange[]): Line {
  if (episodes.length <= FEW_EPISODES) return episodesLine(times, episodes);
  const whole = { ...episodes[0], end: episodes[episodes.length - 1].end, count: 1 };
  return [...episodesLine(times, [whole]), span(`, in ${plural(episodes.length, "episode")}`)];
}

const paragraph = (label: string, line: Line): Line => [
  { ...span(label.padEnd(7), CYAN | BOLD), hangs: true },
  ...line,
];

export const findingCaption = ({ severity, ongoing, kind, subject }: Finding): Line[] => [
  [span(severity, FINDING_STYLES[severity])],
  [span(ongoing ? "still going on as the log ends" : "", FINDING_STYLES[severity])],
  [span(kind)],
  [span(subject ?? "")],
];

/** `cause` is the finding that led to it. */
export function findingDetail(finding: Finding, cause: Finding | undefined, times: TimeLabels): Line[] {
  const { title, episodes, culprit, advice, details, query } = finding;
  return [
    [span(title, BOLD)],
    paragraph("When", whenLine(times, episodes)),
    ...(culprit ? [paragraph("Who", [span(culprit, MAGENTA)])] : []),
    ...(cause ? [paragraph("Cause", [span(cause.title)])] : []),
    paragraph("Next", [span(advice)]),
    ...details.map((sentence, index) => paragraph(index === 0 ? "Seen" : "", [span(sentence)])),
    ...(episodes.length > FEW_EPISODES ? [paragraph("Each", episodesLine(times, episodes))] : []),
    paragraph("Query", [span(query)]),
  ];
}
