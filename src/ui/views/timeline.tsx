import type { ReactElement } from "react";
import { timeOf } from "../../store/order.ts";
import { barGlyph, barHeight, track } from "../draw/charts.ts";
import { secondOf } from "../draw/summary.ts";
import type { Scene } from "../model/scene.ts";
import { gap, type Line, type Span, span } from "../text/line.ts";
import { AMBER, BOLD, CYAN, DIM, RED } from "../text/style.ts";
import { Rows } from "./rows.tsx";

type Bin = { info: number; warning: number; error: number };

/** A time, with a space on either side. */
const MARGIN = 10;

const CURSOR_MARK = span("▲", BOLD);

const totalOf = ({ info, warning, error }: Bin): number => info + warning + error;

/** Errors lie at the bottom of a bar, then warnings. A cell takes the colour of what fills its middle. */
function barCell(bin: Bin, height: number, row: number): Span {
  const middle = ((row * 8 + Math.min(height, row * 8 + 8)) / 2 / height) * totalOf(bin);
  return span(
    barGlyph(height, row),
    middle <= bin.error ? RED : middle <= bin.error + bin.warning ? AMBER : CYAN | DIM,
  );
}

/** One error among thousands of events colours no bar, so the axis marks it. */
const axisCell = ({ error, warning }: Bin): Span =>
  error ? span("×", RED) : warning ? span("•", AMBER) : span("─", DIM);

export function Timeline({ scene }: { scene: Scene }): ReactElement {
  const { results, layout, event } = scene;
  const period = results.store.timeRange();
  if (!period) return <Rows lines={[]} width={layout.columns} height={layout.barRows + 1} />;
  const width = layout.columns - 2 * MARGIN;
  const { bars, marks } = results.cached(`timeline ${width} ${layout.barRows}`, () => {
    const { info, warning, error } = results.matches.histogram(period.start, period.end, width);
    const bins = Array.from(info, (_, at): Bin => ({ info: info[at], warning: warning[at], error: error[at] }));
    const most = Math.max(...bins.map(totalOf));
    const barRow = (row: number): Line =>
      bins.map((bin) => barCell(bin, barHeight(totalOf(bin), most, layout.barRows), row));
    const rows = Array.from({ length: layout.barRows }, (_, row) => [gap(MARGIN), ...barRow(row)]);
    return { bars: rows.reverse(), marks: bins.map(axisCell) };
  });
  const here = event ? [{ start: timeOf(event), end: timeOf(event) }] : (scene.tableRow?.episodes ?? []);
  const axis = track(here, period, width, CURSOR_MARK).map((cell, column) =>
    cell === CURSOR_MARK ? cell : marks[column],
  );
  const label = (time: number): Span => span(` ${secondOf(results.store.formatTime(time))} `, DIM);
  return <Rows lines={[...bars, [label(period.start), ...axis, label(period.end)]]} width={layout.columns} />;
}
