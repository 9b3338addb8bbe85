// The slowest requests, one by one or in groups.

import { agentName } from "../kube/urls.ts";
import { countMatches } from "../query/counting.ts";
import { term } from "../query/edit.ts";
import { NONE } from "../query/grammar.ts";
import type { Selection } from "../query/selection.ts";
import { slowestOf } from "../query/slowest.ts";
import type { EventRef } from "../store/order.ts";
import { coded, numeric } from "../store/read-column.ts";
import type { Segment } from "../store/segment.ts";
import { addTo, entryOf, largestFirst, sum } from "../util/collections.ts";
import { Analysis } from "./analysis.ts";
import { JOIN_COLUMNS, type Joined, joinRequests, type Requests, requestsIn } from "./join-requests.ts";

const GROUP_FIELDS = {
  resource: ["verb", "resource"],
  client: ["agent"],
  user: ["user"],
  namespace: ["namespace"],
} as const;

export const GROUPINGS = ["single", "resource", "client", "user", "namespace"] as const;
export type Grouping = (typeof GROUPINGS)[number];

export type RequestGroup = {
  label: string;
  query: string;
  count: number;
  p50: number;
  p99: number;
  max: number;
  /** The subsystems in which its slow requests spent most of their time, each with its share of the group's time. */
  waits: { component: string; share: number }[];
};

export type RequestTable = {
  /** How many requests there are, each counted once. Watches and other streams are left out. */
  count: number;
  /** Only requests slow enough to be traced are known, so the figures are those of the slow tail. */
  tracedOnly: boolean;
  /** For the grouping `single`. */
  slowest: EventRef[];
  /** For any other, with the longest wait first. */
  groups: RequestGroup[];
};

const MAX_SLOWEST = 1000;

type GroupField = (typeof GROUP_FIELDS)[keyof typeof GROUP_FIELDS][number];
type Gathered = { values: (string | null)[]; durations: number[]; waits: Map<string, number> };

function waitAt(segment: Segment, index: number): string | null {
  const { ids, values } = coded(segment, "wait");
  return values[ids[index]];
}

function gather({ counted, traceOf }: Joined, fields: readonly GroupField[]): Iterable<Gathered> {
  const groups = new Map<string, Gathered>();
  for (const { segment, mask } of counted) {
    const { indexes, numbers: durations } = numeric(segment, "duration");
    const waits = coded(segment, "wait");
    const columns = fields.map((field) => coded(segment, field));
    const [major, minor = major] = columns;
    const groupOf = (index: number): Gathered => {
      const values = columns.map(({ ids, values }) => values[ids[index]]);
      if (fields[0] === "agent" && values[0]) values[0] = agentName(values[0]);
      return entryOf(groups, values.join("\n"), () => ({ values, durations: [], waits: new Map() }));
    };
    const byIds = new Map<number, Gathered>();
    for (let at = 0; at < indexes.length; at++) {
      const index = indexes[at];
      if (mask[index] !== 0) continue;
      const group = entryOf(byIds, major.ids[index] * minor.values.length + minor.ids[index], () => groupOf(index));
      const trace = traceOf({ segment, index });
      const wait = trace ? waitAt(trace.segment, trace.index) : waits.values[waits.ids[index]];
      group.durations.push(durations[at]);
      if (wait) addTo(group.waits, wait, durations[at]);
    }
  }
  return groups.values();
}

function summarise({ values, durations, waits }: Gathered, fields: readonly GroupField[]): RequestGroup {
  const sorted = new Float32Array(durations).sort();
  const percentile = (share: number): number => sorted[Math.ceil(sorted.length * share) - 1];
  const total = sum(durations, Number);
  return {
    label: values.map((value, at) => value ?? (fields[at] === "resource" ? "(no resource)" : NONE)).join(" "),
    query: ["is:request -is:stream", ...fields.map((field, at) => term(field, values[at]))].join(" "),
    count: sorted.length,
    p50: percentile(0.5),
    p99: percentile(0.99),
    max: percentile(1),
    waits: largestFirst(waits).map(([component, ms]) => ({ component, share: ms / total })),
  };
}

export function tallyRequests(
  selection: Selection,
  grouping: Grouping,
  { onlyAtEnd = false } = {},
): Analysis<RequestTable, Requests> {
  const fields = grouping === "single" ? [] : GROUP_FIELDS[grouping];
  const conclude = (parts: Requests[]): RequestTable => {
    const joined = joinRequests(parts);
    const { counted, tracedOnly, traceOf } = joined;
    const count = sum(counted, ({ mask }) => countMatches(mask));
    const slowest = fields.length ? [] : [...slowestOf(counted, MAX_SLOWEST)].map((place) => traceOf(place) ?? place);
    const groups = fields.length ? Array.from(gather(joined, fields), (group) => summarise(group, fields)) : [];
    return { count, tracedOnly, slowest, groups: groups.sort((a, b) => b.max - a.max) };
  };
  const columns = [...JOIN_COLUMNS, ...fields, ...(fields.length ? ["wait" as const] : [])];
  return new Analysis(selection, { columns, partOf: requestsIn, conclude }, { onlyAtEnd });
}
