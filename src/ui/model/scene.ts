// What the screen holds for one state. The views draw it, and control/ consults it: neither changes it.

import type { Selection } from "../../query/selection.ts";
import { type EventRef, timeOf } from "../../store/order.ts";
import { clamp } from "../../util/clamp.ts";
import { sum } from "../../util/collections.ts";
import type { TimeRange } from "../../util/time.ts";
import type { Flight } from "../draw/flight.ts";
import { type AxisFrame, laneLines } from "../draw/lanes.ts";
import { stepsOf } from "../draw/waterfall.ts";
import { isExpanded, type State, type View } from "../state/state.ts";
import type { Size } from "../terminal/painter.ts";
import type { Line } from "../text/line.ts";
import { wrap } from "../text/wrap.ts";
import { type DetailText, detailOf } from "./detail.ts";
import { eachRequestOnce, flightOf } from "./flight.ts";
import { type Layout, layoutOf } from "./layout.ts";
import { type ListColumns, listColumnsOf } from "./list-columns.ts";
import { type EventListing, lastOf, listAround, nearest, tableTopFor } from "./listing.ts";
import { messageRows } from "./messages.ts";
import { type Pane, panesOf } from "./panes.ts";
import type { Results } from "./results.ts";
import { type EventRun, type EventWalk, type RunKey, runAround, runsBeyond } from "./runs.ts";
import { bannerOf } from "./status.ts";
import { hasTitles, type Table, type TableRow } from "./table.ts";
import { tableFor } from "./tables.ts";
import { timeWindow } from "./time-window.ts";

/** A table's heading and the titles of its columns. */
const TABLE_HEAD_ROWS = 2;
/** Lanes leave the rest of the list to the rows below them. */
const LANES_SHARE = 0.62;

const LONG_DETAIL_VIEWS: readonly View[] = ["findings", "story", "history"];

/** With one to spare. A lane takes a row for each of its findings at most. */
function rowsNeededBy({ length, picture }: Table): number {
  const laneRows = sum(picture?.lanes ?? [], ({ findings }) => Math.max(1, findings.length));
  return Math.max(laneRows + TABLE_HEAD_ROWS + length + 1, Math.ceil(laneRows / LANES_SHARE));
}

export class Scene {
  readonly results: Results;
  readonly state: State;
  /** Whether the log is being followed, or was until it ended. */
  readonly wasLive: boolean;
  readonly layout: Layout;
  readonly banner: Line | undefined;
  readonly table: Table | undefined;
  readonly flight: Flight | undefined;
  readonly #runKey: RunKey;
  #listing: EventListing | undefined;
  #laneRows: Line[] | undefined;

  constructor(results: Results, state: State, size: Size, wasLive: boolean) {
    this.results = results;
    this.state = state;
    this.wasLive = wasLive;
    this.banner = bannerOf(results.store);
    this.table = tableFor(results, state, size);
    this.flight = state.view === "events" && !state.context ? flightOf(results) : undefined;
    const patterns = results.patternKeys(state.folding && !this.flight);
    // In context, a match is not folded in with what the query hides.
    this.#runKey = (position) =>
      patterns?.of(position)?.concat(state.context ? ` ${results.matches.has(position)}` : "");
    this.layout = layoutOf(size, state, {
      hasBanner: this.banner !== undefined,
      isTabular: this.table !== undefined || this.flight !== undefined,
      laneLabelWidth: this.table?.picture?.labelWidth,
      neededListRows: this.table && LONG_DETAIL_VIEWS.includes(state.view) ? rowsNeededBy(this.table) : undefined,
      detailRowsAt: (width) => this.#detailAt(width).lines.length,
    });
  }

  get isLive(): boolean {
    return this.wasLive && !this.results.store.ended;
  }

  /** The events that the list is of. */
  get listed(): Selection {
    return this.state.context ? this.results.everything : this.results.matches;
  }

  /** Those of them that get a row. */
  get selection(): EventWalk {
    return this.flight ? eachRequestOnce(this.results) : this.listed;
  }

  /** The rows that events, or a table's rows, can take. */
  get rows(): number {
    const taken = this.table
      ? this.laneRows.length + 1 + Number(hasTitles(this.table)) + Number(this.table.caveat !== undefined)
      : Number(this.flight !== undefined);
    return Math.max(1, this.layout.listRows - taken);
  }

  get listing(): EventListing {
    const { table, event, selection, state } = this;
    if (table || !event) return { items: [] };
    this.#listing ??= listAround(this, runAround(selection, event, this.#runKey), state.cursorRow);
    return this.#listing;
  }

  get tableIndex(): number {
    return Math.max(0, Math.min(this.state.tableIndex ?? this.table?.firstIndex ?? 0, (this.table?.length ?? 0) - 1));
  }

  /** The first row shown of the table. */
  get tableTop(): number {
    const { state, tableIndex, table, rows } = this;
    return tableTopFor(
      state.tableIndex === undefined ? tableIndex : state.tableTop,
      tableIndex,
      table?.length ?? 0,
      rows,
    );
  }

  get tableRow(): TableRow | undefined {
    return this.table?.length ? this.table.row(this.tableIndex) : undefined;
  }

  /** The event under the cursor, in any view. */
  get event(): EventRef | undefined {
    if (this.table) return this.tableRow?.event;
    return this.state.tailing ? lastOf(this.selection) : nearest(this.selection, this.state.cursor);
  }

  get panes(): Pane[] {
    return this.layout.paneColumns === 0 ? [] : panesOf(this.results, this.state);
  }

  get detail(): DetailText {
    return this.#detailAt(this.layout.listColumns);
  }

  /** The first row shown of the detail. */
  get detailTop(): number {
    const { lines, hitRow } = this.detail;
    const rows = this.layout.detailRows;
    return clamp(
      this.state.detailTop ?? (hitRow < rows ? 0 : hitRow - Math.floor((rows - 1) / 2)),
      0,
      lines.length - rows,
    );
  }

  /** When the event under the cursor happened, or the row's first episode began. NaN if there is neither. */
  get cursorTime(): number {
    const { event, table } = this;
    return event ? timeOf(event) : (table?.survey?.time ?? this.tableRow?.episodes?.[0]?.start ?? Number.NaN);
  }

  get timeWindow(): TimeRange | undefined {
    const { cursorTime: cursor, results, state, isLive } = this;
    if (this.table?.survey) return this.table.survey.range;
    return timeWindow(results, { zoom: state.zoom, cursor, isLive, focus: this.table?.picture?.focus });
  }

  /** Where the timeline's axis lies. Nothing if the log has no times. */
  get axisFrame(): AxisFrame | undefined {
    const { columns, axisLeft: left, axisRight: right } = this.layout;
    const axis = this.timeWindow;
    return axis && { axis, left, right, width: columns - left - right };
  }

  get laneRows(): Line[] {
    const [picture, frame] = [this.table?.picture, this.table?.picture && this.axisFrame];
    if (!picture || !frame) return [];
    const mostRows = Math.floor(this.layout.listRows * LANES_SHARE);
    this.#laneRows ??= laneLines(picture.lanes, frame, mostRows, picture.cursorAt(this.tableIndex));
    return this.#laneRows;
  }

  get columns(): ListColumns {
    const { results, layout } = this;
    return results.cached(`columns ${layout.listColumns}`, () => listColumnsOf(results, layout.listColumns));
  }

  runsBeyond(run: EventRun, backward: boolean): Iterable<EventRun> {
    return runsBeyond(this.selection, run, backward, this.#runKey);
  }

  messageRows(run: EventRun): Line[] {
    const { results, state, layout } = this;
    const look = `${layout.listColumns} ${state.wrapping} ${state.shift} ${isExpanded(state, run.ref)}`;
    return results.cached(`message ${results.keyOf(run.ref)} ${run.count} ${look}`, () =>
      messageRows(results, state, run, this.columns),
    );
  }

  heightOf(run: EventRun): number {
    const trace = isExpanded(this.state, run.ref) ? this.results.read(run.ref).event.trace : undefined;
    const own = this.state.wrapping && !this.flight ? this.messageRows(run).length : 1;
    return Math.min(this.rows, own + (trace ? stepsOf(trace).length : 0));
  }

  #detailAt(columns: number): DetailText {
    const { tableRow, event, results } = this;
    const width = columns - 2;
    if (event && !tableRow) return detailOf(results, event, width);
    const lines = (tableRow?.detail() ?? []).flatMap((line) => wrap(line, width));
    return { caption: tableRow?.caption ?? [], lines, hitRow: -1 };
  }
}
