// `kaplore` when it prints: waits for only as much of the log as the question needs, and then streams.
import { fuzzyWords } from "../query/fuzzy/corrections.ts";
import { dependsOnInstances } from "../query/live-meanings.ts";
import { Scan } from "../query/matches.ts";
import { meaningsOf } from "../query/meanings.ts";
import { fieldsIn, momentsIn, type Query } from "../query/tree.ts";
import { wantedMatches } from "../query/wanted.ts";
import type { Input } from "../store/input.ts";
import { PROGRAM_SAMPLE_BYTES } from "../store/instances.ts";
import type { Store, StoreOptions } from "../store/store.ts";
import { sum } from "../util/collections.ts";
import { needsWhileLoading, openStore, queryOf } from "./open.ts";
import type { Options } from "./options.ts";
import { narrate, readerGone, sayCorrections, sayNearMisses } from "./output.ts";
import { columnsToCount, printCount, printCountsBy } from "./print-counts.ts";
import { columnsToPrint, printInOrder, printSlowestFirst } from "./print-events.ts";
import { statusAfterPrinting } from "./status.ts";

/** A pipe may never end, so it is searched for its year and zone only this far. */
const CLOCK_SEARCH_BYTES = 64 * 2 ** 20;
/** So few of an engine's lines come in a moment, and are waited for so that they are merged exactly as files are. */
const FEW_LINES = 10_000;

/** What the output depends on, of the things that can change as more of the log is read. */
type Dependencies = { wholeLog: boolean; span: boolean; order: boolean; times: boolean; instances: boolean };

function dependenciesOf(query: Query, { count, countBy = [], sort, output }: Options): Dependencies {
  const printsEvents = !count && !countBy.length;
  const printsJson = printsEvents && output === "json";
  const moments = momentsIn(query);
  return {
    wholeLog: Boolean(sort) || fuzzyWords(query).length > 0,
    span: moments.some((moment) => !("time" in moment)),
    order: printsEvents,
    times: printsJson || moments.length > 0,
    instances: printsJson || dependsOnInstances([...fieldsIn(query), ...countBy]),
  };
}

const bytesIn = ({ segments }: Input): number => sum(segments, ({ text }) => text.length);

/** Each origin's program is told from its own first lines, which may be anywhere in the input. */
const knowsInstances = (input: Input): boolean =>
  bytesIn(input) >= PROGRAM_SAMPLE_BYTES && !input.segments.some(({ origins }) => origins?.names.some(Boolean));

/** Whether the rest of the input could change what is printed for the part that has been read. */
function isUnsettled(input: Input, { span, order, times, instances }: Dependencies): boolean {
  if (input.state === "ended") return false;
  const { progress, isInTimeOrder } = input.source;
  if (span && !input.source.span) return true;
  const isSearched = (!progress || isInTimeOrder) && bytesIn(input) > CLOCK_SEARCH_BYTES;
  if (times && !input.clock.isSettled && !isSearched) return true;
  if (isInTimeOrder) return !input.total || (progress?.total ?? Number.POSITIVE_INFINITY) <= FEW_LINES;
  return (order && (!input.total || input.mayBeReordered)) || (instances && !knowsInstances(input));
}

/** Without `-f` this goes by the bytes alone, and never by how fast they come. With it, by what was already written. */
function untilReady(store: Store, dependencies: Dependencies): Promise<void> {
  const { wholeLog, order, times } = dependencies;
  const needsAll = wholeLog || (store.inputs.length > 1 && (order || times));
  const isComplete = (): boolean => (store.options.follow ? store.loaded : store.ended);
  return store.until(
    () => isComplete() || (!needsAll && !store.inputs.some((input) => isUnsettled(input, dependencies))),
  );
}

function printMatches(scan: Scan, options: Options): Promise<number> {
  if (options.countBy) return printCountsBy(scan, options.countBy, options);
  if (options.count) return printCount(scan, options);
  // A reader can only be found gone by writing to it, so there was a match.
  return Promise.race([(options.sort ? printSlowestFirst : printInOrder)(scan, options), readerGone.then(() => 1)]);
}

/** Gives the exit status. */
export async function print(inputs: string[], options: Options): Promise<number> {
  const query = queryOf(options);
  const dependencies = dependenciesOf(query, options);
  const columns = dependencies.order ? columnsToPrint(options) : columnsToCount(options.countBy);
  const storeOptions: StoreOptions = {
    needs: needsWhileLoading(query, columns),
    untimed: (sources, isInPlace = false) =>
      !dependencies.times && (!dependencies.order || (sources === 1 && isInPlace && !options.follow)),
    readOnce: true,
  };
  const narrower = options.context
    ? {}
    : { ...wantedMatches(query), limit: options.sort || options.countBy ? undefined : options.limit };
  const store = await openStore(inputs, options, storeOptions, narrower);
  narrate(store);
  await untilReady(store, dependencies);
  const meanings = await meaningsOf(query, { store });
  sayCorrections(meanings.corrections);
  const scan = new Scan(store, query, meanings, columns);
  const matches = await printMatches(scan, options);
  if (options.limit !== 0) sayNearMisses(scan.nearMisses?.list() ?? []);
  return statusAfterPrinting(store, matches > 0 || !query.terms.length || options.limit === 0);
}
