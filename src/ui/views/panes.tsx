import { Box } from "ink";
import type { ReactElement } from "react";
import type { Severity } from "../../decode/format.ts";
import { valueState } from "../../query/edit.ts";
import { NONE } from "../../query/tree.ts";
import { clamp } from "../../util/clamp.ts";
import { formatCount } from "../../util/units.ts";
import { shareRows } from "../draw/share-rows.ts";
import { SEVERITY_STYLES } from "../draw/summary.ts";
import { capitalised, isLongName, labelsOf } from "../model/labels.ts";
import type { Pane, PaneValue } from "../model/panes.ts";
import type { Scene } from "../model/scene.ts";
import { fittedName, gap, type Line, restyle, span, spread } from "../text/line.ts";
import { BOLD, CURSOR, CYAN, DIM, GREEN, PLAIN, RED } from "../text/style.ts";
import { Rows } from "./rows.tsx";

/** Below this, the panes sit close together, and large counts are rounded. */
const ROOMY_ROWS = 26;
const ROOMY_COLUMNS = 27;

function shortCount(count: number): string {
  if (count < 10_000) return formatCount(count);
  return count < 999_500 ? `${Math.round(count / 1000)}k` : `${(count / 1e6).toFixed(1)}M`;
}

function valueLine(scene: Scene, { field }: Pane, { value, count }: PaneValue, hasCursor: boolean): Line {
  const width = scene.layout.paneColumns - 2;
  const chosen = valueState(scene.results.query, field, value);
  const box = chosen === "ticked" ? span("● ", GREEN) : chosen ? span("× ", RED | BOLD) : span("○ ", DIM);
  const colour = field === "severity" ? SEVERITY_STYLES[value as Severity] : PLAIN;
  const style = chosen === "ticked" ? colour | BOLD : count > 0 && value !== null ? colour : DIM;
  const figure = (scene.layout.paneColumns >= ROOMY_COLUMNS ? formatCount : shortCount)(count);
  const labels = labelsOf(scene.results, field);
  const name = [span(value === null ? NONE : labels.of(value), style)];
  const label = isLongName(field) ? fittedName(name, width - figure.length - 3) : name;
  const line = spread([box, ...label], [span(figure, DIM)], width);
  return [gap(1), ...(hasCursor ? restyle(line, CURSOR) : line)];
}

function PaneView({ scene, pane, rows }: { scene: Scene; pane: Pane; rows: number }): ReactElement {
  const { state, layout } = scene;
  const hasFocus = state.focus === pane.field;
  const top = clamp(pane.cursor - Math.floor(rows / 2), 0, pane.values.length - rows);
  const values = pane.values.slice(top, top + rows);
  const position = hasFocus
    ? `${pane.cursor + 1}/${shortCount(pane.total)}`
    : `+${shortCount(pane.total - values.length)}`;
  const narrowing = span(hasFocus && state.narrowing ? ` /${state.narrowing}` : "");
  const name = span(capitalised(pane.field), hasFocus ? CYAN | BOLD : BOLD);
  const title = spread(
    [name, narrowing],
    pane.total > values.length ? [span(position, DIM)] : [],
    layout.paneColumns - 2,
  );
  const lines = values.map((value, index) => valueLine(scene, pane, value, hasFocus && top + index === pane.cursor));
  const nothing = narrowing.text && pane.total === 0 ? [[span("   none like that", DIM)]] : [];
  return <Rows lines={[[gap(1), ...title], ...lines, ...nothing]} width={layout.paneColumns} />;
}

export function Panes({ scene }: { scene: Scene }): ReactElement {
  const { layout, state } = scene;
  const all = scene.panes;
  // Each needs a title and a value. Tab brings those that do not fit into sight.
  const most = Math.floor(layout.bodyRows / 2);
  const panes = all.slice(Math.max(0, all.findIndex(({ field }) => field === state.focus) + 1 - most)).slice(0, most);
  const spacing = Number(layout.bodyRows >= Math.max(ROOMY_ROWS, 4 * panes.length));
  const shares = shareRows(
    panes.map(({ values }) => Math.max(1, values.length)),
    layout.bodyRows - panes.length - spacing * (panes.length - 1),
    panes.findIndex(({ field }) => field === state.focus),
  );
  const edge = Array.from({ length: layout.bodyRows }, (_, row) => [span(row === layout.listRows ? "├" : "│", DIM)]);
  return (
    <Box>
      <Box flexDirection="column" rowGap={spacing} width={layout.paneColumns} height={layout.bodyRows}>
        {panes.map((pane, index) => (
          <PaneView key={pane.field} scene={scene} pane={pane} rows={shares[index]} />
        ))}
      </Box>
      <Rows lines={edge} width={1} />
    </Box>
  );
}
