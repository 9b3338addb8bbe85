import type { ReactElement } from "react";
import type { Scene } from "../model/scene.ts";
import { VIEWS } from "../state/state.ts";
import { type Line, span } from "../text/line.ts";
import { BOLD, CURSOR, CYAN, DIM } from "../text/style.ts";
import { Rows } from "./rows.tsx";

export const capitalised = (word: string): string => word[0].toUpperCase() + word.slice(1);

export function Tabs({ scene: { state, layout } }: { scene: Scene }): ReactElement {
  const tab = (key: string, name: string, isOpen: boolean): Line =>
    isOpen ? [span(" "), span(` ${key} ${name} `, CURSOR | BOLD)] : [span(`  ${key}`, CYAN | BOLD), span(` ${name} `)];
  const isHelp = state.helpTop !== undefined;
  const tabs = VIEWS.flatMap((view, index) =>
    tab(String(index + 1), capitalised(view), view === state.view && !isHelp),
  );
  return <Rows lines={[[...tabs, ...(isHelp ? tab("?", "Help", true) : [])]]} width={layout.columns} />;
}

/** The line above the body or below it, which meets the edge of the panes. */
export function Border({ scene: { state, layout }, joint }: { scene: Scene; joint: "┬" | "┴" }): ReactElement {
  const at = state.helpTop === undefined && layout.paneColumns > 0 ? layout.paneColumns : -1;
  const text = Array.from({ length: layout.columns }, (_, column) => (column === at ? joint : "─")).join("");
  return <Rows lines={layout.hasBorders ? [[span(text, DIM)]] : []} width={layout.columns} />;
}
