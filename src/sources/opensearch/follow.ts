// Following. Shippers lag by different amounts, so a cursor on time would miss lines. Instead the engine's count for
// each recent second is compared with the lines that have been seen, and a second that has more is read again.
import { entryOf } from "../../util/collections.ts";
import { HOUR, SECOND, type TimeRange } from "../../util/time.ts";
import type { Hit } from "./client.ts";
import { countsEvery } from "./counts.ts";
import { pagesOf, timeOf } from "./pages.ts";
import { type IndexScope, queryIn } from "./scope.ts";

/** A line is taken in if it is no further than this behind the newest, nor more than so many lines. */
const LATEST_MS = HOUR;
const MOST_REMEMBERED = 500_000;
/** Shards show new lines at different moments, so a second is read once its count stands still, or after this many polls. */
const MOST_WAITS = 4;
/** How often older lines are counted, to tell of those that came too late. */
const POLLS_PER_RECOUNT = 30;

const secondOf = (time: number): number => Math.floor(time / SECOND) * SECOND;

export class LateLines {
  readonly #scope: IndexScope;
  readonly #range: TimeRange;
  /** The ids that have been seen in each second from the horizon on. */
  readonly #seen = new Map<number, Set<string>>();
  #waiting = new Map<number, { count: number; polls: number }>();
  #horizon: number;
  #remembered = 0;
  #polls = 0;
  /** The engine's last count of the lines behind the horizon. */
  #settled: number | undefined;
  /** How many lines the horizon has passed since then. */
  #passed = 0;

  constructor(scope: IndexScope, range: TimeRange, newest: number) {
    this.#scope = scope;
    this.#range = range;
    this.#horizon = Math.max(range.start, secondOf(newest - LATEST_MS));
  }

  /** Every line from here on must be given to `unseen`, or it will be delivered as late. */
  get horizon(): number {
    return this.#horizon;
  }

  /** Gives those that it has not been given before. */
  unseen(hits: Hit[]): Hit[] {
    return hits.filter((hit) => {
      if (timeOf(hit) < this.#horizon) return true;
      const ids = entryOf(this.#seen, secondOf(timeOf(hit)), () => new Set());
      const isNew = ids.size < ids.add(`${hit._id}/${hit._index}`).size;
      if (isNew) this.#remembered++;
      return isNew;
    });
  }

  /** Moves the horizon on, but not past `time`, before which all that is known of has been read. */
  forgetBefore(time: number): void {
    const seconds = [...this.#seen.keys()].sort((a, b) => a - b);
    const newest = Math.min(Date.now(), seconds.at(-1) ?? 0);
    for (const second of seconds) {
      if (second + SECOND > time || (second >= newest - LATEST_MS && this.#remembered <= MOST_REMEMBERED)) break;
      const size = this.#seen.get(second)?.size ?? 0;
      this.#seen.delete(second);
      this.#remembered -= size;
      this.#passed += size;
      this.#horizon = second + SECOND;
    }
  }

  /** The lines that have come since the last poll. */
  async *poll(): AsyncGenerator<Hit[]> {
    for (const range of await this.#changed()) {
      for await (const hits of pagesOf(this.#scope, range)) yield this.unseen(hits);
    }
    this.forgetBefore(Math.min(...this.#waiting.keys()));
  }

  /** How many lines have come behind the horizon since this last looked, which it does only now and then. */
  async missed(): Promise<number> {
    if (this.#polls++ % POLLS_PER_RECOUNT !== 0) return 0;
    const end = this.#horizon - 1;
    const count = await this.#scope.client.count(queryIn(this.#scope, { start: this.#range.start, end }));
    const missed = count - (this.#settled ?? count) - this.#passed;
    [this.#settled, this.#passed] = [count, 0];
    return Math.max(0, missed);
  }

  /** The runs of seconds that have more lines than were seen, up to the first that is still filling. */
  async #changed(): Promise<TimeRange[]> {
    const open = { start: this.#horizon, end: this.#range.end };
    const waiting = new Map<number, { count: number; polls: number }>();
    const ranges: TimeRange[] = [];
    let run: TimeRange | undefined;
    for (const { key, doc_count: count } of await countsEvery(SECOND, this.#scope, open)) {
      const second = Number(key);
      const before = this.#waiting.get(second);
      const isReady = before && (before.count === count || before.polls >= MOST_WAITS);
      const end = Math.min(open.end, second + SECOND - 1);
      if (count <= (this.#seen.get(second)?.size ?? 0)) run = undefined;
      else if (!isReady || (waiting.size > 0 && before.polls < MOST_WAITS)) {
        waiting.set(second, { count, polls: (before?.polls ?? 0) + 1 });
        run = undefined;
      } else if (run) run.end = end;
      else {
        run = { start: Math.max(open.start, second), end };
        ranges.push(run);
      }
    }
    this.#waiting = waiting;
    return ranges;
  }
}
