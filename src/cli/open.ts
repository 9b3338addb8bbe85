// From options to a store and a query.

import { quoted } from "../query/edit.ts";
import { needsOf } from "../query/filter.ts";
import { parseQuery } from "../query/grammar.ts";
import { allOf, type Query } from "../query/tree.ts";
import { wantedRange } from "../query/wanted.ts";
import type { Wanted } from "../sources/engine/wanted.ts";
import { openSources } from "../sources/open.ts";
import type { ColumnName } from "../store/columns.ts";
import type { Needs } from "../store/jobs/index-job.ts";
import { Store, type StoreOptions } from "../store/store.ts";
import { UserError } from "../util/errors.ts";
import type { Options } from "./options.ts";

export const DEFAULT_KEEP_BYTES = 2 * 2 ** 30;

/** A log engine is asked for the range of the options, less whatever `narrower` lets it leave out. */
export async function openStore(
  inputs: string[],
  options: Options,
  storeOptions: StoreOptions,
  narrower?: Wanted,
): Promise<Store> {
  if (!inputs.length && process.stdin.isTTY) {
    throw new UserError("name a log to read, as in `kaplore apiserver.log`; `kaplore --help` has more");
  }
  const { follow = false, tail, sudo, kubeContext, kubeconfig, year, tz } = options;
  const wanted = { ...wantedRange(queryOf(options)), tz, ...narrower };
  const sources = await openSources(inputs.length ? inputs : ["-"], {
    follow,
    tail,
    sudo,
    kubeContext,
    kubeconfig,
    wanted,
  });
  function close(): void {
    // The screen opens a store for each part of an engine, and the hook would keep them all in memory.
    process.off("exit", onExit);
    sources.close();
  }
  const store = new Store({ ...sources, close }, { ...storeOptions, follow, year, tz });
  const onExit = (): void => store.close();
  process.on("exit", onExit);
  return store;
}

export const timeBounds = (options: Options): string[] =>
  (["since", "until"] as const).flatMap((bound) => (options[bound] ? [`${bound}:${quoted(options[bound])}`] : []));

export const queryOf = (options: Options): Query =>
  allOf([
    ...[...(options.query ?? []), ...timeBounds(options)].map((text) => parseQuery(text, { fuzzy: false })),
    ...(options.search ?? []).map((text) => parseQuery(text, { fuzzy: true })),
  ]);

/** What to work out as the log loads, for a query and for a command that reads these columns. */
export function needsWhileLoading(query: Query, also: readonly ColumnName[]): Needs {
  const { columns, probes } = needsOf(query);
  // A user's expression would keep every job off this thread, and take the index with it if it ran away.
  return { columns: [...new Set([...columns, ...also])], probes: probes.filter(({ kind }) => kind !== "regex") };
}
