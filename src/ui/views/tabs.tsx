import type { ReactElement } from "react";
import { formatDuration } from "../../util/units.ts";
import type { Scene } from "../model/scene.ts";
import { VIEWS } from "../state/state.ts";
import { joined, type Line, span, spread, widthOf } from "../text/line.ts";
import { BOLD, CURSOR, CYAN, DIM } from "../text/style.ts";
import { Rows } from "./rows.tsx";

/** In a narrower window only the open tab is named. */
const ROOM_FOR_NAMES = 62;

export const capitalised = (word: string): string => word[0].toUpperCase() + word.slice(1);

/** The zone of every time on screen, and how much of the log the timeline shows if that is not all. */
function clockLine({ results, timeWindow }: Scene, width: number): Line {
  const whole = results.store.timeRange();
  if (!whole || !timeWindow) return [];
  const [shown, all] = [timeWindow, whole].map(({ start, end }) => formatDuration(end - start).replace(/ 0 \w+$/, ""));
  const zone = [span(results.times.zone(timeWindow.start), DIM)];
  const both = joined([[span(shown === all ? "" : `${shown} of ${all}`, CYAN)], zone]);
  return [both, zone].find((line) => widthOf(line) < width) ?? [];
}

export function Tabs({ scene }: { scene: Scene }): ReactElement {
  const { state, layout } = scene;
  const hasNames = layout.columns >= ROOM_FOR_NAMES;
  const tab = (key: string, name: string, isOpen: boolean): Line =>
    isOpen
      ? [span(" "), span(` ${key} ${name} `, CURSOR | BOLD)]
      : [span(`  ${key}`, CYAN | BOLD), span(hasNames ? ` ${name} ` : " ")];
  const isHelp = state.helpTop !== undefined;
  const tabs = VIEWS.flatMap((view, index) =>
    tab(String(index + 1), capitalised(view), view === state.view && !isHelp),
  );
  const extra = isHelp ? tab("?", "Help", true) : state.view === "history" ? tab("h", "History", true) : [];
  const left = [...tabs, ...extra];
  const width = layout.columns - 1;
  return <Rows lines={[spread(left, clockLine(scene, width - widthOf(left)), width)]} width={layout.columns} />;
}

/** The line above the body or below it, which meets the edge of the panes. */
export function Border({ scene: { state, layout }, joint }: { scene: Scene; joint: "┬" | "┴" }): ReactElement {
  const at = state.helpTop === undefined && layout.paneColumns > 0 ? layout.paneColumns : -1;
  const text = Array.from({ length: layout.columns }, (_, column) => (column === at ? joint : "─")).join("");
  return <Rows lines={layout.hasBorders ? [[span(text, DIM)]] : []} width={layout.columns} />;
}
