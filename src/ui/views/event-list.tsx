import type { ReactElement } from "react";
import type { Trace } from "../../parse/event.ts";
import { timeOf } from "../../store/order.ts";
import { flightAxis, flightRow, flightTree } from "../draw/flight.ts";
import { MARK, severityLetter } from "../draw/summary.ts";
import { waterfall } from "../draw/waterfall.ts";
import { emptyLines } from "../model/empty.ts";
import type { ListItem } from "../model/listing.ts";
import { readJoined } from "../model/request-records.ts";
import { type EventRun, holds } from "../model/runs.ts";
import type { Scene } from "../model/scene.ts";
import { isExpanded } from "../state/state.ts";
import { alignRight, fitted, fittedName, gap, highlight, type Line, restyle, span, textOf } from "../text/line.ts";
import { CURSOR, CYAN, DIM, GREEN, MATCH, PLAIN, REVERSE } from "../text/style.ts";
import { Rows } from "./rows.tsx";

/** The width of the list from which a trace's tree begins under the severity. */
const ROOM_FOR_INDENTED_TREES = 110;

/** The cursor's edge, the time and the place for a mark. */
const leadWidthIn = ({ columns }: Scene): number => columns.timeWidth + 2;

const isDimmed = ({ state, results }: Scene, { ref }: EventRun): boolean => state.context && !results.matches.has(ref);

/** Only these columns show the cursor: a bar across the row would cost a slow link two rows for every move. */
function leadOf(scene: Scene, run: EventRun, hasCursor: boolean): Line {
  const { state, results, columns } = scene;
  const time =
    results.times.moment(timeOf(run.ref), columns.hasMilliseconds) || String(results.read(run.ref).event.line);
  const hasFocus = state.focus === "list";
  const isMatchInContext = state.context && !isDimmed(scene, run);
  const edge = hasCursor ? span("▌", hasFocus ? CYAN : DIM) : isMatchInContext ? span("•", GREEN) : gap(1);
  const style = hasCursor ? (hasFocus ? CURSOR : DIM | REVERSE) : isMatchInContext ? PLAIN : DIM;
  const isMarked = results.markList.some(({ ref }) => holds(run, ref));
  return [edge, ...alignRight([span(time, style)], columns.timeWidth), isMarked ? MARK : gap(1)];
}

function eventRows(scene: Scene, run: EventRun, hasCursor: boolean): Line[] {
  const { results, layout, flight, columns } = scene;
  const { event } = readJoined(results, run.ref);
  const lead = leadOf(scene, run, hasCursor);
  if (flight)
    return [
      [
        ...lead,
        ...flightRow(
          event,
          timeOf(run.ref),
          results.durationOf(run.ref),
          flight,
          layout.listColumns - leadWidthIn(scene) - 1,
        ),
      ],
    ];
  const labels = columns.labels.flatMap(({ name, of, style, width }) => {
    const label = [span(of(event, run.isMixed), style)];
    return [...(name === "writer" ? fittedName : fitted)(label, width), gap(1)];
  });
  const indent = [span(hasCursor ? "▌" : " ", CYAN), gap(layout.listColumns - columns.messageWidth - 2)];
  return scene.messageRows(run).map((message, row) => {
    const rest = row === 0 ? [severityLetter(event.severity), gap(1), ...labels, ...message] : message;
    return [...(row === 0 ? lead : indent), ...(isDimmed(scene, run) ? restyle(rest, DIM) : rest)];
  });
}

function treeRows(scene: Scene, { ref }: EventRun, trace: Trace, hasCursor: boolean): Line[] {
  const { flight, layout, results } = scene;
  const leadWidth = leadWidthIn(scene);
  const indent = flight ? leadWidth : layout.listColumns >= ROOM_FOR_INDENTED_TREES ? leadWidth + 2 : 3;
  const width = layout.listColumns - indent - 1;
  const tree = flight ? flightTree(trace, timeOf(ref), flight, width) : waterfall(trace, width);
  return tree.map((line) => [
    span(hasCursor ? "▌" : " ", CYAN),
    gap(indent - 1),
    ...highlight(line, results.matches.highlights(textOf(line)), MATCH),
  ]);
}

function itemRows(scene: Scene, item: ListItem, hasCursor: boolean): Line[] {
  const { ref, row, height } = item;
  const trace = height > 1 && isExpanded(scene.state, ref) ? scene.results.read(ref).event.trace : undefined;
  const rows = [...eventRows(scene, item, hasCursor), ...(trace ? treeRows(scene, item, trace, hasCursor) : [])];
  const rest = [gap(3), span(`… ${rows.length - height + 1} more in the detail pane`, DIM)];
  return (rows.length > height ? [...rows.slice(0, height - 1), rest] : rows).slice(Math.max(0, -row));
}

function whyEmpty({ results: { store, matches, query, engine }, isLive, flight }: Scene): string {
  if (matches.error) return "";
  if (!store.loaded || !matches.settled) return query ? "Searching…" : "Reading…";
  if (flight) return "No logged request was in flight then. Esc goes back.";
  if (engine?.isPartial) return "Nothing in this part. ↑ ↓ fetch more, 6 shows all.";
  if (query) return `No event matches${isLive ? " yet" : ""}. Esc clears the query.`;
  return isLive ? "Waiting for the first event…" : "There are no events.";
}

export function EventList({ scene }: { scene: Scene }): ReactElement {
  const { layout, listing, flight, results } = scene;
  const rows = listing.items.flatMap((item) => itemRows(scene, item, item === listing.cursor));
  if (flight && rows.length > 0) {
    const indent = leadWidthIn(scene);
    rows.unshift([gap(indent), ...flightAxis(flight, results.times, layout.listColumns - indent - 1)]);
  }
  const lines = rows.length > 0 ? rows : emptyLines(results, whyEmpty(scene), layout.listColumns);
  return <Rows lines={lines} width={layout.listColumns} height={layout.listRows} />;
}
