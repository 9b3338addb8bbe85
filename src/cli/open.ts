// From options to a store and a query.

import { quoted } from "../query/edit.ts";
import { parseQuery, type Query } from "../query/grammar.ts";
import { openSources } from "../sources/open.ts";
import { Store, type StoreOptions } from "../store/store.ts";
import { UserError } from "../util/errors.ts";
import type { Options } from "./options.ts";

export const DEFAULT_KEEP_BYTES = 2 * 2 ** 30;

export async function openStore(inputs: string[], options: Options, storeOptions: StoreOptions): Promise<Store> {
  if (!inputs.length && process.stdin.isTTY) {
    throw new UserError("name a log to read, as in `kaplore apiserver.log`; `kaplore --help` has more");
  }
  const { follow = false, tail, sudo, year, tz } = options;
  const sources = await openSources(inputs.length ? inputs : ["-"], { follow, tail, sudo });
  const store = new Store(sources, { ...storeOptions, follow, year, tz });
  process.on("exit", () => store.close());
  return store;
}

export const timeBounds = (options: Options): string[] =>
  (["since", "until"] as const).flatMap((bound) => (options[bound] ? [`${bound}:${quoted(options[bound])}`] : []));

export function queryOf(options: Options): Query {
  const queries = [
    ...[...(options.query ?? []), ...timeBounds(options)].map((text) => parseQuery(text, { fuzzy: false })),
    ...(options.search ?? []).map((text) => parseQuery(text, { fuzzy: true })),
  ];
  return { text: queries.map(({ text }) => text).join(" "), terms: queries.flatMap(({ terms }) => terms) };
}
