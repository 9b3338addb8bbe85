import type { ReactElement } from "react";
import { columnWidths, GUTTER } from "../../output/table.ts";
import { percent } from "../draw/summary.ts";
import { emptyLines } from "../model/empty.ts";
import type { Scene } from "../model/scene.ts";
import { hasTitles, type Table } from "../model/table.ts";
import { alignRight, fitted, gap, type Line, restyle, rule, span, spread, widthOf } from "../text/line.ts";
import { CURSOR, CYAN, DIM, REVERSE } from "../text/style.ts";
import { Rows } from "./rows.tsx";

/** A column with a limit keeps this share of it, however narrow the table. */
const KEPT_SHARE = 0.55;

function laidOut(table: Table, cells: readonly Line[], width: number): Line[] {
  const shown = [...table.columns.entries()].filter(
    ([, { from = 0, below = Number.POSITIVE_INFINITY }]) => width >= from && width < below,
  );
  const ranges = shown.map(([, { width: fixed, least, most }]) => ({
    wanted: fixed ?? most ?? width,
    least: fixed ?? least ?? Math.floor((most ?? 0) * KEPT_SHARE),
  }));
  const widths = columnWidths(ranges, width);
  return shown.map(([index, { right }], at) => (right ? alignRight : fitted)(cells[index], widths[at]));
}

export function TableView({ scene, table }: { scene: Scene; table: Table }): ReactElement {
  const { layout, state, tableIndex } = scene;
  const width = layout.listColumns - 2;
  const row = (cells: readonly Line[], hasCursor: boolean): Line => {
    const [first, ...rest] = laidOut(table, cells, width);
    const lead = hasCursor
      ? [span("▌", CYAN), ...restyle(first, state.focus === "list" ? CURSOR : DIM | REVERSE)]
      : [gap(1), ...first];
    return [...lead, ...rest.flatMap((cell) => [gap(GUTTER), ...cell])];
  };
  const top = scene.tableTop;
  const rows = Array.from({ length: Math.min(scene.rows, table.length) }, (_, offset) =>
    row(table.row(top + offset).cells, top + offset === tableIndex),
  );
  const isDone = table.analysis.settled || (scene.isLive && table.length > 0);
  const share = table.analysis.progress;
  const progress = isDone ? [] : [span(share === undefined ? "counting…" : `counting ${percent(share)}`, CYAN)];
  const titles = table.columns.map(({ title }) => [span(title, DIM)]);
  const heading = widthOf(table.heading) > width ? (table.briefHeading ?? table.heading) : table.heading;
  const lines = [
    ...scene.laneRows,
    table.picture ? rule(table.heading, progress, layout.listColumns) : [gap(1), ...spread(heading, progress, width)],
    ...(rows.length > 0 && hasTitles(table) ? [row(titles, false)] : []),
    ...(rows.length > 0 ? rows : emptyLines(scene.results, isDone ? table.empty : "", layout.listColumns)),
  ];
  const caveat = table.caveat === undefined ? [] : [[gap(1), span(table.length > 0 ? table.caveat : "", DIM)]];
  return (
    <>
      <Rows lines={lines} width={layout.listColumns} height={layout.listRows - caveat.length} />
      <Rows lines={caveat} width={layout.listColumns} />
    </>
  );
}
