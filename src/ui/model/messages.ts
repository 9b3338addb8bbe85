// The message column of the list.

import { formatCount } from "../../util/units.ts";
import { excerpt, reasonOf } from "../draw/excerpt.ts";
import { summaryOf } from "../draw/summary.ts";
import { isExpanded, type State } from "../state/state.ts";
import { clip, gap, highlight, type Line, slice, span, textOf, widthOf } from "../text/line.ts";
import { BOLD, CYAN, DIM, MAGENTA, MATCH } from "../text/style.ts";
import { wrap } from "../text/wrap.ts";
import type { ListColumns } from "./list-columns.ts";
import { readJoined } from "./request-records.ts";
import type { Results } from "./results.ts";
import { type EventRun, holds } from "./runs.ts";

const MOST_WRAPPED_ROWS = 8;
/** A note takes no more of its row than this. The detail pane has all of it. */
const NOTE_SHARE = 0.4;

/** One row, or several while `z` wraps them. */
export function messageRows(results: Results, state: State, run: EventRun, columns: ListColumns): Line[] {
  const { messageWidth: width, userWidth } = columns;
  const { event } = readJoined(results, run.ref);
  const note = results.markList.find((mark) => mark.note && holds(run, mark.ref))?.note;
  const before = [
    ...(run.count > 1 ? [span(`×${formatCount(run.count)} `, CYAN | BOLD)] : []),
    ...(note ? [...clip([span(note, MAGENTA | BOLD)], Math.floor(width * NOTE_SHARE)), gap(1)] : []),
  ];
  const summary = summaryOf(event, {
    isExpanded: isExpanded(state, run.ref),
    hasEveryLine: state.wrapping,
    userWidth,
    tookMs: results.durationOf(run.ref),
  });
  const hits = results.matches.highlights(textOf(summary));
  const line = highlight(summary, hits, MATCH);
  if (state.wrapping) {
    const rows = wrap(clip([...before, ...line], width * (MOST_WRAPPED_ROWS + 1)), width);
    const last = clip(rows.slice(MOST_WRAPPED_ROWS - 1).flat(), width);
    return rows.length > MOST_WRAPPED_ROWS ? [...rows.slice(0, MOST_WRAPPED_ROWS - 1), last] : rows;
  }
  if (state.shift > 0) return [clip([...before, span("…", DIM), ...slice(line, state.shift + 1)], width)];
  return [[...before, ...excerpt(line, width - widthOf(before), hits, reasonOf(event))]];
}
