// The Story's picture: a lane for each instance, all on the timeline's axis.
import type { Finding } from "../../analysis/findings/finding.ts";
import type { TimeRange } from "../../util/time.ts";
import { fittedName, gap, type Line, type Span, span, textOf } from "../text/line.ts";
import { BOLD, CURSOR, CYAN, DIM, GREEN, PLAIN, REVERSE } from "../text/style.ts";
import { columnOf, instant, overwrite, track } from "./charts.ts";
import { FINDING_STYLES } from "./finding.ts";
import { shareRows } from "./share-rows.ts";

type LaneMoment = { time: number; glyph: Span };

/** What happened to one instance. */
export type StoryLane = {
  label: string;
  /** When it was running, as far as its log shows. */
  running: TimeRange[];
  /** The time of its last line, unless it had exited. Whether it ran on is not known. */
  silentFrom?: number;
  /** The most important first. */
  findings: Finding[];
  moments: LaneMoment[];
};

/** The row under the cursor. */
export type StoryCursor = { time: number; lane?: StoryLane; finding?: Finding };

/** `left` columns come before the axis, which takes `width`, and `right` after it. */
export type AxisFrame = { axis: TimeRange; left: number; width: number; right: number };

/** A finding's bar: the column at which its name begins, and the columns that the two take. */
type FindingBar = { finding: Finding; nameAt?: number; from: number; to: number };

const RUNNING = span("─", DIM);
const SILENT = span("·", DIM);
const MOST_ROWS_A_LANE = 4;

/** The first and last column of each unbroken part of a bar. */
function spansOf(episodes: readonly TimeRange[], axis: TimeRange, width: number): [number, number][] {
  const cells = textOf(track(episodes, axis, width, span("#")));
  return Array.from(cells.matchAll(/#+/g), ({ index, 0: part }) => [index, index + part.length - 1]);
}

/** The name goes inside the bar, after it, in a gap or before it: the first place that is clear of `taken` columns. */
function barOf(finding: Finding, { axis, width, right }: AxisFrame, taken: readonly number[]): FindingBar[] {
  const spans = spansOf(finding.episodes, axis, width);
  if (spans.length === 0) return [];
  const [first, last] = [spans[0][0], spans[spans.length - 1][1]];
  const length = finding.kind.length + 2;
  const starts = [...spans.map(([start]) => start), ...taken];
  const inside = starts.filter((at) => spans.some(([start, end]) => start <= at && at + length < end));
  const further = taken.filter((column) => column > last && column <= last + length);
  const between = spans.filter(([, end], at) => spans[at + 1]?.[0] > end + length).map(([, end]) => end);
  const places = [...inside, last, ...between, first - length - 1, ...further].map((column) => column + 1);
  const isFree = (at: number): boolean =>
    at >= 0 && at + length <= width + right && !taken.some((column) => column >= at && column < at + length);
  const nameAt = places.find(isFree);
  const [from, to] =
    nameAt === undefined ? [first, last] : [Math.min(first, nameAt), Math.max(last, nameAt + length - 1)];
  return [{ finding, nameAt, from, to }];
}

const momentsOn = (moments: readonly LaneMoment[], { axis, width }: AxisFrame): (LaneMoment & { column: number })[] =>
  moments
    .filter(({ time }) => time >= axis.start && time <= axis.end)
    .map((moment) => ({ ...moment, column: columnOf(moment.time, axis, width) }));

const collide = (a: FindingBar, b: FindingBar): boolean => a.from <= b.to && b.from <= a.to;

/** Each bar goes in the first row that has room for it. One that finds none goes in the last, behind the others. */
function stacked(bars: readonly FindingBar[], mostRows: number): FindingBar[][] {
  const rows: FindingBar[][] = [[]];
  for (const bar of bars) {
    const free = rows.find((row) => !row.some((other) => collide(bar, other)));
    if (free || rows.length >= mostRows) (free ?? rows[rows.length - 1]).push(bar);
    else rows.push([bar]);
  }
  return rows;
}

/** A root cause is solid, and an effect is shaded. */
function drawBar(
  cells: Span[],
  bar: FindingBar,
  { axis, width }: AxisFrame,
  isChosen: boolean,
  isNamed: boolean,
): void {
  const { finding, nameAt } = bar;
  const style = isChosen ? CYAN : FINDING_STYLES[finding.severity] || DIM;
  const isRoot = finding.causedBy === null;
  const fill = span(isRoot ? "█" : "▒", style);
  cells.splice(0, width, ...track(finding.episodes, axis, width, fill, cells));
  if (!isNamed || nameAt === undefined) return;
  const isInside = cells[nameAt].text === fill.text;
  overwrite(
    cells,
    nameAt,
    span(` ${finding.kind} `, style | (isRoot ? BOLD : PLAIN) | (isInside && isRoot ? REVERSE : PLAIN)),
  );
}

function laneRows(
  lane: StoryLane,
  rows: readonly FindingBar[][],
  frame: AxisFrame,
  cursor: StoryCursor | undefined,
): Line[] {
  const { axis, left, width, right } = frame;
  const silent = lane.silentFrom === undefined ? [] : [{ start: lane.silentFrom, end: axis.end }];
  return rows.map((bars, row) => {
    const line = row === 0 ? track(lane.running, axis, width, RUNNING, track(silent, axis, width, SILENT)) : [];
    const cells = [
      ...track(cursor ? [instant(cursor.time)] : [], axis, width, span("│", CYAN), line),
      ...new Array(right).fill(gap(1)),
    ];
    const isChosen = ({ finding }: FindingBar): boolean => finding === cursor?.finding;
    const inFront = bars.toSorted((a, b) => Number(isChosen(b)) - Number(isChosen(a)));
    for (const [at, bar] of [...inFront.entries()].reverse()) {
      drawBar(cells, bar, frame, isChosen(bar), !inFront.slice(0, at).some((other) => collide(bar, other)));
    }
    for (const { time, glyph, column } of row === 0 ? momentsOn(lane.moments, frame) : []) {
      const isUnderCursor = lane === cursor?.lane && time === cursor.time && !cursor.finding;
      if (isUnderCursor || cells[column].style !== CURSOR)
        cells[column] = isUnderCursor ? { ...glyph, style: CURSOR } : glyph;
    }
    const label = span(row === 0 ? lane.label : "", lane === cursor?.lane ? GREEN | BOLD : GREEN);
    return [gap(1), ...fittedName([label], left - 2), gap(1), ...cells];
  });
}

/** At most `mostRows`. If the lanes do not all fit, those with the cursor or with findings are kept. */
export function laneLines(
  lanes: readonly StoryLane[],
  frame: AxisFrame,
  mostRows: number,
  cursor?: StoryCursor,
): Line[] {
  const worth = (lane: StoryLane): number =>
    lane === cursor?.lane ? 3 : lane.findings.length > 0 ? 2 : Number(lane.moments.length > 0);
  const room = lanes.length > mostRows ? mostRows - 1 : mostRows;
  const kept = new Set(lanes.toSorted((a, b) => worth(b) - worth(a)).slice(0, room));
  const shown = lanes.filter((lane) => kept.has(lane));
  const bars = shown.map(({ findings, moments }) => {
    const taken = momentsOn(moments, frame).map(({ column }) => column);
    return findings.flatMap((finding) => barOf(finding, frame, taken));
  });
  const wanted = bars.map((each) => stacked(each, MOST_ROWS_A_LANE).length);
  const heights = shareRows(wanted, room);
  const rest = lanes.length - shown.length;
  return [
    ...shown.flatMap((lane, at) => laneRows(lane, stacked(bars[at], heights[at]), frame, cursor)),
    ...(rest > 0 && room > 0 ? [[gap(1), span(`+${rest} more, each shown when the cursor reaches it`, DIM)]] : []),
  ];
}
