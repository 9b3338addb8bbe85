// `kaplore history`, as text or as JSON Lines.
import type { FieldChange } from "../analysis/history/changes.ts";
import type { ObjectWrite } from "../analysis/history/writes.ts";
import { agentName } from "../kube/urls.ts";
import { printable, safeJson } from "../util/printable.ts";
import { plural } from "../util/units.ts";
import { shortened, tableLines } from "./table.ts";

const HEADER = ["time", "verb", "code", "user", "from", "agent"];
const MOST_CHANGES = 40;
const WIDEST_VALUE = 100;
const WIDEST_REASON = 300;

export function* historyAsJson(writes: readonly ObjectWrite[]): Generator<string> {
  for (const { event: _, ...write } of writes) yield safeJson(JSON.stringify(write));
}

export function changeText({ path, from, to }: FieldChange): string {
  const [before, after] = [from, to].map((value) => shortened(JSON.stringify(value) ?? "", WIDEST_VALUE));
  if (to === null) return `${path}: removed${before ? `, was ${before}` : ""}`;
  return `${path}: ${from === undefined ? "set to" : from === null ? "added," : `${before} →`} ${after}`;
}

/** The lines that go beneath a write. They are not yet printable. */
export function writeDetails({
  reason,
  dryRun,
  collection,
  selector,
  changes,
  needsLevel,
  verb,
  code,
}: ObjectWrite): string[] {
  const isUpdate = verb !== "POST" && verb !== "DELETE" && code !== null && code < 400 && code !== 201 && !dryRun;
  return [
    reason && `failed: ${shortened(reason, WIDEST_REASON)}`,
    dryRun && "a dry run, which changed nothing",
    collection && (selector ? `of all in the collection that matched ${selector}` : "of the whole collection"),
    ...(changes ?? []).slice(0, MOST_CHANGES).map(changeText),
    changes &&
      changes.length > MOST_CHANGES &&
      `and ${plural(changes.length - MOST_CHANGES, "more field")}, which -o json lists`,
    isUpdate && changes?.length === 0 && "no field changed",
    isUpdate && !changes && !needsLevel && "the log has no earlier version to compare it with",
  ].filter((line) => typeof line === "string");
}

/** Nothing if every write's changes were logged. */
export function missingBodiesNote(writes: readonly ObjectWrite[], isSecret: boolean): string | undefined {
  const count = writes.filter(({ needsLevel }) => needsLevel).length;
  if (!count) return undefined;
  const advice = isSecret
    ? "Audit level RequestResponse would show it, but would also write the Secret's data to the log."
    : "Audit level Request would show what was sent, and RequestResponse each field's old and new value.";
  return `The log does not say what ${plural(count, "write")} changed. ${advice}`;
}

function cellsOf({ time, verb, subresource, code, user, as, client, userAgent }: ObjectWrite): string[] {
  return [
    time?.slice(0, 23).replace("T", " ") ?? "-",
    subresource ? `${verb} ${subresource}` : verb,
    String(code ?? "-"),
    `${user ?? "-"}${as ? ` as ${as}` : ""}`,
    client ?? "-",
    userAgent ? agentName(userAgent) : "-",
  ];
}

export function* historyAsText(writes: readonly ObjectWrite[]): Generator<string> {
  if (!writes.length) return;
  const [header, ...lines] = tableLines([HEADER, ...writes.map(cellsOf)], { isRight: () => false });
  yield header;
  for (const [at, line] of lines.entries()) {
    yield line;
    for (const detail of writeDetails(writes[at])) yield `    ${printable(detail).replace(/[\t\n]+/g, " ")}`;
  }
}
