// Requests one by one, each once however many records it left.

import { listRequests, type RequestList, type RequestRow } from "../../analysis/requests.ts";
import { requiredTerms } from "../../query/tree.ts";
import { isKept, timeOf } from "../../store/order.ts";
import { formatCount, plural } from "../../util/units.ts";
import { eventCaption, eventDetail } from "../draw/event-detail.ts";
import { auditSummary, durationSpan, requestSummary } from "../draw/request.ts";
import type { State } from "../state/state.ts";
import { span } from "../text/line.ts";
import { CYAN, DIM, MAGENTA } from "../text/style.ts";
import type { Results } from "./results.ts";
import { type Column, type OrderedTable, orderAmong, type TableRow } from "./table.ts";

const USER_WIDTH = 20;

const GONE: TableRow = { cells: [[], [], [], [], []], caption: [], detail: () => [] };

export const requestsCounted = (count: number, tracedOnly: boolean): string =>
  plural(count, "request") + (tracedOnly ? ": only those slow enough to be traced, not all traffic" : "");

/** A column that would repeat what the query says is left out. */
const isOfOneUser = ({ matches }: Results): boolean =>
  requiredTerms(matches.query).some(
    (term) => term.kind === "field" && term.field === "user" && !term.negated && !/[,*]/.test(term.written),
  );

function rowOf(results: Results, { record, trace }: RequestRow): TableRow {
  const ref = trace && isKept(trace) ? trace : record;
  const [{ event: fullest }, { event, text }] = [results.read(record), results.read(ref)];
  const { request } = fullest;
  if (!request) return GONE;
  const isAudit = fullest.format === "audit";
  const userWidth = isOfOneUser(results) ? 0 : USER_WIDTH;
  return {
    cells: [
      [span(results.times.moment(timeOf(record), true), DIM)],
      request.durationMs === undefined ? [] : [durationSpan(request.durationMs)],
      [span(event.component ?? "", CYAN)],
      [span(event.namespace ?? "", MAGENTA)],
      isAudit ? auditSummary(fullest, { ...request, durationMs: undefined }, userWidth) : requestSummary(request),
    ],
    caption: eventCaption(event),
    detail: () => eventDetail(event, text),
    event: ref,
    json: () => fullest,
  };
}

/** Walks from the nearer end, and only as far as is asked, as there can be millions. */
function inOrderOfTime({ count, walk }: RequestList): (index: number) => RequestRow | undefined {
  const ends = ([1, -1] as const).map((step) => ({ rest: walk({ step }), walked: [] as RequestRow[] }));
  return (index) => {
    const [{ rest, walked }, at] = index < count / 2 ? [ends[0], index] : [ends[1], count - 1 - index];
    while (walked.length <= at) walked.push(rest.next().value);
    return walked[at];
  };
}

export function singlesTable(results: Results, state: State): OrderedTable {
  const analysis = results.analysis("requests", listRequests);
  const { count, finished, slowest, tracedOnly } = analysis.value;
  // Watches have no duration to be ranked by.
  const orders = orderAmong(finished > 0 || count === 0 ? ["slowest", "time"] : ["time"], state.order);
  const isByTime = orders.chosen === "time";
  const at = isByTime
    ? results.cached("requests by time", () => inOrderOfTime(analysis.value))
    : (index: number) => slowest[index];
  const length = isByTime ? count : slowest.length;
  const { audit, trace } = results.records;
  const never = Number.POSITIVE_INFINITY;
  const columns: Column[] = [
    { title: "ended", width: results.times.width(true) },
    { title: "took", width: 7, right: true },
    { title: "component", width: 11, from: audit === 0 ? 0 : trace === 0 ? never : 110 },
    { title: "namespace", width: 18, from: audit === 0 ? 110 : never },
    { title: "request" },
  ];
  return {
    analysis,
    orders,
    columns,
    length,
    caveat: (length < count ? `The slowest ${formatCount(length)} of ` : "") + requestsCounted(count, tracedOnly),
    row: (index) => {
      const row = at(index);
      // The analysis can lag behind a followed log that is letting its oldest events go.
      return row && isKept(row.record) ? rowOf(results, row) : GONE;
    },
    command: ["-q", "is:request", ...(isByTime ? [] : ["--sort", "took", "--limit", String(length)])],
  };
}
