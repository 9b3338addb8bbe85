// What the detail pane holds for an event.

import { type EventRef, sameEvent } from "../../store/order.ts";
import { eventCaption, eventDetail } from "../draw/event-detail.ts";
import { MARK } from "../draw/summary.ts";
import { gap, highlightAll, type Line, span } from "../text/line.ts";
import { BOLD, MAGENTA, MATCH } from "../text/style.ts";
import { chop, wrap } from "../text/wrap.ts";
import { readJoined } from "./request-records.ts";
import type { Results } from "./results.ts";

/** `hitRow` is the first row with a search hit, or -1. */
export type DetailText = { caption: readonly Line[]; lines: Line[]; hitRow: number };

/** A longer event is cut into rows with no regard for words, which is many times quicker. */
const LONGEST_WRAPPED = 20_000;

const hasHit = (line: Line): boolean => line.some(({ style }) => style === MATCH);

/** The rows round the first hit are still broken between words. */
function wrapQuickly(line: Line, width: number): Line[] {
  const rows = chop(line, width);
  const from = Math.max(0, rows.findIndex(hasHit) - 1);
  return rows.toSpliced(from, 3, ...wrap(rows.slice(from, from + 3).flat(), width));
}

export function detailOf(results: Results, ref: EventRef, width: number): DetailText {
  return results.cached(`detail ${results.keyOf(ref)} ${width}`, () => {
    const { event, text } = readJoined(results, ref);
    const note = results.markList.find((mark) => sameEvent(mark.ref, ref))?.note;
    const noted = note ? [[MARK, gap(1), span(note, MAGENTA | BOLD)]] : [];
    const facts = highlightAll(eventDetail(event, text), results.matches.highlights, MATCH);
    const lines = [...noted, ...facts].flatMap((line) =>
      (text.length > LONGEST_WRAPPED ? wrapQuickly : wrap)(line, width),
    );
    const hitRow = lines.findIndex(hasHit);
    return { caption: eventCaption(event), lines, hitRow };
  });
}
