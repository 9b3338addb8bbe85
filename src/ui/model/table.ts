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
};

/**
 * Columns with no `width` share what the others leave, up to `most`. One may show only `from` or `below`
 * a width of the table.
 */
export type Column = { title: string; width?: number; most?: number; right?: boolean; from?: number; below?: number };

/** What the Requests, Patterns, Findings and Story views have in common. */
export type Table = {
  /** How the rows were chosen, above them. */
  heading: Line;
  /** What the figures cover, below them. */
  caveat?: string;
  columns: readonly Column[];
  length: number;
  row(index: number): TableRow;
  /** Where the rows come from, which may still be at work. */
  analysis: { settled: boolean; progress: number; error?: Error };
  /** Shown in place of the rows when there are none. */
  empty: string;
  /** Where the cursor starts, if not on the first row. */
  firstIndex?: number;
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

export const chosenOf = <Option>(options: readonly Option[], steps: number): Option => options[steps % options.length];

export const hasTitles = ({ columns }: Table): boolean => columns.some(({ title }) => title !== "");
