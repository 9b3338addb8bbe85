// Fetches just the lines near those that a needle finds. The engine finds lines, and an event may be many.
import { scalarText } from "../../decode/json.ts";
import { groupBy } from "../../util/collections.ts";
import type { TimeRange } from "../../util/time.ts";
import { between, every, isOneOf, type SearchClause, some } from "./clauses.ts";
import type { Hit } from "./client.ts";
import { nameReader } from "./lines.ts";
import type { Needle } from "./needle.ts";
import { countedPages, timeOf } from "./pages.ts";
import { type IndexScope, narrowed, queryIn } from "./scope.ts";

/** An event is written at once, so its lines are stamped within a few milliseconds. */
const NEAR_MS = 500;
/** A query may have 1,024 clauses, and a stretch takes a few. */
const STRETCHES_AT_ONCE = 100;

/** Some time in the log of one pod, or of all if it has no name. */
type Stretch = TimeRange & { pod: string };

/** `stretchOf` tells apart the lines that are not known to follow one another. */
export type Batch = { hits: Hit[]; stretchOf?: (hit: Hit) => number };

type NearSearch = {
  needle: Needle;
  /** Documents that are fetched wherever they lie. */
  also: SearchClause;
  /** Is told of each line that the needle has found. */
  found(): void;
};

export async function* batchesNear(scope: IndexScope, range: TimeRange, search: NearSearch): AsyncGenerator<Batch> {
  const { client, mapping } = scope;
  const readPod = nameReader(mapping, "pod");
  const podOf = (hit: Hit): string => scalarText(readPod(hit._source ?? {}));
  const inStretch = (stretch: Stretch): SearchClause =>
    every(between(mapping.time, stretch), ...(stretch.pod ? [isOneOf(mapping.names.pod.exact, [stretch.pod])] : []));
  let stretches: Stretch[] = [];
  let start = range.start;

  async function* fetchUntil(end: number): AsyncGenerator<Batch> {
    if (end < start) return;
    const isCrowded = stretches.length > 2 * STRETCHES_AT_ONCE;
    const near = isCrowded ? scope : narrowed(scope, some(search.also, ...stretches.map(inStretch)));
    const byPod = groupBy(stretches, ({ pod }) => pod);
    const stretchOf = (hit: Hit): number =>
      byPod.get(podOf(hit))?.find((stretch) => stretch.start <= timeOf(hit) && timeOf(hit) <= stretch.end)?.start ?? 0;
    const part = { start, end };
    for await (const hits of countedPages(near, part, await client.count(queryIn(near, part))))
      yield { hits, stretchOf };
    stretches = stretches.filter((stretch) => stretch.end > end);
    start = end + 1;
  }

  const { clause, count } = search.needle;
  // The first batches are small, so that a reader who wants one event does not wait for a hundred.
  let batchSize = 4;
  for await (const hits of countedPages(narrowed(scope, clause), range, count, mapping.names.pod.paths)) {
    for (const hit of hits) {
      const [pod, time] = [podOf(hit), timeOf(hit)];
      const last = stretches.findLast((stretch) => stretch.pod === pod);
      if (last && last.end >= time - NEAR_MS) last.end = time + NEAR_MS;
      else {
        if (stretches.length >= batchSize) {
          // No later line's stretch can begin before this.
          yield* fetchUntil(time - NEAR_MS - 1);
          batchSize = stretches.length + Math.min(STRETCHES_AT_ONCE, 2 * batchSize);
        }
        stretches.push({ pod, start: time - NEAR_MS, end: time + NEAR_MS });
      }
      search.found();
    }
  }
  yield* fetchUntil(range.end);
}
