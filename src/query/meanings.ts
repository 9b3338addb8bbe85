// What a query means only for a given log: the instants of its times, and the words that its fuzzy ones stand for.
import type { Store } from "../store/store.ts";
import type { Moment } from "../util/moments.ts";
import { type Correction, correctionsFor, type WordSearch } from "./fuzzy/corrections.ts";
import { resolveMoments } from "./moment.ts";
import type { Query } from "./tree.ts";

export type Meanings = { corrections: readonly Correction[]; times: ReadonlyMap<Moment, number> };

/** By as much of the log as has been read. */
export const timesIn = (query: Query, store: Store): Meanings["times"] =>
  resolveMoments(
    query.terms.filter((term) => "moment" in term),
    store,
  );

export async function meaningsOf(query: Query, search: WordSearch): Promise<Meanings> {
  return { times: timesIn(query, search.store), corrections: await correctionsFor(query, search) };
}

export const haveSameTimes = (a: Meanings, b: Meanings): boolean =>
  [...a.times].every(([moment, time]) => Object.is(time, b.times.get(moment)));
