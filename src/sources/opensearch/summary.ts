// The engine's own counts over a range, however many lines that holds.
import { entryOf } from "../../util/collections.ts";
import type { TimeRange } from "../../util/time.ts";
import {
  type EngineSummary,
  type LineCounts,
  SERVER_KINDS,
  type ServerChoice,
  type SummaryRequest,
} from "../engine/overview.ts";
import { isOneOf } from "./clauses.ts";
import type { AggregationBucket, Aggregations } from "./client.ts";
import { histogram } from "./counts.ts";
import { hasSeverity } from "./headers.ts";
import { type IndexScope, narrowed, queryIn } from "./scope.ts";
import { bucketsOf, countsBy } from "./writers.ts";

const MOST_SERVERS = 200;

export const onServer = (scope: IndexScope, server: ServerChoice = {}): IndexScope =>
  narrowed(
    scope,
    ...SERVER_KINDS.flatMap((kind) => (server[kind] ? [isOneOf(scope.mapping.names[kind].exact, [server[kind]])] : [])),
  );

const noLines = (): LineCounts => ({ lines: 0, warnings: 0, errors: 0 });

export async function summarise(whole: IndexScope, asked: TimeRange, request: SummaryRequest): Promise<EngineSummary> {
  const { range = asked, server, signal = new AbortController().signal } = request;
  const { mapping } = whole;
  const bucketMs = Math.max(1, Math.ceil((range.end - range.start + 1) / request.buckets));
  const first = Math.floor(range.start / bucketMs) * bucketMs;
  const tallies = Object.assign(
    { times: histogram(mapping.time, bucketMs) },
    ...SERVER_KINDS.map((kind) => countsBy(mapping, kind, MOST_SERVERS)),
  );
  // A search for each severity visits only its own lines, where a filter within each bucket would test every line.
  const scope = onServer(whole, server);
  // With a signal of its own, it outlives the source that was asked.
  const client = scope.client.with({ signal });
  const scopes = {
    lines: scope,
    warnings: narrowed(scope, hasSeverity("warning", mapping, range)),
    errors: narrowed(scope, hasSeverity("error", mapping, range)),
  };
  const measures = Object.keys(scopes) as (keyof LineCounts)[];
  const answers = await Promise.all(
    measures.map((measure) =>
      client.search({ query: queryIn(scopes[measure], range), size: 0, track_total_hits: true, aggs: tallies }),
    ),
  );

  function merged(pick: (aggregations: Aggregations) => AggregationBucket[]): Map<string | number, LineCounts> {
    const counts = new Map<string | number, LineCounts>();
    for (const [at, measure] of measures.entries()) {
      for (const { key, doc_count: count } of pick(answers[at].aggregations)) {
        // A server that is not among the busiest has no count of lines to go with its errors.
        if (measure === "lines" || counts.has(key)) entryOf(counts, key, noLines)[measure] += count;
      }
    }
    return counts;
  }

  const byTime = merged(({ times }) => times?.buckets ?? []);
  const starts = Array.from(
    { length: Math.floor((range.end - first) / bucketMs) + 1 },
    (_, at) => first + at * bucketMs,
  );
  const servers = SERVER_KINDS.map((kind) => {
    const counts = [...merged((aggregations) => bucketsOf(aggregations, kind))];
    return [kind, counts.map(([name, each]) => ({ name: String(name), ...each })).sort((a, b) => b.lines - a.lines)];
  });
  return {
    range,
    total: { lines: answers[0].total, warnings: answers[1].total, errors: answers[2].total },
    bucketMs,
    buckets: starts.map((start) => ({ start, ...(byTime.get(start) ?? noLines()) })),
    servers: Object.fromEntries(servers),
  };
}
