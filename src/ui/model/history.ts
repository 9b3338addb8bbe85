// One object's writes: `kaplore history`, on screen. It shows no record's own text, which may hold a Secret's data.
import { historyOf } from "../../analysis/history/history.ts";
import type { ObjectWrite } from "../../analysis/history/writes.ts";
import { type ObjectName, writeObjectName } from "../../kube/objects.ts";
import { columnsOf } from "../../output/cells.ts";
import { historyAsJson, historyAsText, missingBodiesNote, writeDetails } from "../../output/history.ts";
import { isKept, sameEvent, timeOf } from "../../store/order.ts";
import { plural } from "../../util/units.ts";
import { labelled } from "../draw/event-detail.ts";
import { codeSpan, shortUser } from "../draw/request.ts";
import type { State } from "../state/state.ts";
import { joined, type Line, span } from "../text/line.ts";
import { BOLD, CYAN, DIM } from "../text/style.ts";
import type { Results } from "./results.ts";
import type { Table, TableRow } from "./table.ts";

const WIDEST_USER = 32;

const verbOf = ({ verb, subresource }: ObjectWrite): string => (subresource ? `${verb} ${subresource}` : verb);
const whoOf = ({ user, as, userAgent }: ObjectWrite): string =>
  [user ?? userAgent ?? "", ...(as ? [as] : [])].map(shortUser).join(" as ");

/** What to say of a write that has no changed fields to show. */
function outcomeOf({ verb, subresource, code, needsLevel }: ObjectWrite): string {
  if (code === null) return "its answer was not logged";
  if (verb === "DELETE") return "deleted";
  if (!subresource && (verb === "POST" || code === 201)) return "created";
  return needsLevel ? "its changes were not logged" : "";
}

function rowOf({ times }: Results, write: ObjectWrite, note: string | undefined): TableRow {
  const { event, code, user, as, client, userAgent } = write;
  const details = writeDetails(write).map((text): Line => [span(text)]);
  const outcome = details.length > 0 ? details : [[span(outcomeOf(write), DIM)]];
  const status = code === null ? [] : [codeSpan(code)];
  return {
    cells: [
      [span(isKept(event) ? times.moment(timeOf(event)) : "", DIM)],
      [span(verbOf(write), BOLD)],
      status,
      [span(whoOf(write), CYAN)],
      joined(outcome),
    ],
    caption: [[span(verbOf(write), BOLD)], status, [span(write.time ?? "", DIM)]],
    detail: () => [
      joined([
        labelled("user", user ?? undefined),
        labelled("as", as),
        labelled("from", client),
        labelled("agent", userAgent),
      ]),
      ...outcome,
      ...(write.needsLevel && note ? [[span(note, DIM)]] : []),
    ],
    event: isKept(event) ? event : undefined,
  };
}

export function historyTable(results: Results, { cursor }: State, object: ObjectName): Table {
  const name = writeObjectName(object);
  const analysis = results.analysis(`history ${name}`, (of) => historyOf(of, object));
  const { writes } = analysis.value;
  const { note, verbWidth, userWidth, opened } = results.cached(`history ${name}`, () => {
    const widest = (of: (write: ObjectWrite) => string): number =>
      writes.reduce((most, write) => Math.max(most, columnsOf(of(write))), 4);
    return {
      note: missingBodiesNote(writes, object.resource === "secrets"),
      verbWidth: widest(verbOf),
      userWidth: Math.min(WIDEST_USER, widest(whoOf)),
      opened: writes.findIndex(({ event }) => sameEvent(event, cursor)),
    };
  });
  return {
    analysis,
    heading: [span(name, BOLD), span(` ${plural(writes.length, "write")}, oldest first`, DIM)],
    columns: [
      { title: "time", width: results.times.width() },
      { title: "verb", width: verbWidth },
      { title: "", width: 3 },
      { title: "user", most: userWidth },
      { title: "what changed" },
    ],
    length: writes.length,
    firstIndex: opened < 0 ? writes.length - 1 : opened,
    row: (index) => rowOf(results, writes[index], note),
    empty: `The log has no write to it${results.query ? " that matches the query" : ""}. Esc goes back.`,
    command: ["history", name],
    print: (format) => (format === "json" ? historyAsJson : historyAsText)(writes),
  };
}
