import type { ReactElement } from "react";
import { formatDuration } from "../../util/units.ts";
import { capitalised } from "../model/labels.ts";
import type { Scene } from "../model/scene.ts";
import { VIEWS } from "../state/state.ts";
import { joined, type Line, span, spread, widthOf } from "../text/line.ts";
import { BOLD, CURSOR, CYAN, DIM } from "../text/style.ts";
import { Rows } from "./rows.tsx";

/** The zone of every time on screen, and how much of the log the timeline shows if that is not all. */
function clockLine({ results, timeWindow }: Scene, width: number): Line {
  const whole = results.engine?.browser.range ?? results.store.timeRange();
  if (!whole || !timeWindow) return [];
  const [shown, all] = [timeWindow, whole].map(({ start, end }) => formatDuration(end - start).replace(/ 0 \w+$/, ""));
  const zone = [span(results.times.zone(timeWindow.start), DIM)];
  const both = joined([[span(shown === all ? "" : `${shown} of ${all}`, CYAN)], zone]);
  return [both, zone].find((line) => widthOf(line) < width) ?? [];
}

export function Tabs({ scene }: { scene: Scene }): ReactElement {
  const { state, layout } = scene;
  const open = state.helpTop === undefined ? state.view : "help";
  const tabs = [
    ...VIEWS.map((view, index) => [String(index + 1), view]),
    ...(scene.results.engine ? [["6", "engine"]] : []),
    ...Object.entries({ h: "history", "?": "help" }).filter(([, name]) => name === open),
  ];
  const tabsLine = (hasNames: boolean): Line =>
    tabs.flatMap(([key, name]) =>
      name === open
        ? [span(" "), span(` ${key} ${capitalised(name)} `, CURSOR | BOLD)]
        : [span(`  ${key}`, CYAN | BOLD), span(hasNames ? ` ${capitalised(name)} ` : " ")],
    );
  const width = layout.columns - 1;
  // In a narrow window only the open tab is named.
  const named = tabsLine(true);
  const left = widthOf(named) <= width ? named : tabsLine(false);
  return <Rows lines={[spread(left, clockLine(scene, width - widthOf(left)), width)]} width={layout.columns} />;
}

/** The line above the body or below it, which meets the edge of the panes. */
export function Border({ scene: { state, layout }, joint }: { scene: Scene; joint: "┬" | "┴" }): ReactElement {
  const at = state.helpTop === undefined && layout.paneColumns > 0 ? layout.paneColumns : -1;
  const text = Array.from({ length: layout.columns }, (_, column) => (column === at ? joint : "─")).join("");
  return <Rows lines={layout.hasBorders ? [[span(text, DIM)]] : []} width={layout.columns} />;
}
