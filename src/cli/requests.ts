// `kaplore top` and `kaplore history`: the commands about requests.
import { HISTORY_COLUMNS, historyOf } from "../analysis/history/history.ts";
import { topColumns, topRequests } from "../analysis/top.ts";
import { isResourceNamed, readObjectName, writeObjectName } from "../kube/objects.ts";
import { historyAsJson, historyAsText, missingBodiesNote } from "../output/history.ts";
import { topAsJson, topAsText } from "../output/top.ts";
import { Selection } from "../query/selection.ts";
import type { ColumnName } from "../store/columns.ts";
import { coded } from "../store/read-column.ts";
import { UserError } from "../util/errors.ts";
import { needsWhileLoading, openStore, queryOf } from "./open.ts";
import type { Options } from "./options.ts";
import { narrate, say, sayCorrections, sayNearMisses, writeLines } from "./output.ts";
import { refuseUnknownKeys, statusAfterPrinting } from "./status.ts";

const WHERE_REQUESTS_ARE = "requests are in an audit log, or in an API server's log at -v=3";

async function selectAll(inputs: string[], options: Options, columns: readonly ColumnName[]): Promise<Selection> {
  const query = queryOf(options);
  const store = await openStore(inputs, options, { needs: needsWhileLoading(query, columns) });
  narrate(store);
  await store.until(() => store.ended);
  const selection = new Selection(store, query);
  await selection.until(() => selection.settled);
  if (selection.error) throw selection.error;
  sayCorrections(selection.corrections);
  sayNearMisses(selection.findNearMisses());
  return selection;
}

/** Gives the exit status. */
export async function top(inputs: string[], options: Options): Promise<number> {
  const { by, every: everyMs, sort, limit, output } = options;
  const selection = await selectAll(inputs, options, topColumns({ by }));
  const { store, query } = selection;
  const table = await topRequests(selection, { by, everyMs, onlyAtEnd: true }).result();
  if (table.count)
    refuseUnknownKeys(table.by, (key) => store.segments.some((segment) => coded(segment, key).values.some(Boolean)));
  const listing = { table, groups: table.ordered(sort === "took" ? undefined : sort).subarray(0, limit), store };
  await writeLines(output === "json" ? topAsJson(listing) : topAsText(listing));
  if (!table.count && (selection.count || !query.terms.length)) say(`no request was found: ${WHERE_REQUESTS_ARE}`);
  if (table.count && table.tracedOnly)
    say(`these are only the requests slow enough to be traced: all ${WHERE_REQUESTS_ARE}`);
  return statusAfterPrinting(store, table.count > 0 || !query.terms.length);
}

/** Gives the exit status. */
export async function history([typed, ...inputs]: string[], options: Options): Promise<number> {
  const object = readObjectName(typed);
  if (!object) throw new UserError(`cannot read ${typed}: name an object as in deployments/shop/cart or nodes/cp1`);
  const selection = await selectAll(inputs, options, HISTORY_COLUMNS);
  const { store, query } = selection;
  const { writes, candidates } = await historyOf(selection, object, { onlyAtEnd: true }).result();
  if (candidates.length)
    throw new UserError(`${typed} is in several namespaces: name one of ${candidates.map(writeObjectName).join(", ")}`);
  const shown = writes.slice(0, options.limit);
  const note = missingBodiesNote(shown, isResourceNamed("secrets", object.resource));
  if (options.output === "json") {
    await writeLines(historyAsJson(shown));
    if (note) say(note);
  } else await writeLines([...historyAsText(shown), ...(note ? ["", note] : [])]);
  if (!writes.length) say(`the log has no write to ${typed}${query.terms.length ? " that matches the query" : ""}`);
  return statusAfterPrinting(store, writes.length > 0);
}
