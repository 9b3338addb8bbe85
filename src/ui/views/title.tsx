import type { ReactElement } from "react";
import { isKept } from "../../store/order.ts";
import { sum } from "../../util/collections.ts";
import { formatCount, plural } from "../../util/units.ts";
import { findingGlyph } from "../draw/finding.ts";
import { withShortUsers } from "../draw/request.ts";
import { percent } from "../draw/summary.ts";
import { serverText } from "../model/engine.ts";
import { headlineOf } from "../model/findings.ts";
import type { Results } from "../model/results.ts";
import type { Scene } from "../model/scene.ts";
import { partRead } from "../model/status.ts";
import { gap, joined, joinedWithin, type Line, span, spread, widthOf } from "../text/line.ts";
import { AMBER, BOLD, CYAN, DIM, GREEN, RED } from "../text/style.ts";
import { Rows } from "./rows.tsx";

/** Several inputs are named if that takes no more of the title than this, and otherwise counted. */
const NAMES_SHARE = 0.35;

function periodOf({ store, times }: Results): string {
  const period = store.timeRange();
  if (!period) return "";
  const [first, last] = [times.date(period.start), times.date(period.end)];
  return `${first} ${times.clock(period.start)}${first === last ? "–" : ` – ${last} `}${times.clock(period.end)}`;
}

function newSincePause({ state: { pausedAt }, results: { matches } }: Scene): number {
  if (!pausedAt) return 0;
  return matches.count - (isKept(pausedAt) ? matches.rank(pausedAt) + Number(matches.has(pausedAt)) : 0);
}

function progressOf({ store }: Results): string {
  if (store.progress === undefined) return "reading…";
  const isFetched = store.inputs.every(({ source }) => source.overview);
  if (!isFetched) return `reading ${percent(store.progress)}`;
  const lines = sum(store.inputs, ({ source }) => source.progress?.total ?? 0);
  return `fetching ${percent(store.progress)} of ${plural(lines, "line")}`;
}

function statusOf(scene: Scene): Line {
  const { store } = scene.results;
  if (store.error) return [span("× stopped", RED | BOLD)];
  if (store.inputs.some(({ state }) => state === "reconnecting")) return [span("○ reconnecting", RED | BOLD)];
  if (scene.results.engine?.isMoving) return [span("fetching…", CYAN)];
  if (!store.loaded) return [span(progressOf(scene.results), CYAN)];
  if (!scene.wasLive) return [];
  if (!scene.isLive) return [span("■ ended", AMBER)];
  if (scene.state.tailing) return [span("● live", GREEN | BOLD)];
  const arrived = newSincePause(scene);
  return [span("‖ paused", AMBER | BOLD), span(arrived > 0 ? `, ${formatCount(arrived)} new` : "", AMBER)];
}

function headline({ results, layout, state, isLive }: Scene): Line {
  const { value, settled, error } = results.diagnosis;
  const { findings, blindSpots } = value;
  const key = (text: string): Line =>
    state.view === "findings" ? [] : [span(`${text}: press `, DIM), span("4", CYAN | BOLD)];
  const { root: worst, isNow } = headlineOf(value, isLive) ?? {};
  const width = layout.columns - 2;
  if (worst) {
    const now = isNow ? [span("Going on now: ", RED | BOLD)] : [];
    const title = [findingGlyph(worst.severity), gap(1), ...now, span(withShortUsers(worst.title), BOLD)];
    const fits = (end: Line): boolean => widthOf(title) + widthOf(end) < width;
    if (findings.length === 1) return spread(title, fits(key("details")) ? key("details") : [], width);
    const others = formatCount(findings.length - 1);
    const more = key(`${others} more`);
    return spread(title, fits(more) ? more : key(`+${others}`), width);
  }
  if (error) return [span(`Cannot look for trouble: ${error.message}`, RED)];
  if (!settled || !results.store.loaded) return [span("Looking for trouble…", DIM)];
  const hasNotices = findings.length > 0;
  if (!hasNotices && results.store.eventCount > 0 && !results.store.timeRange())
    return [span("? ", AMBER | BOLD), span("No line has a time that kaplore knows. Is this a Kubernetes log?")];
  const more = hasNotices ? key(plural(findings.length, "notice")) : blindSpots.length > 0 ? key("blind spots") : [];
  const verdict = hasNotices ? "Nothing serious found" : "No trouble found";
  const part = partRead(results);
  if (part) return spread([span("? ", AMBER | BOLD), span(`${verdict} in ${part}`)], more, width);
  return spread([span("✓ ", GREEN | BOLD), span(verdict)], more, width);
}

export function Title({ scene }: { scene: Scene }): ReactElement {
  const { results, layout, banner } = scene;
  const { store } = results;
  const names = store.inputs.map(({ name }) => name).join(", ");
  const namesFit = store.inputs.length === 1 || names.length <= layout.columns * NAMES_SHARE;
  const name = namesFit ? names : plural(store.inputs.length, "input");
  const { server } = results.diagnosis.value;
  const part = [span(results.engine?.isPartial ? "a part" : "", AMBER)];
  const right = joined([statusOf(scene), part, [span(plural(store.eventCount, "event"))]]);
  const chosen = [span(serverText(results.engine?.browser.server ?? {}), GREEN)];
  const parts = [[span(name, BOLD)], chosen, [span(server ?? "")], [span(periodOf(results), DIM)]];
  const title = spread(joinedWithin(parts, layout.columns - 3 - widthOf(right)), right, layout.columns - 2);
  const lines = [title, headline(scene), ...(banner ? [banner] : [])];
  return <Rows lines={lines.map((line) => [gap(1), ...line])} width={layout.columns} />;
}
