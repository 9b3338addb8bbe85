// Which events are on screen. There are no row numbers: the list is walked outwards from the cursor.
import type { JumpTarget } from "../../query/jump-targets.ts";
import type { Selection } from "../../query/selection.ts";
import { type EventRef, isKept, sameEvent, timeOf } from "../../store/order.ts";

/** An event and its rows. `row` is negative if it begins above the list. */
export type ListRow = { ref: EventRef; row: number; height: number };

export type Listing = { blocks: ListRow[]; cursor?: ListRow };

export function firstOf<Item>(items: Iterable<Item>): Item | undefined {
  for (const item of items) return item;
  return undefined;
}

export const lastOf = (selection: Selection): EventRef | undefined => firstOf(selection.walk({ backward: true }));

/** The selected events after `from`, or before it. */
export function* beyond(
  selection: Selection,
  from: EventRef,
  backward: boolean,
  where?: JumpTarget,
): Generator<EventRef> {
  for (const ref of selection.walk({ from, backward, where })) if (!sameEvent(ref, from)) yield ref;
}

/** The event itself if it is selected, or else the selected one closest in time. */
export function nearest(selection: Selection, from: EventRef | undefined): EventRef | undefined {
  if (!from || !isKept(from)) return firstOf(selection.walk());
  const next = firstOf(selection.walk({ from }));
  if (next && sameEvent(next, from)) return next;
  const previous = firstOf(selection.walk({ from, backward: true }));
  if (!next || !previous) return next ?? previous;
  return timeOf(from) - timeOf(previous) < timeOf(next) - timeOf(from) ? previous : next;
}

/** Puts the cursor as near to `wantedRow` as it can while it shows whole, and no row is wasted. */
export function listAround(
  selection: Selection,
  cursor: EventRef,
  wantedRow: number,
  rows: number,
  heightOf: (ref: EventRef) => number,
): Listing {
  const own: ListRow = { ref: cursor, row: 0, height: heightOf(cursor) };
  const blocks = [own];
  let below = own.height;
  for (const ref of beyond(selection, cursor, false)) {
    if (below >= rows) break;
    blocks.push({ ref, row: below, height: heightOf(ref) });
    below += heightOf(ref);
  }
  const room = Math.max(0, Math.min(Math.max(wantedRow, rows - below), rows - own.height));
  let above = 0;
  for (const ref of beyond(selection, cursor, true)) {
    if (above >= room) break;
    above += heightOf(ref);
    blocks.unshift({ ref, row: -above, height: heightOf(ref) });
  }
  for (const block of blocks) block.row += Math.min(room, above);
  return { blocks: blocks.filter(({ row }) => row < rows), cursor: own };
}
