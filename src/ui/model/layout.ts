// How the screen is shared out.
import { clamp } from "../../util/clamp.ts";
import { isPane, type State } from "../state/state.ts";
import type { Size } from "../terminal/painter.ts";

export type Layout = Size & {
  /** Rows of bars, above the timeline's axis. */
  barRows: number;
  /** With the axis, and a row for its labels if there is room. */
  timelineRows: number;
  /** The columns on either side of the time axis. */
  axisLeft: number;
  axisRight: number;
  hasBorders: boolean;
  bodyRows: number;
  /** 0 while the panes are not shown. */
  paneColumns: number;
  listColumns: number;
  listRows: number;
  /** Not counting the rule above them. */
  detailRows: number;
};

export const SMALLEST: Size = { columns: 40, rows: 12 };

/** The title, the headline, the tabs, the query and the hints. */
const FIXED_ROWS = 5;
const SHORTEST_WITH_BORDERS = 32;
export const NARROWEST_WITH_PANES = 70;
/** A table, or a chart of what was in flight, needs more room than the list of events before there is some to spare. */
const NARROWEST_TABLE_WITH_PANES = 150;
/** A time, with a space on either side. */
export const AXIS_MARGIN = 10;
/** An engine's histogram is the way into its logs, so it is tall. */
const ENGINE_BARS_SHARE = 0.17;
const DETAIL_SHARE = 0.19;
const LONG_DETAIL_SHARE = 0.45;
const FOCUSED_DETAIL_SHARE = 0.75;

type LayoutNeeds = {
  hasBanner: boolean;
  isTabular: boolean;
  /** Set where lanes are drawn. They share the timeline's axis, so they take the whole width. */
  laneLabelWidth?: number;
  /** Set where the detail says more than the row, and takes whatever rows the list does not need. */
  neededListRows?: number;
  /** The rows that the detail would fill at a width. It grows towards them while it has the focus. */
  detailRowsAt(width: number): number;
};

export function layoutOf(
  size: Size,
  state: State,
  { hasBanner, isTabular, laneLabelWidth, neededListRows = Number.POSITIVE_INFINITY, detailRowsAt }: LayoutNeeds,
): Layout {
  const { columns, rows } = size;
  const isEngine = state.view === "engine";
  const barRows = isEngine ? Math.max(1, Math.floor(rows * ENGINE_BARS_SHARE)) : rows >= 56 ? 3 : rows >= 32 ? 2 : 1;
  const hasBorders = rows >= SHORTEST_WITH_BORDERS;
  const timelineRows = barRows + 1 + Number(hasBorders);
  const bodyRows = Math.max(3, rows - FIXED_ROWS - timelineRows - Number(hasBanner) - 2 * Number(hasBorders));
  const narrowest = isTabular && !isPane(state.focus) ? NARROWEST_TABLE_WITH_PANES : NARROWEST_WITH_PANES;
  const paneColumns =
    state.panesHidden || isEngine || laneLabelWidth !== undefined || columns < narrowest
      ? 0
      : clamp(Math.round(columns * 0.17), 21, 36);
  const listColumns = paneColumns === 0 ? columns : columns - paneColumns - 1;
  const least =
    state.view === "findings" ? Math.ceil(bodyRows * LONG_DETAIL_SHARE) : Math.round(bodyRows * DETAIL_SHARE);
  const usual = Math.max(least, bodyRows - neededListRows - 1);
  const most = Math.floor(bodyRows * FOCUSED_DETAIL_SHARE);
  const wanted = state.focus === "detail" ? clamp(detailRowsAt(listColumns), usual, most) : usual;
  const detailRows = clamp(wanted, 1, bodyRows - 2);
  return {
    columns,
    rows,
    barRows,
    timelineRows,
    axisLeft: clamp((laneLabelWidth ?? 0) + 2, AXIS_MARGIN, Math.floor(columns / 4)),
    axisRight: AXIS_MARGIN,
    hasBorders,
    bodyRows,
    paneColumns,
    listColumns,
    listRows: bodyRows - detailRows - 1,
    detailRows,
  };
}
