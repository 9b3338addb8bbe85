// Pages through a range by whole milliseconds. That needs no state in the engine, so it survives a lost node.
import { setImmediate } from "node:timers/promises";
import { clamp } from "../../util/clamp.ts";
import { UserError } from "../../util/errors.ts";
import { SECOND, type TimeRange } from "../../util/time.ts";
import { plural } from "../../util/units.ts";
import { byTime } from "./clauses.ts";
import type { Hit, SearchAnswer } from "./client.ts";
import { type IndexScope, queryIn } from "./scope.ts";

const FIRST_PAGE = 500;
const [SMALLEST_PAGE, LARGEST_PAGE] = [50, 2500];
const PAGE_BYTES = 8e6;
/** Pages start small, as the reader may want only the first few lines. */
const GROWTH = 2;
/** A page is looked for within this many times the length of the last, so that the engine need not sort all the rest. */
const REACH = 4;

export const timeOf = (hit: Hit): number => hit.sort[0];

/** Oldest first. A page has every hit of its milliseconds. `fields` are all that is wanted of each document. */
export async function* pagesOf(scope: IndexScope, range: TimeRange, fields?: string[]): AsyncGenerator<Hit[]> {
  const { client, mapping } = scope;
  const _source = fields?.length === 0 ? false : fields;
  function ask(part: TimeRange, size: number): Promise<SearchAnswer> {
    const query = queryIn(scope, part);
    const answer = client.search({ query, size, _source, sort: byTime(mapping.time, "asc"), track_total_hits: false });
    // The reader may leave before it is awaited.
    answer.catch(() => {});
    return answer;
  }

  let size = FIRST_PAGE;
  let part = range;
  for (let next = ask(part, size); ; ) {
    const { hits, bytes } = await next;
    if (hits.length < size) {
      if (part.end >= range.end) return yield hits;
      part = { start: part.end + 1, end: range.end };
      next = ask(part, size);
      yield hits;
      continue;
    }
    const last = timeOf(hits[hits.length - 1]);
    const whole = hits.filter((hit) => timeOf(hit) < last);
    size = clamp(Math.floor((size * PAGE_BYTES) / bytes), SMALLEST_PAGE, Math.min(LARGEST_PAGE, size * GROWTH));
    const reach = REACH * Math.max(SECOND, last - timeOf(hits[0]));
    part = { start: whole.length > 0 ? last : last + 1, end: Math.min(range.end, last + reach) };
    next = ask(part, size);
    // Lets the request leave, so that the engine works on it while this page is decoded.
    await setImmediate();
    if (whole.length > 0) yield whole;
    else {
      const crowd = await client.scroll({ query: queryIn(scope, { start: last, end: last }), size, _source });
      yield crowd.map((hit) => ({ ...hit, sort: [last] }));
    }
  }
}

/** As `pagesOf`, and fails at the end if fewer came than the engine had counted. More may: lines keep arriving. */
export async function* countedPages(
  scope: IndexScope,
  range: TimeRange,
  count: number,
  fields?: string[],
): AsyncGenerator<Hit[]> {
  let read = 0;
  for await (const hits of pagesOf(scope, range, fields)) {
    read += hits.length;
    yield hits;
  }
  if (read >= count) return;
  const short = `${scope.client.name} counted ${plural(count, "line")} and gave ${plural(read, "line")}`;
  throw new UserError(`${short}: was an index deleted during the read?`);
}
