// What the screen holds for one state. The views draw it, and control/ consults it: neither changes it.
import type { Selection } from "../../query/selection.ts";
import { type EventRef, sameEvent } from "../../store/order.ts";
import { eventCaption, eventDetail } from "../draw/event-detail.ts";
import type { Flight } from "../draw/flight.ts";
import { stepsOf } from "../draw/waterfall.ts";
import type { State } from "../state/state.ts";
import type { Size } from "../terminal/painter.ts";
import { highlight, highlightAll, type Line, textOf } from "../text/line.ts";
import { MATCH } from "../text/style.ts";
import { wrap } from "../text/wrap.ts";
import { flightOf } from "./flight.ts";
import { type Layout, layoutOf } from "./layout.ts";
import { type Listing, lastOf, listAround, nearest } from "./listing.ts";
import { type Pane, panesOf } from "./panes.ts";
import type { Results } from "./results.ts";
import { bannerOf } from "./status.ts";
import type { Table, TableRow } from "./table.ts";
import { tableFor } from "./tables.ts";

/** A table's heading and the titles of its columns. */
const TABLE_HEAD_ROWS = 2;

/** How many characters of an event the detail pane wraps: with the focus, and as the cursor merely passes. */
const MOST_READ = 1_000_000;
const MOST_GLANCED = 20_000;

type Detail = { caption: readonly Line[]; lines: Line[] };

export class Scene {
  readonly results: Results;
  readonly state: State;
  /** Whether the log is being followed, or was until it ended. */
  readonly wasLive: boolean;
  readonly layout: Layout;
  readonly banner: Line | undefined;
  readonly table: Table | undefined;
  readonly flight: Flight | undefined;
  #listing: Listing | undefined;

  constructor(results: Results, state: State, size: Size, wasLive: boolean) {
    this.results = results;
    this.state = state;
    this.wasLive = wasLive;
    this.banner = bannerOf(results.store);
    this.table = tableFor(results, state);
    this.flight = state.view === "events" && !state.context ? flightOf(results) : undefined;
    const shortListRows = state.view === "findings" ? (this.table?.length ?? 0) + TABLE_HEAD_ROWS + 1 : undefined;
    this.layout = layoutOf(size, state, {
      hasBanner: this.banner !== undefined,
      isTabular: this.table !== undefined || this.flight !== undefined,
      shortListRows,
      detailRowsAt: (width) => this.#detailAt(width).lines.length,
    });
  }

  get isLive(): boolean {
    return this.wasLive && !this.results.store.ended;
  }

  /** What the list walks through. */
  get selection(): Selection {
    return this.state.context ? this.results.everything : this.results.matches;
  }

  /** The rows that events, or a table's rows, can take. */
  get rows(): number {
    const taken = this.table
      ? TABLE_HEAD_ROWS + Number(this.table.caveat !== undefined)
      : Number(this.flight !== undefined);
    return Math.max(1, this.layout.listRows - taken);
  }

  get listing(): Listing {
    const { table, event, selection, state, rows } = this;
    if (table || !event) return { items: [] };
    this.#listing ??= listAround(selection, event, state.cursorRow, rows, (ref) => this.heightOf(ref));
    return this.#listing;
  }

  get tableIndex(): number {
    return Math.max(0, Math.min(this.state.tableIndex, (this.table?.length ?? 0) - 1));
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

  get detail(): Detail {
    return this.#detailAt(this.layout.listColumns);
  }

  #detailAt(columns: number): Detail {
    const width = columns - 2;
    const wrapped = (lines: Line[]): Line[] => lines.flatMap((line) => wrap(line, width));
    const { tableRow, event: ref, results } = this;
    if (tableRow) return { caption: tableRow.caption, lines: wrapped(tableRow.detail()) };
    if (!ref) return { caption: [], lines: [] };
    const { event, text } = results.read(ref);
    const most = this.state.focus === "detail" ? MOST_READ : MOST_GLANCED;
    const lines = results.cached(`detail ${results.keyOf(ref)} ${width} ${most}`, () =>
      wrapped(highlightAll(eventDetail(event, text, most), results.matches.highlights, MATCH)),
    );
    return { caption: eventCaption(event), lines };
  }

  highlighted(line: Line): Line {
    return highlight(line, this.results.matches.highlights(textOf(line)), MATCH);
  }

  isExpanded(ref: EventRef): boolean {
    return this.state.allExpanded !== this.state.toggled.some((other) => sameEvent(other, ref));
  }

  heightOf(ref: EventRef): number {
    const trace = this.isExpanded(ref) ? this.results.read(ref).event.trace : undefined;
    return trace ? Math.min(this.rows, 1 + stepsOf(trace).length) : 1;
  }
}
