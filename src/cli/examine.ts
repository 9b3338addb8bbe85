// What `report` and `diff` share: reading a whole log, and writing its findings.
import { diagnose } from "../analysis/findings/diagnose.ts";
import { type Diagnosis, FINDING_SEVERITIES, type Finding } from "../analysis/findings/finding.ts";
import { diagnosisColumns } from "../analysis/findings/sightings.ts";
import { type PageItem, writePage } from "../output/page.ts";
import { needsOf } from "../query/filter.ts";
import { Selection } from "../query/selection.ts";
import type { ColumnName } from "../store/columns.ts";
import { readEvent } from "../store/read-event.ts";
import type { Store } from "../store/store.ts";
import { safeJson } from "../util/printable.ts";
import { openStore, queryOf } from "./open.ts";
import type { Options } from "./options.ts";
import { narrate, sayCorrections, write } from "./output.ts";

const MAX_EVIDENCE_LENGTH = 400;

export async function examine(
  inputs: string[],
  options: Options,
  also: readonly ColumnName[],
): Promise<{ selection: Selection; diagnosis: Diagnosis }> {
  const query = queryOf(options);
  const columns = diagnosisColumns([...also, ...needsOf(query).columns]);
  const store = await openStore(inputs, options, { needs: { columns, probes: [] } });
  narrate(store);
  // Times and fuzzy words are read against the whole log, and a pipe that pauses has not ended.
  if (query.terms.length) await store.until(() => store.ended);
  // With no query, loading is all the work that there is to share.
  else void store.until(() => store.ended).then(() => store.pool.stopIdleWorkers());
  const selection = new Selection(store, query);
  const diagnosis = await diagnose(selection, { onlyAtEnd: true }).result();
  sayCorrections(selection.corrections);
  return { selection, diagnosis };
}

/** The first line of a finding's first event. */
export function evidenceOf({ example }: Finding): string | undefined {
  const line = example && readEvent(example).text.split("\n", 1)[0];
  return line && line.length > MAX_EVIDENCE_LENGTH ? `${line.slice(0, MAX_EVIDENCE_LENGTH)}…` : line;
}

export function findingJson(finding: Finding, store: Store): object {
  const { kind, subject, severity, title, count, episodes, example: _, ...rest } = finding;
  const time = (at: number): string | null => (at ? store.formatTime(at) : null);
  // There can be very many, so they exist as text only while their own finding is written.
  const written = {
    toJSON: () => episodes.map(({ start, end, count }) => ({ start: time(start), end: time(end), count })),
  };
  return { kind, subject, severity, title, count, episodes: written, ...rest, evidence: evidenceOf(finding) };
}

/** One line of JSON, with each item of its lists as a piece of its own. */
function* jsonPieces(result: object): Generator<string> {
  for (const [place, [key, value]] of Object.entries(result).entries()) {
    yield `${place ? "," : "{"}${JSON.stringify(key)}:`;
    if (Array.isArray(value) && value.length) {
      for (const [at, item] of value.entries()) yield `${at ? "," : "["}${JSON.stringify(item)}`;
      yield "]";
    } else yield JSON.stringify(value);
  }
  yield "}\n";
}

export async function writeResult(
  { output = "text" }: Options,
  json: () => object,
  page: () => PageItem[],
): Promise<void> {
  if (output !== "json") return write(writePage(page(), output));
  for (const piece of jsonPieces(json())) await write(safeJson(piece));
}

/** What was read before an input failed has been reported on, but the run as a whole has failed. */
export function statusOf(findings: Finding[], { failOn }: Options, stores: Store[]): number {
  for (const { error } of stores) if (error) throw error;
  const threshold = failOn ? FINDING_SEVERITIES.indexOf(failOn) : -1;
  return Number(findings.some(({ severity }) => FINDING_SEVERITIES.indexOf(severity) <= threshold));
}
