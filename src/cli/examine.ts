// What `report` and `diff` share: reading a whole log, writing the result, and the exit status.
import { diagnose } from "../analysis/findings/diagnose.ts";
import type { Diagnosis, Finding } from "../analysis/findings/finding.ts";
import { FINDING_SEVERITIES } from "../kinds/kind.ts";
import { jsonPieces } from "../output/findings-json.ts";
import { type PageItem, writePage } from "../output/page.ts";
import { Selection } from "../query/selection.ts";
import type { ColumnName } from "../store/columns.ts";
import type { Store } from "../store/store.ts";
import { UserError } from "../util/errors.ts";
import { needsWhileLoading, openStore, queryOf } from "./open.ts";
import type { Options } from "./options.ts";
import { narrate, sayCorrections, sayNearMisses, write } from "./output.ts";

export async function examine(
  inputs: string[],
  options: Options,
  also: readonly ColumnName[] = [],
): Promise<{ selection: Selection; diagnosis: Diagnosis }> {
  const query = queryOf(options);
  const store = await openStore(inputs, options, { needs: { ...needsWhileLoading(query, also), summary: true } });
  narrate(store);
  // Times and fuzzy words are read against the whole log, and a pipe that pauses has not ended.
  if (query.terms.length) await store.until(() => store.ended);
  // With no query, loading is all the work that there is to share.
  else void store.until(() => store.ended).then(() => store.pool.stopIdleWorkers());
  const selection = new Selection(store, query);
  const diagnosis = await diagnose(selection, { onlyAtEnd: true }).result();
  sayCorrections(selection.corrections);
  if (!selection.count && query.terms.length) sayNearMisses(await selection.findNearMisses());
  return { selection, diagnosis };
}

export async function writeResult(
  { output = "text" }: Options,
  json: () => object,
  page: () => PageItem[],
): Promise<void> {
  if (output !== "json") return write(writePage(page(), output));
  for (const piece of jsonPieces(json())) await write(piece);
}

/** What was read before an input failed has been reported on, but the run as a whole has failed. */
export function statusOf(findings: Finding[], { failOn }: Options, stores: Store[]): number {
  for (const { error } of stores) if (error) throw error;
  if (!failOn) return 0;
  if (findings.some(({ severity }) => FINDING_SEVERITIES.indexOf(severity) <= FINDING_SEVERITIES.indexOf(failOn)))
    return 1;
  if (stores.some(({ losses }) => losses.length))
    throw new UserError("--fail-on cannot pass, as not every input was read whole");
  return 0;
}
