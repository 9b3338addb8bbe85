import type { ReactElement } from "react";
import type { TimeRange } from "../../util/time.ts";
import { barGlyph, barHeight, instant, overwrite, track } from "../draw/charts.ts";
import { MARK } from "../draw/summary.ts";
import { type Tick, tickLabels, ticksOf } from "../draw/ticks.ts";
import { bucketAt } from "../model/overview.ts";
import type { Scene } from "../model/scene.ts";
import type { EngineSurvey } from "../model/table.ts";
import { alignRight, gap, type Line, type Span, span } from "../text/line.ts";
import { AMBER, BOLD, CYAN, DIM, RED } from "../text/style.ts";
import { Rows } from "./rows.tsx";

type BarCounts = { info: number; warning: number; error: number };

const CURSOR_CELL = span("▲", BOLD);
const EPISODE_CELL = span("━", BOLD);
const PLAIN_CELL = span("─", DIM);

const totalOf = ({ info, warning, error }: BarCounts): number => info + warning + error;

/** Errors lie at the bottom of a bar, then warnings. A cell takes the colour of what fills its middle. */
function barCell(bar: BarCounts, height: number, row: number): Span {
  const middle = ((row * 8 + Math.min(height, row * 8 + 8)) / 2 / height) * totalOf(bar);
  return span(
    barGlyph(height, row),
    middle <= bar.error ? RED : middle <= bar.error + bar.warning ? AMBER : CYAN | DIM,
  );
}

/** One error among thousands of events colours no bar, so the axis shows it. */
const axisCell = ({ error, warning }: BarCounts): Span =>
  error ? span("×", RED) : warning ? span("•", AMBER) : PLAIN_CELL;

function ownCounts({ results }: Scene, axis: TimeRange, width: number): BarCounts[] {
  const { info, warning, error } = results.matches.histogram(axis.start, axis.end, width);
  return Array.from(info, (_, at) => ({ info: info[at], warning: warning[at], error: error[at] }));
}

const engineCounts = ({ summary, range: { start, end } }: EngineSurvey, width: number): BarCounts[] =>
  Array.from({ length: width }, (_, column) => {
    const time = start + ((end - start) * column) / (width - 1);
    const { lines = 0, warnings = 0, errors = 0 } = summary ? bucketAt(summary, time) : {};
    return { info: lines - warnings - errors, warning: warnings, error: errors };
  });

/** The rows of bars from the top down, and the axis. */
function chartOf(scene: Scene, axis: TimeRange, width: number): { bars: Line[]; severities: Line } {
  const { results, layout, table } = scene;
  const drawn = (counts: BarCounts[]): { bars: Line[]; severities: Line } => {
    const most = Math.max(...counts.map(totalOf));
    const barRow = (row: number): Line =>
      counts.map((bar) => barCell(bar, barHeight(totalOf(bar), most, layout.barRows), row));
    return {
      bars: Array.from({ length: layout.barRows }, (_, row) => barRow(row)).reverse(),
      severities: counts.map(axisCell),
    };
  };
  if (table?.survey) return drawn(engineCounts(table.survey, width));
  return results.cached(`timeline ${axis.start} ${axis.end} ${width} ${layout.barRows}`, () =>
    drawn(ownCounts(scene, axis, width)),
  );
}

/** A tick hides nothing else. With no row of their own, labels go on the axis where it is clear. */
function withTicks(line: Line, ticks: readonly Tick[], hasLabelRow: boolean): Line {
  const cells = [...line];
  const isClear = (from: number, length: number): boolean =>
    from + length <= cells.length && cells.slice(from, from + length).every((cell) => cell === PLAIN_CELL);
  for (const { column, label } of ticks) {
    const text = hasLabelRow ? "┬" : isClear(column, label.length + 1) ? `┴${label}` : "┴";
    if (isClear(column, 1)) overwrite(cells, column, span(text, DIM));
  }
  return cells;
}

export function Timeline({ scene }: { scene: Scene }): ReactElement {
  const { results, layout, axisFrame } = scene;
  const { times } = results;
  if (!axisFrame) return <Rows lines={[]} width={layout.columns} height={layout.timelineRows} />;
  const { axis, left, width } = axisFrame;
  const { bars, severities } = chartOf(scene, axis, width);
  const ticks = ticksOf(axis, width, times);
  const hasLabelRow = layout.timelineRows > layout.barRows + 1;
  const marked = track(
    results.markList.map(({ time }) => instant(time)),
    axis,
    width,
    MARK,
    severities,
  );
  const episodes = scene.table?.picture ? [] : (scene.tableRow?.episodes ?? []);
  const cells = track(
    [instant(scene.cursorTime)],
    axis,
    width,
    CURSOR_CELL,
    track(episodes, axis, width, EPISODE_CELL, marked),
  );
  const between = (line: Line, [start, end]: string[]): Line => [
    ...alignRight([span(`${start} `, DIM)], left),
    ...line,
    span(` ${end}`, DIM),
  ];
  const ends = [axis.start, axis.end];
  const [firstDay, lastDay] = ends.map((time) => times.day(time));
  const days = [firstDay, times.needsDates || lastDay !== firstDay ? lastDay : ""];
  const lines = [
    ...bars.map((line, row) => between(line, row === bars.length - 1 ? days : ["", ""])),
    between(
      withTicks(cells, ticks, hasLabelRow),
      ends.map((time) => times.clock(time)),
    ),
    ...(hasLabelRow ? [[gap(left), ...tickLabels(ticks, width)]] : []),
  ];
  return <Rows lines={lines} width={layout.columns} />;
}
