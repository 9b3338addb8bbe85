import type { ReactElement } from "react";
import type { LogEvent, Trace } from "../../parse/event.ts";
import { type EventRef, timeOf } from "../../store/order.ts";
import { flightAxis, flightRow, flightTree } from "../draw/flight.ts";
import { clockOf, secondOf, severityMark, summaryOf } from "../draw/summary.ts";
import { waterfall } from "../draw/waterfall.ts";
import { isSource, labelsOf } from "../model/labels.ts";
import type { ListItem } from "../model/listing.ts";
import { isShown } from "../model/panes.ts";
import type { Scene } from "../model/scene.ts";
import { clip, fitted, fittedEnd, gap, type Line, restyle, slice, span, widthOf } from "../text/line.ts";
import { CURSOR, CYAN, DIM, GREEN, MAGENTA, PLAIN, REVERSE } from "../text/style.ts";
import { Rows } from "./rows.tsx";

/** The width of the list from which each of these has room beside the message. */
const ROOM_FOR = { milliseconds: 70, indentedTrees: 110 };

/** Each takes up to a share of the list's width, while that leaves the message `leaves` columns. */
const LABEL_COLUMNS = [
  { field: "input", style: GREEN, share: 0.14, leaves: 0 },
  { field: "origin", style: GREEN, share: 0.14, leaves: 0 },
  { field: "component", style: CYAN, share: 0.085, leaves: 46 },
  { field: "namespace", style: MAGENTA, share: 0.115, leaves: 66 },
] as const;
const NARROWEST_LABEL = 9;

function labelColumns(scene: Scene, event: LogEvent): Line {
  const { results, layout } = scene;
  let room = layout.listColumns - leadWidthIn(scene);
  return LABEL_COLUMNS.flatMap(({ field, style, share, leaves }) => {
    const { of, widest } = labelsOf(results, field);
    const width = Math.min(widest, Math.max(NARROWEST_LABEL, Math.round(layout.listColumns * share)));
    if (!isShown(results, field) || width === 0 || room - width < leaves) return [];
    room -= width + 1;
    return [...(isSource(field) ? fittedEnd : fitted)([span(of(event[field] ?? ""), style)], width), gap(1)];
  });
}

function eventRow(scene: Scene, ref: EventRef, hasCursor: boolean): Line {
  const { state, results, layout, flight } = scene;
  const { event } = results.read(ref);
  const clock = (layout.listColumns >= ROOM_FOR.milliseconds ? clockOf : secondOf)(event.time ?? "");
  // Only the first column shows the cursor: a bar across the row would cost a slow link two rows for every move.
  const cursorStyle = state.focus === "list" ? CURSOR : DIM | REVERSE;
  const lead = [
    span(hasCursor ? "▌" : " ", state.focus === "list" ? CYAN : DIM),
    span(clock || String(event.line).padStart(6), hasCursor ? cursorStyle : DIM),
  ];
  if (flight)
    return [...lead, gap(1), ...flightRow(event, timeOf(ref), flight, layout.listColumns - widthOf(lead) - 2)];
  const labels = [gap(1), severityMark(event.severity), gap(1), ...labelColumns(scene, event)];
  const summary = scene.highlighted(summaryOf(event, scene.isExpanded(ref)));
  const shifted = state.shift > 0 ? [span("…", DIM), ...slice(summary, state.shift + 1)] : summary;
  const rest = clip([...labels, ...shifted], layout.listColumns - widthOf(lead) - 1);
  if (!state.context) return [...lead, ...rest];
  if (!results.matches.has(ref)) return [...lead, ...restyle(rest, DIM)];
  return [...(hasCursor ? lead : [span("•", GREEN), { ...lead[1], style: PLAIN }]), ...rest];
}

/** The cursor's edge, the time and a space. */
const leadWidthIn = ({ layout }: Scene): number => (layout.listColumns >= ROOM_FOR.milliseconds ? 14 : 10);

function treeRows(scene: Scene, ref: EventRef, trace: Trace, hasCursor: boolean): Line[] {
  const { flight, layout } = scene;
  const indent = flight ? leadWidthIn(scene) : layout.listColumns >= ROOM_FOR.indentedTrees ? 16 : 3;
  const width = layout.listColumns - indent - 1;
  const tree = flight ? flightTree(trace, timeOf(ref), flight, width) : waterfall(trace, width);
  return tree.map((line) => [span(hasCursor ? "▌" : " ", CYAN), gap(indent - 1), ...scene.highlighted(line)]);
}

function itemRows(scene: Scene, { ref, row, height }: ListItem, hasCursor: boolean): Line[] {
  const trace = height > 1 ? scene.results.read(ref).event.trace : undefined;
  const rows = [eventRow(scene, ref, hasCursor), ...(trace ? treeRows(scene, ref, trace, hasCursor) : [])];
  const rest = [gap(3), span(`… ${rows.length - height + 1} more in the detail pane`, DIM)];
  return (rows.length > height ? [...rows.slice(0, height - 1), rest] : rows).slice(Math.max(0, -row));
}

function whyEmpty({ results: { store, matches, query }, isLive, flight }: Scene): string {
  if (matches.error) return "";
  if (!store.loaded || !matches.settled) return query ? "Searching…" : "Reading…";
  if (flight) return "No logged request was in flight then. Esc goes back.";
  if (query) return `No event matches${isLive ? " yet" : ""}. Esc clears the query.`;
  return isLive ? "Waiting for the first event…" : "There are no events.";
}

export function EventList({ scene }: { scene: Scene }): ReactElement {
  const { layout, listing, flight, results } = scene;
  const rows = listing.items.flatMap((item) => itemRows(scene, item, item === listing.cursor));
  if (flight && rows.length > 0) {
    const indent = leadWidthIn(scene);
    rows.unshift([gap(indent), ...flightAxis(flight, results.store, layout.listColumns - indent - 1)]);
  }
  const lines = rows.length > 0 ? rows : [[], [gap(2), span(whyEmpty(scene), DIM)]];
  return <Rows lines={lines} width={layout.listColumns} height={layout.listRows} />;
}
