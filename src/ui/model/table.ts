import type { EngineSummary, ServerChoice } from "../../sources/engine/overview.ts";
import type { EventRef } from "../../store/order.ts";
import type { TimeRange } from "../../util/time.ts";
import type { StoryCursor, StoryLane } from "../draw/lanes.ts";
import { gap, joined, type Line, span } from "../text/line.ts";
import { BOLD, CYAN, DIM, UNDERLINE } from "../text/style.ts";

export type TableRow = {
  /** One for each column. */
  cells: readonly Line[];
  caption: readonly Line[];
  /** For the detail pane, which wraps it. */
  detail(): Line[];
  /** The terms that select the row's events. */
  query?: string;
  /** The row's own event, if it is just one. */
  event?: EventRef;
  /** The one of its events on which they open. */
  example?: EventRef;
  /** When it happened, to be marked on the timeline. */
  episodes?: readonly TimeRange[];
  /** What it is saved as in JSON Lines, unless its table prints itself. */
  json?(): object;
};

/**
 * Columns with no `width` share what the others leave, between `least` and `most`. One may show only `from` or `below`
 * a width of the table.
 */
export type Column = {
  title: string;
  width?: number;
  least?: number;
  most?: number;
  right?: boolean;
  from?: number;
  below?: number;
};

/** An engine's counts of one server over a range, and the cursor's time. `summary` is unset until they have come. */
export type EngineSurvey = { range: TimeRange; time: number; server: ServerChoice; summary?: EngineSummary };

export type Orders<Order extends string = string> = { options: readonly Order[]; chosen: Order };

/** What every view but the list of events has in common. */
export type Table = {
  /** How the rows were chosen, above them. */
  heading: Line;
  /** Shown where the heading does not fit. */
  briefHeading?: Line;
  /** `o` steps through them. */
  orders?: Orders;
  /** The words after `kaplore` that print the table, given the inputs and the query. */
  command: readonly string[];
  /** The lines that this command prints. Without it, the table is saved as its rows have it. */
  print?(format: "text" | "json"): Iterable<string>;
  /** What the figures cover, below them. */
  caveat?: string;
  columns: readonly Column[];
  length: number;
  row(index: number): TableRow;
  /** Where the rows come from, which may still be at work. */
  analysis: { settled: boolean; progress?: number; error?: Error };
  /** Shown in place of the rows when there are none. */
  empty: string;
  /** Where the cursor starts, if not on the first row. */
  firstIndex?: number;
  /** Takes the place of the log's own events in the timeline. */
  survey?: EngineSurvey;
  /** Lanes to draw above the rows, and the time that the timeline shows for them. */
  picture?: {
    lanes: StoryLane[];
    labelWidth: number;
    focus?: TimeRange;
    cursorAt(index: number): StoryCursor | undefined;
  };
};

/** A choice that a key steps through: every option, with the one in force standing out. */
export const choiceLine = (label: string, options: readonly string[], chosen: string): Line => [
  span(`${label} `, DIM),
  ...joined(
    options.map((option) => [span(option, option === chosen ? CYAN | BOLD | UNDERLINE : DIM)]),
    gap(1),
  ),
];

export type OrderedTable = Omit<Table, "heading" | "empty"> & { orders: Orders };

/** The first is the default. */
export const orderAmong = <Order extends string>(
  options: readonly Order[],
  wanted: string | undefined,
): Orders<Order> => ({
  options,
  chosen: options.find((option) => option === wanted) ?? options[0],
});

export const hasTitles = ({ columns }: Table): boolean => columns.some(({ title }) => title !== "");
