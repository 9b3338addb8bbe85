// Moving the cursor, in whichever part of the screen has the focus.

import type { JumpTarget } from "../../query/jump-targets.ts";
import { type Direction, type EventRef, sameEvent } from "../../store/order.ts";
import { clamp } from "../../util/clamp.ts";
import { summaryOf } from "../draw/summary.ts";
import { helpLines } from "../model/help.ts";
import { beyond, firstOf, tableTopFor } from "../model/listing.ts";
import { recordsOf, standsForRequest } from "../model/request-records.ts";
import type { EventRun } from "../model/runs.ts";
import type { Scene } from "../model/scene.ts";
import type { Action, KeyOutcome, Stride } from "../state/actions.ts";
import { type Focus, isPane } from "../state/state.ts";
import { widthOf } from "../text/line.ts";
import { moveOn } from "./engine.ts";
import { goTo, pause, say } from "./steps.ts";

const SHIFT_COLUMNS = 20;

const rowsIn = (stride: Stride, page: number): number =>
  ({ row: 1, half: Math.ceil(page / 2), page, end: Number.POSITIVE_INFINITY })[stride];

function moveInList(scene: Scene, stride: Stride, direction: Direction): KeyOutcome {
  if (stride === "end" && direction > 0) return [{ type: "tail" }];
  const from = scene.listing.cursor;
  const isAtEdge = stride !== "end" && !(from && firstOf(scene.runsBeyond(from, direction < 0)));
  const onward = isAtEdge && moveOn(scene, direction);
  if (onward) return onward;
  if (!from || (scene.state.tailing && direction > 0)) return [];
  if (stride === "end") return goTo(scene, firstOf(scene.selection.walk()) ?? from.ref, direction);
  let reached: EventRun = from;
  let left = rowsIn(stride, scene.rows);
  for (const run of scene.runsBeyond(from, direction < 0)) {
    left -= scene.heightOf(direction > 0 ? reached : run);
    if (left < 0 && reached !== from) break;
    reached = run;
    if (left <= 0) break;
  }
  const cursor = reached.ref;
  return stride === "row"
    ? goTo(scene, cursor, direction)
    : [pause(scene), { type: "placeCursor", cursor, row: from.row }];
}

export function move(scene: Scene, stride: Stride, direction: Direction): KeyOutcome {
  const { state, layout, table } = scene;
  const stepped = (from: number, page: number, last: number): number =>
    clamp(from + direction * rowsIn(stride, page), 0, last);
  if (state.helpTop !== undefined) {
    const hidden = helpLines(layout.columns, scene.results.store).length - layout.bodyRows;
    return [{ type: "scroll", part: "helpTop", to: stepped(state.helpTop, layout.bodyRows, hidden) }];
  }
  if (state.focus === "detail") {
    const hidden = scene.detail.lines.length - layout.detailRows;
    return [{ type: "scroll", part: "detailTop", to: stepped(scene.detailTop, layout.detailRows, hidden) }];
  }
  if (isPane(state.focus)) {
    const pane = scene.panes.find(({ field }) => field === state.focus);
    const target = pane?.values[stepped(pane.cursor, Math.ceil(layout.bodyRows / 2), pane.values.length - 1)];
    return target ? [{ type: "placePaneCursor", field: state.focus, value: target.value }] : [];
  }
  if (!table) return moveInList(scene, stride, direction);
  const index = stepped(scene.tableIndex, scene.rows, table.length - 1);
  return [{ type: "placeTableCursor", index, top: tableTopFor(scene.tableTop, index, table.length, scene.rows) }];
}

/** A slow request is one stop, however many records it left. */
function isAnotherRequest({ results, listed, event }: Scene, ref: EventRef): boolean {
  return standsForRequest(results, listed, ref) && !recordsOf(results, ref).some((each) => sameEvent(each, event));
}

export function jump(scene: Scene, to: JumpTarget | "match", direction: Direction): Action[] {
  const from = scene.listing.cursor?.[direction > 0 ? "last" : "first"];
  const [selection, where] = to === "match" ? [scene.results.matches, undefined] : [scene.selection, to];
  for (const target of from ? beyond(selection, from, direction < 0, where) : [])
    if (to !== "slow" || isAnotherRequest(scene, target)) return goTo(scene, target, direction);
  const within = scene.results.engine?.isPartial ? ", in the part fetched" : "";
  return say(`No ${to === "slow" ? "slow request" : to} ${direction > 0 ? "below" : "above"} this${within}.`);
}

export function refocus(scene: Scene, direction: Direction): Action[] {
  const order: Focus[] = ["list", ...scene.panes.map(({ field }) => field), "detail"];
  const next = order.indexOf(scene.state.focus) + direction + order.length;
  return [{ type: "setFocus", focus: order[next % order.length] }];
}

/** Scrolls the rows sideways. */
export function shift(scene: Scene, direction: Direction): Action[] {
  const widths = scene.listing.items.map(({ ref }) => widthOf(summaryOf(scene.results.read(ref).event, scene.columns)));
  const to = clamp(scene.state.shift + direction * SHIFT_COLUMNS, 0, Math.max(0, ...widths) - SHIFT_COLUMNS);
  return [{ type: "scroll", part: "shift", to }];
}
