import type { ReactElement } from "react";
import { isKept } from "../../store/order.ts";
import type { Store } from "../../store/store.ts";
import { formatCount, plural } from "../../units.ts";
import { dayOf } from "../draw/event-detail.ts";
import { percent, secondOf } from "../draw/summary.ts";
import { findingMark } from "../model/findings.ts";
import type { Scene } from "../model/scene.ts";
import { gap, joined, joinedWithin, type Line, span, spread, widthOf } from "../text/line.ts";
import { AMBER, BOLD, CYAN, DIM, GREEN, RED } from "../text/style.ts";
import { Rows } from "./rows.tsx";

function periodOf(store: Store): string {
  const period = store.span();
  if (!period) return "";
  const [start, end] = [store.formatTime(period.start), store.formatTime(period.end)];
  const sameDay = dayOf(start) === dayOf(end);
  return `${dayOf(start)} ${secondOf(start)}${sameDay ? "–" : ` – ${dayOf(end)} `}${secondOf(end)}`;
}

function newSincePause({ state: { pausedAt }, results: { matches } }: Scene): number {
  if (!pausedAt) return 0;
  return matches.count - (isKept(pausedAt) ? matches.rank(pausedAt) + Number(matches.has(pausedAt)) : 0);
}

function statusOf(scene: Scene): Line {
  const { store } = scene.results;
  if (store.error) return [span("× stopped", RED | BOLD)];
  if (store.inputs.some(({ state }) => state === "reconnecting")) return [span("○ reconnecting", RED | BOLD)];
  if (!store.loaded)
    return [span(store.progress === undefined ? "reading…" : `reading ${percent(store.progress)}`, CYAN)];
  if (!scene.wasLive) return [];
  if (!scene.isLive) return [span("■ ended", AMBER)];
  if (scene.state.tailing) return [span("● live", GREEN | BOLD)];
  const arrived = newSincePause(scene);
  return [span("‖ paused", AMBER | BOLD), span(arrived > 0 ? `, ${formatCount(arrived)} new` : "", AMBER)];
}

function headline({ results, layout, state }: Scene): Line {
  const { value, settled } = results.diagnosis;
  const { findings, blindSpots } = value;
  const key = (text: string): Line =>
    state.view === "findings" ? [] : [span(`${text}: press `, DIM), span("4", CYAN | BOLD)];
  const [worst] = findings;
  const width = layout.columns - 2;
  if (worst && worst.severity !== "notice") {
    const more = findings.length > 1 ? `${formatCount(findings.length - 1)} more` : "details";
    return spread([findingMark(worst.severity), gap(1), span(worst.title, BOLD)], key(more), width);
  }
  if (!settled || !results.store.loaded) return [span("Looking for trouble…", DIM)];
  const more = worst ? key(plural(findings.length, "notice")) : blindSpots.length > 0 ? key("blind spots") : [];
  return spread([span("✓ ", GREEN | BOLD), span(worst ? "Nothing serious found" : "No trouble found")], more, width);
}

export function Title({ scene }: { scene: Scene }): ReactElement {
  const { results, layout, banner } = scene;
  const { store } = results;
  const name = store.inputs.length === 1 ? store.inputs[0].name : plural(store.inputs.length, "input");
  const { server } = results.diagnosis.value;
  const right = joined([statusOf(scene), [span(plural(store.eventCount, "event"))]]);
  const parts = [[span(name, BOLD)], [span(server ?? "")], [span(periodOf(store), DIM)]];
  const title = spread(joinedWithin(parts, layout.columns - 3 - widthOf(right)), right, layout.columns - 2);
  const lines = [title, headline(scene), ...(banner ? [banner] : [])];
  return <Rows lines={lines.map((line) => [gap(1), ...line])} width={layout.columns} />;
}
