// The Findings view: what went wrong, worst first, and then what the log cannot show.
import { diagnose } from "../../analysis/findings/diagnose.ts";
import type { Episode, Finding, FindingSeverity } from "../../analysis/findings/finding.ts";
import type { Store } from "../../store/store.ts";
import { formatCount, plural } from "../../util/units.ts";
import { track } from "../draw/charts.ts";
import { secondOf } from "../draw/summary.ts";
import { gap, joined, type Line, type Span, span } from "../text/line.ts";
import { AMBER, BOLD, CYAN, DIM, PLAIN, RED, type Style } from "../text/style.ts";
import type { Results } from "./results.ts";
import type { Table, TableRow } from "./table.ts";

const LOOKS: Record<FindingSeverity, { mark: string; style: Style }> = {
  critical: { mark: "■", style: RED },
  warning: { mark: "▲", style: AMBER },
  notice: { mark: "○", style: PLAIN },
};

const WHEN_WIDTH = 20;
/** In a narrower table, marks stand for the words "critical" and "ongoing", so that titles fit. */
const WORDY_WIDTH = 110;
/** So many fit in one row. */
const FEW_EPISODES = 2;
const MOST_EPISODES = 8;

export const findingMark = (severity: FindingSeverity): Span => span(LOOKS[severity].mark, LOOKS[severity].style);

function episodesLine(store: Store, episodes: readonly Episode[]): Line {
  const timed = episodes.filter(({ start }) => Number.isFinite(start));
  const listed = timed.slice(0, MOST_EPISODES).map(({ start, end, count }) => {
    const [from, to] = [start, end].map((time) => secondOf(store.formatTime(time)));
    return [span(from === to ? from : `${from}–${to}`), span(count > 1 ? ` ×${formatCount(count)}` : "", DIM)];
  });
  const more = timed.length > listed.length ? `and ${formatCount(timed.length - listed.length)} more` : "";
  return joined([...listed, [span(more, DIM)]], span(", ", DIM));
}

function whenLine(store: Store, episodes: readonly Episode[]): Line {
  if (episodes.length <= FEW_EPISODES) return episodesLine(store, episodes);
  const whole = { ...episodes[0], end: episodes[episodes.length - 1].end, count: 1 };
  return [...episodesLine(store, [whole]), span(`, in ${plural(episodes.length, "episode")}`)];
}

const paragraph = (label: string, line: Line): Line => [
  { ...span(label.padEnd(7), CYAN | BOLD), hangs: true },
  ...line,
];

function findingRow(results: Results, finding: Finding): TableRow {
  const { kind, subject, severity, title, episodes, details, query, advice, ongoing } = finding;
  const { style } = LOOKS[severity];
  const period = results.cached("period", () => results.store.timeRange());
  return {
    cells: [
      [findingMark(severity), span(ongoing ? "→" : "", RED | BOLD)],
      [findingMark(severity), gap(1), span(severity, style)],
      period ? track(episodes, period, WHEN_WIDTH, span("━", style), span("·", DIM)) : [],
      [span(ongoing ? "ongoing " : "", RED | BOLD), span(title)],
      [span(title)],
    ],
    caption: [
      [span(severity, style)],
      [span(ongoing ? "still going on as the log ends" : "", RED)],
      [span(kind)],
      [span(subject ?? "")],
    ],
    detail: () => [
      [span(title, BOLD)],
      paragraph("When", whenLine(results.store, episodes)),
      paragraph("Next", [span(advice)]),
      ...details.map((sentence, index) => paragraph(index === 0 ? "Seen" : "", [span(sentence)])),
      ...(episodes.length > FEW_EPISODES ? [paragraph("Each", episodesLine(results.store, episodes))] : []),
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
