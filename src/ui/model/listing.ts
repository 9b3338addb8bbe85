// Which events are on screen. There are no row numbers: the list is walked outwards from the cursor.

import type { JumpTarget } from "../../query/jump-targets.ts";
import { type Direction, type EventRef, isKept, sameEvent, timeOf } from "../../store/order.ts";
import { clamp } from "../../util/clamp.ts";
import type { EventRun, EventWalk } from "./runs.ts";

/** A run and its rows. `row` is negative if it begins above the list. */
export type ListItem = EventRun & { row: number; height: number };

/** What a listing is made from. */
type RunSource = {
  rows: number;
  heightOf(run: EventRun): number;
  runsBeyond(run: EventRun, backward: boolean): Iterable<EventRun>;
};

export type EventListing = { items: ListItem[]; cursor?: ListItem };

export function firstOf<Item>(items: Iterable<Item>): Item | undefined {
  for (const item of items) return item;
  return undefined;
}

export const lastOf = (selection: EventWalk): EventRef | undefined => firstOf(selection.walk({ backward: true }));

/** The selected events after `from`, or before it. */
export function* beyond(
  selection: EventWalk,
  from: EventRef,
  backward: boolean,
  where?: JumpTarget,
): Generator<EventRef> {
  for (const ref of selection.walk({ from, backward, where })) if (!sameEvent(ref, from)) yield ref;
}

/** The event itself if it is selected, or else the selected one closest in time. */
export function nearest(selection: EventWalk, from: EventRef | undefined): EventRef | undefined {
  if (!from || !isKept(from)) return firstOf(selection.walk());
  const next = firstOf(selection.walk({ from }));
  if (next && sameEvent(next, from)) return next;
  const previous = firstOf(selection.walk({ from, backward: true }));
  if (!next || !previous) return next ?? previous;
  return timeOf(from) - timeOf(previous) < timeOf(next) - timeOf(from) ? previous : next;
}

// Spreading the run instead would take a twentieth of a frame's time.
const itemOf = ({ ref, first, last, count, isMixed }: EventRun, row: number, height: number): ListItem => ({
  ref,
  first,
  last,
  count,
  isMixed,
  row,
  height,
});

/** Puts the cursor as near to `wantedRow` as it can while it shows whole, and no row is wasted. */
export function listAround(list: RunSource, cursor: EventRun, wantedRow: number): EventListing {
  const { rows } = list;
  const own = itemOf(cursor, 0, list.heightOf(cursor));
  const items = [own];
  let below = own.height;
  for (const run of list.runsBeyond(cursor, false)) {
    if (below >= rows) break;
    const height = list.heightOf(run);
    items.push(itemOf(run, below, height));
    below += height;
  }
  const room = Math.max(0, Math.min(Math.max(wantedRow, rows - below), rows - own.height));
  let above = 0;
  for (const run of list.runsBeyond(cursor, true)) {
    if (above >= room) break;
    const height = list.heightOf(run);
    above += height;
    items.unshift(itemOf(run, -above, height));
  }
  for (const item of items) item.row += Math.min(room, above);
  return { items: items.filter(({ row }) => row < rows), cursor: own };
}

/**
 * A cursor that leaves the list comes back this far from the edge behind it. The panes beside the list rule out the
 * terminal's own scrolling, so a scroll costs a whole list of bytes, and should not happen at every row.
 */
const RETURN_SHARE = 0.2;

export const returnRow = (rows: number, direction: Direction): number =>
  direction > 0 ? Math.floor(rows * RETURN_SHARE) : rows - 1 - Math.floor(rows * RETURN_SHARE);

/** The first row to show of a table, given the one that was, so that the cursor shows and no row is wasted. */
export function tableTopFor(top: number, index: number, length: number, rows: number): number {
  const wanted = index < top ? index - returnRow(rows, -1) : index >= top + rows ? index - returnRow(rows, 1) : top;
  return clamp(wanted, 0, length - rows);
}
