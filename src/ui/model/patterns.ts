// The Patterns view: events that differ only in their values, one row each.
import { foldPatterns, type Pattern } from "../../analysis/patterns.ts";
import { SEVERITIES } from "../../decode/format.ts";
import { formatCount, plural } from "../../util/units.ts";
import { sparkline } from "../draw/charts.ts";
import { labelled } from "../draw/event-detail.ts";
import { SEVERITY_STYLES, severityLetter } from "../draw/summary.ts";
import type { State } from "../state/state.ts";
import { joined, type Line, span } from "../text/line.ts";
import { CYAN, DIM, PLAIN } from "../text/style.ts";
import type { Results } from "./results.ts";
import { choiceLine, orderAmong, type Table, type TableRow } from "./table.ts";

const rankOf = ({ severity }: Pattern): number => SEVERITIES.indexOf(severity);

const ORDERS: Record<string, (a: Pattern, b: Pattern) => number> = {
  count: (a, b) => b.count - a.count,
  rarity: (a, b) => a.count - b.count || rankOf(b) - rankOf(a),
  severity: (a, b) => rankOf(b) - rankOf(a) || b.count - a.count,
};

const SPARKLINE_WIDTH = 16;

const templateLine = (template: string): Line =>
  template.split(/([…*])/).map((part, index) => span(part, index % 2 === 1 ? CYAN : PLAIN));

function rowOf(
  { store, times }: Results,
  { template, query, count, severity, first, last, volume }: Pattern,
): TableRow {
  const [from, to] = [first, last].map((time) => (Number.isFinite(time) ? store.formatTime(time) : ""));
  return {
    cells: [
      [span(formatCount(count))],
      [severityLetter(severity)],
      [span(sparkline(volume, SPARKLINE_WIDTH), SEVERITY_STYLES[severity] || CYAN)],
      [span(times.moment(first), DIM)],
      [span(times.moment(last), DIM)],
      templateLine(template),
    ],
    caption: [[span(severity, SEVERITY_STYLES[severity])], [span(plural(count, "event"))]],
    detail: () => [templateLine(template), joined([labelled("first", from), labelled("last", to)])],
    query,
    json: () => ({ pattern: template, severity, count, first: from || null, last: to || null }),
  };
}

export function patternsTable(results: Results, state: State): Table {
  const analysis = results.analysis("patterns", foldPatterns);
  const orders = orderAmong(Object.keys(ORDERS), state.order);
  const order = orders.chosen;
  const patterns = results.cached(`patterns ${order}`, () => analysis.value.toSorted(ORDERS[order]));
  return {
    analysis,
    orders,
    command: ["--count-by", "pattern"],
    heading: choiceLine("order", orders.options, order),
    caveat: `${plural(results.matches.count, "event")} in ${plural(patterns.length, "pattern")}`,
    columns: [
      { title: "count", width: Math.max(5, formatCount(results.matches.count).length), right: true },
      { title: "", width: 1 },
      { title: "when", width: SPARKLINE_WIDTH, from: 60 },
      { title: "first", width: results.times.width(), from: 110 },
      { title: "last", width: results.times.width(), from: 110 },
      { title: "pattern" },
    ],
    length: patterns.length,
    row: (index) => rowOf(results, patterns[index]),
    empty: results.query ? "No event matches. Esc clears the query." : "There are no events.",
  };
}
