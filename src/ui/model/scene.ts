// What the screen holds for one state. The views draw it, and the reducer consults it: neither changes it.
import type { Selection } from "../../query/selection.ts";
import { type EventRef, sameEvent } from "../../store/order.ts";
import { eventCaption, eventDetail } from "../draw/event-detail.ts";
import { stepsOf } from "../draw/waterfall.ts";
import type { State } from "../state/state.ts";
import type { Size } from "../terminal/painter.ts";
import { type Line, mark, textOf } from "../text/line.ts";
import { MATCH } from "../text/style.ts";
import { wrap } from "../text/wrap.ts";
import { type Flight, flightOf } from "./flight.ts";
import { type Layout, layoutOf } from "./layout.ts";
import { type Listing, lastOf, listAround, nearest } from "./listing.ts";
import { type Pane, panesOf } from "./panes.ts";
import type { Results } from "./results.ts";
import { bannerOf } from "./status.ts";
import type { Table, TableRow } from "./table.ts";
import { tableFor } from "./tables.ts";

/** A table's heading and the titles of its columns. */
const TABLE_HEAD_ROWS = 2;

export class Scene {
  readonly layout: Layout;
  readonly banner: Line | undefined;
  readonly table: Table | undefined;
  readonly flight: Flight | undefined;
  #listed: Listing | undefined;

  constructor(
    readonly results: Results,
    readonly state: State,
    size: Size,
    /** Whether the log is being followed, or was until it ended. */
    readonly wasLive: boolean,
  ) {
    this.banner = bannerOf(results.store);
    this.table = tableFor(results, state);
    this.flight = state.view === "events" && !state.context ? flightOf(results) : undefined;
    const shortListRows = state.view === "findings" ? (this.table?.length ?? 0) + TABLE_HEAD_ROWS + 1 : undefined;
    this.layout = layoutOf(size, state, { hasBanner: this.banner !== undefined, shortListRows });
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
    if (this.#listed) return this.#listed;
    const { tailing, cursor, cursorRow } = this.state;
    const ref = tailing ? lastOf(this.selection) : nearest(this.selection, cursor);
    this.#listed = ref
      ? listAround(this.selection, ref, cursorRow, this.rows, (at) => this.heightOf(at))
      : { blocks: [] };
    return this.#listed;
  }

  get tableIndex(): number {
    return Math.max(0, Math.min(this.state.tableIndex, (this.table?.length ?? 0) - 1));
  }

  get tableRow(): TableRow | undefined {
    return this.table?.length ? this.table.row(this.tableIndex) : undefined;
  }

  /** The event under the cursor, in any view. */
  get event(): EventRef | undefined {
    return this.table ? this.tableRow?.event : this.listing.cursor?.ref;
  }

  get panes(): Pane[] {
    return this.layout.paneColumns === 0 ? [] : panesOf(this.results, this.state);
  }

  get detail(): { caption: readonly Line[]; lines: Line[] } {
    const width = this.layout.listColumns - 2;
    const wrapped = (lines: Line[]): Line[] => lines.flatMap((line) => wrap(line, width));
    const { tableRow, event: ref, results } = this;
    if (tableRow) return { caption: tableRow.caption, lines: wrapped(tableRow.detail()) };
    if (!ref) return { caption: [], lines: [] };
    const { event, text } = results.read(ref);
    const lines = results.remember(`detail ${results.keyOf(ref)} ${width}`, () =>
      wrapped(eventDetail(event, text).map((line) => this.highlighted(line))),
    );
    return { caption: eventCaption(event), lines };
  }

  highlighted(line: Line): Line {
    return mark(line, this.results.matches.highlights(textOf(line)), MATCH);
  }

  isExpanded(ref: EventRef): boolean {
    return this.state.allExpanded !== this.state.toggled.some((other) => sameEvent(other, ref));
  }

  heightOf(ref: EventRef): number {
    const trace = this.isExpanded(ref) ? this.results.read(ref).event.trace : undefined;
    return trace ? Math.min(this.rows, 1 + stepsOf(trace).length) : 1;
  }
}
