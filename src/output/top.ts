// `kaplore top`, as a table or as JSON Lines.
import type { TopRow, TopTable } from "../analysis/top.ts";
import { NONE } from "../query/tree.ts";
import { dimensionName } from "../store/fields.ts";
import type { Store } from "../store/store.ts";
import { safeJson } from "../util/printable.ts";
import { formatCount, formatDuration } from "../util/units.ts";
import { namedValues } from "./counts.ts";
import { tableLines } from "./table.ts";

/** `groups` are the rows to write, in order. */
export type TopListing = { table: TopTable; groups: Uint32Array; store: Store };

const BARS = "▁▂▃▄▅▆▇█";
const SPARKLINE_BINS = 12;
/** A table of up to this many rows is aligned as a whole. */
const MOST_ALIGNED = 5000;
/** A longer one is aligned in parts, which are short so that they are garbage before V8 moves them to its old space. */
const PART_ROWS = 500;

const timeText = (store: Store, time: number): string | null => (Number.isNaN(time) ? null : store.formatTime(time));

export function* topAsJson({ table, groups, store }: TopListing): Generator<string> {
  for (const group of groups) {
    const { values, time, count, errors, peakPerSecond, p50Ms, p99Ms, maxMs, totalMs, first, last } = table.row(group);
    const row = {
      time: time === undefined ? undefined : timeText(store, time),
      ...namedValues(table.by, values),
      ...{ count, errors, peakPerSecond, p50Ms, p99Ms, maxMs, totalMs },
      first: timeText(store, first),
      last: timeText(store, last),
    };
    yield safeJson(JSON.stringify(row));
  }
}

function sparkline(volume: Uint32Array): string {
  const most = Math.max(...volume);
  return Array.from(volume, (count) => (count ? BARS[Math.ceil((count / most) * BARS.length) - 1] : " ")).join("");
}

type TopColumn = { title: string; isFigure?: true; cell(row: TopRow): string };

function columnsOf({ table, groups, store }: TopListing): TopColumn[] {
  const span = store.timeRange();
  const isOneDay = span && store.formatTime(span.start).slice(0, 10) === store.formatTime(span.end).slice(0, 10);
  const clock = (time = Number.NaN): string =>
    timeText(store, time)
      ?.slice(isOneDay ? 11 : 0, 19)
      .replace("T", " ") ?? "-";
  const count = (title: string, of: (row: TopRow) => number): TopColumn => ({
    title,
    isFigure: true,
    cell: (row) => formatCount(of(row)),
  });
  const duration = (title: string, key: "p50Ms" | "p99Ms" | "maxMs" | "totalMs"): TopColumn => ({
    title,
    isFigure: true,
    cell: (row) => (row.maxMs === null ? "-" : formatDuration(row[key] ?? 0)),
  });
  const hasBuckets = table.row(groups[0]).time !== undefined;
  const when: TopColumn[] = [
    { title: "first", isFigure: true, cell: ({ first }) => clock(first) },
    { title: "when", isFigure: true, cell: ({ volume }) => sparkline(volume(SPARKLINE_BINS)) },
  ];
  return [
    ...(hasBuckets ? [{ title: "time", isFigure: true as const, cell: ({ time }: TopRow) => clock(time) }] : []),
    ...table.by.map((dimension, at) => ({
      title: dimensionName(dimension),
      cell: ({ values }: TopRow) => (at < values.length ? (values[at] ?? NONE) : ""),
    })),
    count("count", (row) => row.count),
    count("errors", (row) => row.errors),
    count("peak/s", (row) => row.peakPerSecond),
    duration("p50", "p50Ms"),
    duration("p99", "p99Ms"),
    duration("max", "maxMs"),
    duration("total", "totalMs"),
    ...(hasBuckets ? [] : when),
  ];
}

/** Names are never cut, as they are there to be copied into the next query. */
export function* topAsText(listing: TopListing): Generator<string> {
  const { table, groups } = listing;
  const columns = groups.length ? columnsOf(listing) : [];
  const isRight = (column: number): boolean => columns[column].isFigure === true;
  const cellsOf = (row: TopRow): string[] => columns.map(({ cell }) => cell(row));
  const step = groups.length > MOST_ALIGNED ? PART_ROWS : MOST_ALIGNED;
  for (let from = 0; from < groups.length; from += step) {
    const rows = Array.from(groups.subarray(from, from + step), (group) => cellsOf(table.row(group)));
    yield* tableLines([columns.map(({ title }) => title), ...rows], { isRight }).slice(from ? 1 : 0);
  }
}
