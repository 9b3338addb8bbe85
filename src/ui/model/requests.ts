// The Requests view: the slowest one by one, or in groups.
import { listRequests } from "../../analysis/requests.ts";
import { type TopRow, topRequests } from "../../analysis/top.ts";
import { NONE } from "../../query/tree.ts";
import { compareEvents, type EventRef, isKept, timeOf } from "../../store/order.ts";
import { formatCount, formatDuration, plural } from "../../util/units.ts";
import { eventCaption, eventDetail, labelled } from "../draw/event-detail.ts";
import { durationSpan, subjectOf } from "../draw/summary.ts";
import type { State } from "../state/state.ts";
import { gap, joined, type Line, span } from "../text/line.ts";
import { BOLD, CYAN, DIM, MAGENTA } from "../text/style.ts";
import type { Results } from "./results.ts";
import { type Column, choiceLine, chosenOf, type Table, type TableRow } from "./table.ts";

const SINGLE_COLUMNS: Column[] = [
  { title: "took", width: 7, right: true },
  { title: "component", width: 11 },
  { title: "namespace", width: 18, from: 110 },
  { title: "request" },
];

const figure = (title: string): Column => ({ title, width: 7, right: true });

const GROUP_FIELDS = {
  resource: ["verb", "resource"],
  client: ["agent"],
  user: ["user"],
  namespace: ["namespace"],
} as const;
const GROUPINGS = ["single", "resource", "client", "user", "namespace"] as const;
const GROUP_ORDERS = ["max", "p99", "p50", "count"] as const;
const SINGLE_ORDERS = ["slowest", "time"] as const;

function singleRow(results: Results, ref: EventRef): TableRow {
  const { event, text } = results.read(ref);
  return {
    cells: [
      [span(results.times.moment(timeOf(ref), true), DIM)],
      [durationSpan(results.durationOf(ref))],
      [span(event.component ?? "", CYAN)],
      [span(event.namespace ?? "", MAGENTA)],
      subjectOf(event),
    ],
    caption: eventCaption(event),
    detail: () => eventDetail(event, text),
    event: ref,
  };
}

function groupRow({ values, query, count, p50Ms, p99Ms, maxMs, waits }: TopRow): TableRow {
  const label = values.map((value, at) => value ?? (at ? "(no resource)" : NONE)).join(" ");
  const latencies = Object.entries({ p50: p50Ms, p99: p99Ms, max: maxMs });
  const shares = joined(
    waits.map(({ component, share }) => [span(component, CYAN), span(` ${Math.round(share * 100)}%`)]),
  );
  const figures = latencies.flatMap(([name, ms]) => (ms === null ? [] : [labelled(name, formatDuration(ms))]));
  return {
    cells: [
      [span(label)],
      [span(formatCount(count))],
      ...latencies.map(([, ms]) => (ms === null ? [] : [durationSpan(ms)])),
      shares,
    ],
    caption: [[span(label, BOLD)]],
    detail: (): Line[] => [
      joined([[span(plural(count, "request"))], ...figures]),
      ...(waits.length > 0 ? [[span("time went to ", DIM), ...shares]] : []),
      labelled("query", query),
    ],
    query,
  };
}

export function requestsTable(results: Results, state: State): Table {
  const grouping = chosenOf(GROUPINGS, state.grouping);
  const analysis =
    grouping === "single"
      ? results.analysis("requests", listRequests)
      : results.analysis(`requests ${grouping}`, (of) =>
          topRequests(of, { by: GROUP_FIELDS[grouping], withWaits: true }),
        );
  const { value } = analysis;
  const { tracedOnly } = value;
  const count = "slowest" in value ? value.finished : value.count;
  const heading = (orders: readonly string[]): Line => [
    ...choiceLine("by", GROUPINGS, grouping),
    gap(4),
    ...choiceLine("order", orders, chosenOf(orders, state.requestOrder)),
  ];
  const counted = plural(count, "request");
  const common = {
    analysis,
    caveat: tracedOnly ? `${counted}: only those slow enough to be traced, not all traffic` : counted,
    empty: results.query
      ? "No request matches. Esc clears the query."
      : "This log has no traces, request lines or audit records.",
  };
  if ("slowest" in value) {
    // The analysis can lag behind a followed log that is letting its oldest events go.
    const refs = value.slowest.map(({ record, trace }) => trace ?? record).filter(isKept);
    if (chosenOf(SINGLE_ORDERS, state.requestOrder) === "time") refs.sort(compareEvents);
    return {
      ...common,
      caveat: refs.length < count ? `The slowest ${formatCount(refs.length)} of ${common.caveat}` : common.caveat,
      heading: heading(SINGLE_ORDERS),
      columns: [{ title: "ended", width: results.times.width(true) }, ...SINGLE_COLUMNS],
      length: refs.length,
      row: (index) => singleRow(results, refs[index]),
    };
  }
  const order = chosenOf(GROUP_ORDERS, state.requestOrder);
  const sorted = results.cached(`groups ${grouping} ${order}`, () => value.ordered(order));
  return {
    ...common,
    heading: heading(GROUP_ORDERS),
    columns: [
      { title: grouping === "resource" ? "verb and resource" : grouping, most: 48 },
      { ...figure("count"), width: Math.max(5, formatCount(count).length) },
      ...["p50", "p99", "max"].map(figure),
      { title: "time went to" },
    ],
    length: sorted.length,
    row: (index) => groupRow(value.row(sorted[index])),
  };
}
