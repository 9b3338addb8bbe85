// What the keys do to a table and its rows.
import { objectOf } from "../../analysis/history/history.ts";
import { joinQueries } from "../../query/edit.ts";
import { parseLeniently } from "../../query/grammar.ts";
import type { EventRef } from "../../store/order.ts";
import { GROUPINGS, groupingOf, groupingWithin, SINGLE } from "../model/grouping.ts";
import type { Scene } from "../model/scene.ts";
import type { Action } from "../state/actions.ts";
import { isExpanded } from "../state/state.ts";
import { pause, say, visit } from "./steps.ts";

const LATENCY_ORDERS = ["p50", "p99", "max"];

const after = (options: readonly string[], chosen: string): string =>
  options[(options.indexOf(chosen) + 1) % options.length];

export const regroup = ({ results, state }: Scene): Action[] => [
  { type: "setGrouping", grouping: after(GROUPINGS, groupingOf(results, state)) },
];

export const reorder = ({ table }: Scene): Action[] =>
  table?.orders ? [{ type: "setOrder", order: after(table.orders.options, table.orders.chosen) }] : [];

/** From a group of requests to the groups within it, and at last to the requests themselves. */
function drill(scene: Scene, query: string): Action[] {
  const { state, results, table } = scene;
  const within = groupingWithin(parseLeniently(query, { fuzzy: false }).query);
  const grouping = within === groupingOf(results, state) ? SINGLE : within;
  const isByLatency = LATENCY_ORDERS.includes(table?.orders?.chosen ?? "");
  const order = grouping !== SINGLE ? state.order : isByLatency ? "slowest" : "time";
  return [{ type: "visit", to: { view: "requests", query, grouping, order } }];
}

export function openRow(scene: Scene): Action[] {
  const { state, tableRow } = scene;
  const { query, event, example } = tableRow ?? {};
  if (query !== undefined) {
    const narrowed = joinQueries(state.query, query);
    return state.view === "requests"
      ? drill(scene, narrowed)
      : visit(scene, narrowed, example, state.view !== "patterns");
  }
  if (!event) return [];
  const expand: Action[] = isExpanded(state, event) ? [] : [{ type: "toggleTrace", ref: event }];
  return [...expand, ...visit(scene, state.query, event)];
}

export function hideRow({ state, tableRow }: Scene): Action[] {
  const query = tableRow?.query;
  if (!query) return [];
  const isOneTerm = parseLeniently(query, { fuzzy: false }).query.terms.length === 1 && !query.startsWith("-");
  return [{ type: "setQuery", query: joinQueries(state.query, isOneTerm ? `-${query}` : `NOT (${query})`) }];
}

/** All of the object's life, whatever the query. */
export function showHistory(scene: Scene, ref: EventRef): Action[] {
  const object = objectOf(scene.results.read(ref).event);
  if (!object) return say("This event is not a request for a named object.");
  return [pause(scene), { type: "visit", to: { view: "history", query: "", object, cursor: ref } }];
}
