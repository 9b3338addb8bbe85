// Requests in groups: `kaplore top`, on screen.
import { type TopOptions, type TopRow, type TopTable, topRequests } from "../../analysis/top.ts";
import type { TopOrder } from "../../analysis/top-orders.ts";
import { columnsOf } from "../../output/cells.ts";
import { topAsJson, topAsText } from "../../output/top.ts";
import { NONE } from "../../query/tree.ts";
import { type Dimension, dimensionName } from "../../store/fields.ts";
import { SECOND } from "../../util/time.ts";
import { formatCount, formatDuration, plural } from "../../util/units.ts";
import { instant, sparkline } from "../draw/charts.ts";
import { labelled } from "../draw/event-detail.ts";
import { codeSpan, durationSpan, shortUser } from "../draw/request.ts";
import type { State } from "../state/state.ts";
import { gap, joined, type Line, span, textOf } from "../text/line.ts";
import { AMBER, BOLD, CYAN, DIM } from "../text/style.ts";
import { readGrouping } from "./grouping.ts";
import { requestsCounted } from "./request-list.ts";
import type { Results } from "./results.ts";
import { type Column, type OrderedTable, orderAmong, type TableRow } from "./table.ts";

const ORDERS: readonly TopOrder[] = ["count", "errors", "peak", "p50", "p99", "max", "time"];
const SPARKLINE_WIDTH = 12;
/** So many rows decide the columns. */
const MOST_MEASURED = 50;

const sharesOf = ({ waits }: TopRow): Line =>
  joined(waits.map(({ component, share }) => [span(component, CYAN), span(` ${Math.round(share * 100)}%`)]));

const latency = (ms: number | null): Line => (ms === null ? [span("-", DIM)] : [durationSpan(ms)]);

function figureColumns(
  { count }: TopTable,
  hasWaits: boolean,
  hasBuckets: boolean,
): (Column & { cell(row: TopRow): Line })[] {
  const width = Math.max(6, formatCount(count).length);
  const figure = { width: 6, right: true };
  return [
    { ...figure, title: "count", width, cell: (row) => [span(formatCount(row.count))] },
    { ...figure, title: "errors", width, cell: ({ errors }) => [span(formatCount(errors), errors ? AMBER : DIM)] },
    { ...figure, title: "peak/s", cell: (row) => [span(formatCount(row.peakPerSecond))] },
    { ...figure, title: "p50", from: 90, cell: (row) => latency(row.p50Ms) },
    { ...figure, title: "p99", cell: (row) => latency(row.p99Ms) },
    { ...figure, title: "max", from: 100, cell: (row) => latency(row.maxMs) },
    {
      title: "when",
      width: SPARKLINE_WIDTH,
      from: hasBuckets ? Number.POSITIVE_INFINITY : 70,
      cell: (row) => [span(sparkline(row.volume(SPARKLINE_WIDTH), SPARKLINE_WIDTH), CYAN)],
    },
    ...(hasWaits ? [{ title: "time went to", from: 120, least: 12, most: 36, cell: sharesOf }] : []),
  ];
}

function labelOf({ times }: Results, by: readonly Dimension[], { values, time }: TopRow, isShort: boolean): Line {
  const named = values.map((value, at): Line => {
    if (value === null) return by[at] === "user" && values.length > 1 ? [] : [span(NONE, DIM)];
    if (by[at] === "code") return [codeSpan(Number(value))];
    return [span(isShort && (by[at] === "user" || by[at] === "as") ? shortUser(value) : value)];
  });
  return joined([time === undefined ? [] : [span(times.moment(time))], ...named], gap(1));
}

function detailOf({ times }: Results, row: TopRow, query: string): Line[] {
  const latencies = Object.entries({ p50: row.p50Ms, p99: row.p99Ms, max: row.maxMs, total: row.maxMs && row.totalMs });
  return [
    joined([
      [span(plural(row.count, "request"))],
      [span(row.errors ? plural(row.errors, "error") : "", AMBER)],
      [span(`at most ${formatCount(row.peakPerSecond)} a second`)],
      [span(Number.isNaN(row.first) ? "" : times.range({ start: row.first, end: row.last }))],
    ]),
    joined(latencies.map(([name, ms]) => labelled(name, ms === null ? undefined : formatDuration(ms)))),
    row.waits.length > 0 ? [span("time went to ", DIM), ...sharesOf(row)] : [],
    labelled("query", query),
  ].filter((line) => line.length > 0);
}

/** A bucket goes by when its requests arrived, and a query by when they ended, so the two differ a little at the edges. */
function queryOf({ store }: Results, { query, time = Number.NaN }: TopRow, { everyMs = 0 }: TopOptions): string {
  // The view itself keeps to requests.
  const terms = query.replace(/^is:request ?/, "");
  if (Number.isNaN(time)) return terms;
  return `${terms} since:${store.formatTime(time, 3)} until:${store.formatTime(time + everyMs - 1, 3)}`.trim();
}

function commandOf({ by, everyMs }: TopOptions, order: string): string[] {
  return [
    "top",
    ...(by ? ["--by", by.map(dimensionName).join() || "none"] : []),
    ...(everyMs ? ["--every", `${everyMs / SECOND}s`] : []),
    ...(order === "count" && !everyMs ? [] : ["--sort", order]),
  ];
}

export function groupsTable(results: Results, state: State, grouping: string): OrderedTable {
  const options = readGrouping(grouping);
  const withWaits = results.records.trace > 0;
  const analysis = results.analysis(`requests ${grouping} ${withWaits}`, (of) =>
    topRequests(of, { ...options, withWaits }),
  );
  const table = analysis.value;
  const orders = orderAmong(options.everyMs ? [...new Set(["time" as const, ...ORDERS])] : ORDERS, state.order);
  const groups = results.cached(`groups ${grouping} ${orders.chosen}`, () => table.ordered(orders.chosen));
  const title = [...(options.everyMs ? ["time"] : []), ...table.by.map(dimensionName)].join(", ");
  const first = results.cached(`first groups ${grouping} ${orders.chosen}`, () =>
    Array.from(groups.subarray(0, MOST_MEASURED), table.row),
  );
  const widest = Math.max(
    ...[title, ...first.map((group) => textOf(labelOf(results, table.by, group, true)))].map(columnsOf),
  );
  const hasWaits = first.some(({ waits }) => waits.length > 0);
  const figures = figureColumns(table, hasWaits, options.everyMs !== undefined);
  const row = (index: number): TableRow => {
    const group = table.row(groups[index]);
    const query = queryOf(results, group, options);
    return {
      cells: [labelOf(results, table.by, group, true), ...figures.map(({ cell }) => cell(group))],
      caption: [[span(textOf(labelOf(results, table.by, group, false)), BOLD)]],
      detail: () => detailOf(results, group, query),
      query,
      episodes: Number.isNaN(group.first) ? [] : [instant(group.first)],
    };
  };
  return {
    analysis,
    orders,
    caveat: requestsCounted(table.count, table.tracedOnly),
    columns: [{ title, most: widest, least: Math.min(widest, 16) }, ...figures],
    length: groups.length,
    row,
    command: commandOf(options, orders.chosen),
    print: (format) => (format === "json" ? topAsJson : topAsText)({ table, groups, store: results.store }),
  };
}
