// Moving the cursor, in whichever part of the screen has the focus.
import { type EventRef, sameEvent } from "../../store/order.ts";
import { helpLines } from "../draw/help.ts";
import { beyond, firstOf, lastOf } from "../model/listing.ts";
import type { Scene } from "../model/scene.ts";
import type { Direction, JumpKind, Stride } from "./actions.ts";
import { clamp, isPane, type State } from "./state.ts";

/**
 * A cursor that leaves the list comes back this far from the edge behind it. The panes beside the list rule out the
 * terminal's own scrolling, so a scroll costs a whole list of bytes, and should not happen at every row.
 */
const RETURN_SHARE = 0.2;

const returnRow = (rows: number, direction: Direction): number =>
  direction > 0 ? Math.floor(rows * RETURN_SHARE) : rows - 1 - Math.floor(rows * RETURN_SHARE);

const rowsIn = (stride: Stride, page: number): number =>
  ({ row: 1, half: Math.ceil(page / 2), page, end: Number.POSITIVE_INFINITY })[stride];

export const paused = (state: State, scene: Scene): State =>
  state.tailing ? { ...state, tailing: false, pausedAt: lastOf(scene.results.everything) } : state;

/** The list stays put if the event is already on screen. */
export function goTo(state: State, scene: Scene, cursor: EventRef, direction: Direction): State {
  const block = scene.listing.blocks.find(({ ref }) => sameEvent(ref, cursor));
  const isWhole = block && block.row >= 0 && block.row + block.height <= scene.rows;
  const cursorRow = isWhole ? block.row : returnRow(scene.rows, direction);
  return { ...paused(state, scene), cursor, cursorRow, detailTop: 0 };
}

function moveInList(state: State, scene: Scene, stride: Stride, direction: Direction): State {
  if (stride === "end" && direction > 0) return { ...state, tailing: true, detailTop: 0 };
  const from = scene.listing.cursor;
  if (!from || (state.tailing && direction > 0)) return state;
  if (stride === "end") return goTo(state, scene, firstOf(scene.selection.walk()) ?? from.ref, direction);
  let cursor = from.ref;
  let left = rowsIn(stride, scene.rows);
  for (const ref of beyond(scene.selection, from.ref, direction < 0)) {
    left -= scene.heightOf(direction > 0 ? cursor : ref);
    if (left < 0 && cursor !== from.ref) break;
    cursor = ref;
    if (left <= 0) break;
  }
  const moved = goTo(state, scene, cursor, direction);
  return stride === "row" ? moved : { ...moved, cursorRow: from.row };
}

/** The first row to show of a table, given the one that was, so that the cursor shows and no row is wasted. */
export function tableTopFor(top: number, index: number, length: number, rows: number): number {
  const wanted = index < top ? index - returnRow(rows, -1) : index >= top + rows ? index - returnRow(rows, 1) : top;
  return clamp(wanted, 0, length - rows);
}

export function move(state: State, scene: Scene, stride: Stride, direction: Direction): State {
  const { layout, table } = scene;
  const stepped = (from: number, page: number, last: number): number =>
    clamp(from + direction * rowsIn(stride, page), 0, last);
  if (state.helpTop !== undefined) {
    const hidden = helpLines(layout.columns, scene.results.store).length - layout.bodyRows;
    return { ...state, helpTop: stepped(state.helpTop, layout.bodyRows, hidden) };
  }
  if (state.focus === "detail") {
    const hidden = scene.detail.lines.length - layout.detailRows;
    return { ...state, detailTop: stepped(state.detailTop, layout.detailRows, hidden) };
  }
  if (isPane(state.focus)) {
    const pane = scene.panes.find(({ field }) => field === state.focus);
    const target = pane?.values[stepped(pane.cursor, Math.ceil(layout.bodyRows / 2), pane.values.length - 1)];
    return target ? { ...state, paneCursors: { ...state.paneCursors, [state.focus]: target.value } } : state;
  }
  if (!table) return moveInList(state, scene, stride, direction);
  const tableIndex = stepped(scene.tableIndex, scene.rows, table.length - 1);
  return {
    ...state,
    tableIndex,
    tableTop: tableTopFor(state.tableTop, tableIndex, table.length, scene.rows),
    detailTop: 0,
  };
}

export function jump(state: State, scene: Scene, to: JumpKind, direction: Direction): State {
  const from = scene.listing.cursor?.ref;
  const [selection, where] = to === "match" ? [scene.results.matches, undefined] : [scene.selection, to];
  const target = from && firstOf(beyond(selection, from, direction < 0, where));
  if (target) return goTo(state, scene, target, direction);
  const text = `No ${to === "slow" ? "slow request" : to} ${direction > 0 ? "below" : "above"} this.`;
  return { ...state, notice: { text } };
}
