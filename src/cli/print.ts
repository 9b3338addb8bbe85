// `kaplore` when it prints: waits for only as much of the log as the question needs, and then streams.
import { setTimeout as delay } from "node:timers/promises";
import { Filter, needsOf } from "../query/filter.ts";
import { correctionsFor, fuzzyWords } from "../query/fuzzy/corrections.ts";
import { momentsIn, type Query } from "../query/grammar.ts";
import { resolveMoment } from "../query/moment.ts";
import type { Input } from "../store/input.ts";
import type { Store } from "../store/store.ts";
import { openStore, queryOf } from "./open.ts";
import type { Options } from "./options.ts";
import { narrate, sayCorrections } from "./output.ts";
import { columnsToCount, printCount, printCountsBy } from "./print-counts.ts";
import { columnsToPrint, printInOrder, printSlowestFirst } from "./print-events.ts";

/** A pipe may never end, so it is searched for its year only this far. */
const YEAR_SEARCH_BYTES = 64 * 2 ** 20;
/** A pipe that is still open this long after it went quiet is taken to be live, and printed as it comes. */
const PIPE_PATIENCE_MS = 150;

const knowsYear = ({ clock, total, isCaughtUp }: Input): boolean =>
  isCaughtUp || clock.knowsYear || (total > 0 && !clock.hasYearless);

async function untilHistoryIsIn(store: Store): Promise<void> {
  await store.until(() => store.loaded);
  if (!store.options.follow) await Promise.race([store.until(() => store.ended), delay(PIPE_PATIENCE_MS)]);
}

async function untilReady(store: Store, query: Query, options: Options, isCounting: boolean): Promise<void> {
  const dependsOnAll = fuzzyWords(query).length > 0 || momentsIn(query).some((moment) => !("time" in moment));
  if (options.sort || (dependsOnAll && !options.follow)) return store.until(() => store.ended);
  if (dependsOnAll || (store.inputs.length > 1 && (!isCounting || momentsIn(query).length)))
    return untilHistoryIsIn(store);
  if (!momentsIn(query).length && (isCounting || options.output !== "json")) return;
  const isPipe = store.progress === undefined;
  return store.until(() => store.inputs.every(knowsYear) || (isPipe && store.heldBytes > YEAR_SEARCH_BYTES));
}

/** Gives the exit status. */
export async function print(inputs: string[], options: Options): Promise<number> {
  const query = queryOf(options);
  const isCounting = Boolean(options.count || options.countBy);
  const { columns, probes } = needsOf(query);
  const shown = isCounting ? columnsToCount(options.countBy) : columnsToPrint(options);
  const store = await openStore(inputs, options, {
    // A user's expression would keep every job off this thread, and take the index with it if it ran away.
    needs: { columns: [...new Set([...columns, ...shown])], probes: probes.filter(({ kind }) => kind !== "regex") },
    untimed: (sources) =>
      !momentsIn(query).length && (isCounting || (options.output !== "json" && sources === 1 && !options.follow)),
    readOnce: true,
  });
  narrate(store);
  await untilReady(store, query, options, isCounting);
  const corrections = await correctionsFor(query, { store });
  sayCorrections(corrections);
  const filter = new Filter(query, { corrections, resolve: (moment) => resolveMoment(moment, store) });
  let matches: number;
  if (options.countBy) matches = await printCountsBy(store, filter, options.countBy, options);
  else if (options.count) matches = await printCount(store, filter);
  else matches = await (options.sort ? printSlowestFirst : printInOrder)(store, filter, options);
  if (store.error) throw store.error;
  return matches || !query.terms.length || options.limit === 0 ? 0 : 1;
}
