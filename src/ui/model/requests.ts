// The Requests view: in groups, as `kaplore top` prints them, or one by one.
import type { State } from "../state/state.ts";
import { gap, type Line } from "../text/line.ts";
import { GROUPINGS, groupingOf, SINGLE } from "./grouping.ts";
import { groupsTable } from "./request-groups.ts";
import { singlesTable } from "./request-list.ts";
import type { Results } from "./results.ts";
import { choiceLine, type Table } from "./table.ts";

export function requestsTable(results: Results, state: State): Table {
  const grouping = groupingOf(results, state);
  const table = grouping === SINGLE ? singlesTable(results, state) : groupsTable(results, state, grouping);
  const choices = [
    { label: "by", options: [...new Set([...GROUPINGS, grouping])], chosen: grouping },
    { label: "order", ...table.orders },
  ];
  const headingOf = (isBrief: (label: string) => boolean): Line =>
    choices.flatMap(({ label, options, chosen }, at) => [
      gap(at * 4),
      ...choiceLine(label, isBrief(label) ? [chosen] : options, chosen),
    ]);
  return {
    ...table,
    heading: headingOf(() => false),
    briefHeading: headingOf((label) => label === "order"),
    empty: results.query
      ? "No request matches. Esc clears the query."
      : "This log has no traces, request lines or audit records.",
  };
}
