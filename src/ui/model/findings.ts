// The Findings view: what went wrong, worst first, and then what the log cannot show.
import { diagnose } from "../../analysis/findings/diagnose.ts";
import type { Diagnosis, Episode, Finding, FindingSeverity } from "../../analysis/findings/finding.ts";
import { formatCount, plural } from "../../util/units.ts";
import { track } from "../draw/charts.ts";
import type { TimeLabels } from "../draw/time-labels.ts";
import { gap, joined, type Line, type Span, span } from "../text/line.ts";
import { AMBER, BOLD, CYAN, DIM, PLAIN, RED, type Style } from "../text/style.ts";
import type { Results } from "./results.ts";
import type { Table, TableRow } from "./table.ts";

const LOOKS: Record<FindingSeverity, { glyph: string; style: Style }> = {
  critical: { glyph: "■", style: RED },
  warning: { glyph: "▲", style: AMBER },
  notice: { glyph: "○", style: PLAIN },
};

const WHEN_WIDTH = 20;
/** In a narrower table, glyphs stand for the words "critical" and "ongoing", so that titles fit. */
const WORDY_WIDTH = 110;
/** So many fit in one row. */
const FEW_EPISODES = 2;
const MOST_EPISODES = 8;

export const findingGlyph = (severity: FindingSeverity): Span => span(LOOKS[severity].glyph, LOOKS[severity].style);

/** The trouble to name first: the worst or, in a live log, the worst that is going on now. */
export function headlineOf({ findings }: Diagnosis, isLive: boolean): Finding | undefined {
  const serious = findings.filter(({ severity }) => severity !== "notice");
  return serious.find(({ ongoing }) => isLive && ongoing) ?? serious.at(0);
}

function episodesLine(times: TimeLabels, episodes: readonly Episode[]): Line {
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

function whenLine(times: TimeLabels, episodes: readonly Episode[]): Line {
  if (episodes.length <= FEW_EPISODES) return episodesLine(times, episodes);
  const whole = { ...episodes[0], end: episodes[episodes.length - 1].end, count: 1 };
  return [...episodesLine(times, [whole]), span(`, in ${plural(episodes.length, "episode")}`)];
}

const paragraph = (label: string, line: Line): Line => [
  { ...span(label.padEnd(7), CYAN | BOLD), hangs: true },
  ...line,
];

function findingRow(results: Results, finding: Finding): TableRow {
  const { kind, subject, severity, title, episodes, details, query, advice, ongoing } = finding;
  const { style } = LOOKS[severity];
  const period = results.store.timeRange();
  return {
    cells: [
      [findingGlyph(severity), span(ongoing ? "→" : "", style)],
      [findingGlyph(severity), gap(1), span(severity, style)],
      period ? track(episodes, period, WHEN_WIDTH, span("━", style), new Array(WHEN_WIDTH).fill(span("·", DIM))) : [],
      [span(ongoing ? "ongoing " : "", style), span(title)],
      [span(title)],
    ],
    caption: [
      [span(severity, style)],
      [span(ongoing ? "still going on as the log ends" : "", style)],
      [span(kind)],
      [span(subject ?? "")],
    ],
    detail: () => [
      [span(title, BOLD)],
      paragraph("When", whenLine(results.times, episodes)),
      paragraph("Next", [span(advice)]),
      ...details.map((sentence, index) => paragraph(index === 0 ? "Seen" : "", [span(sentence)])),
      ...(episodes.length > FEW_EPISODES ? [paragraph("Each", episodesLine(results.times, episodes))] : []),
      paragraph("Query", [span(query)]),
    ],
    query,
    episodes,
  };
}

const blindSpotRow = (text: string): TableRow => ({
  cells: [[span("?", DIM)], [span("? unknown", DIM)], [], [span(text, DIM)], [span(text, DIM)]],
  caption: [[span("what this log cannot show", DIM)]],
  detail: () => [[span(text)]],
});

export function findingsTable(results: Results): Table {
  const analysis = results.query ? results.analysis("diagnosis", diagnose) : results.diagnosis;
  const { findings, blindSpots } = analysis.value;
  const where = results.query ? "among the events that match" : "in this log";
  const summary =
    findings.length > 0 ? `${plural(findings.length, "finding")} ${where}, worst first` : `No trouble found ${where}`;
  return {
    analysis,
    heading: [span(analysis.settled || findings.length > 0 ? summary : "", DIM)],
    columns: [
      { title: "", width: 2, below: WORDY_WIDTH },
      { title: "severity", width: 10, from: WORDY_WIDTH },
      { title: "when", width: WHEN_WIDTH, from: WORDY_WIDTH },
      { title: "what happened", from: WORDY_WIDTH },
      { title: "what happened", below: WORDY_WIDTH },
    ],
    length: findings.length + blindSpots.length,
    row: (index) =>
      index < findings.length
        ? findingRow(results, findings[index])
        : blindSpotRow(blindSpots[index - findings.length]),
    empty: "",
  };
}
