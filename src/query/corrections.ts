// Settles what each fuzzy word stands for, by scanning every event for it and then for its pieces.

import type { FoundName } from "../store/likeness.ts";
import { inOrder } from "../store/pool.ts";
import { type Hits, probeKey } from "../store/probe.ts";
import { hitsOf, type Segment } from "../store/segment.ts";
import type { Store } from "../store/store.ts";
import { type Correction, textProbe } from "./filter.ts";
import type { Query } from "./grammar.ts";
import { bytesPattern } from "./text-pattern.ts";

/** A segment that is let go during the search has nothing to add to it. */
function eachSegment<Result>(
  store: Store,
  run: (segment: Segment) => Promise<Result>,
): AsyncGenerator<Result | undefined> {
  return inOrder(store.segments, (segment) =>
    run(segment).catch((error) => (segment.input.placeOf(segment.first) < 0 ? undefined : Promise.reject(error))),
  );
}

async function occurs(store: Store, word: string, signal?: AbortSignal): Promise<boolean> {
  const probe = textProbe([word]);
  const needs = { columns: [], probes: [probe] };
  const search = async (segment: Segment): Promise<number> =>
    hitsOf(await store.ensure(segment, needs, signal), probe).length;
  for await (const count of eachSegment(store, search)) if (count) return true;
  return false;
}

function hitsAmong(names: FoundName[], texts: string[]): Hits {
  const having = names.filter(({ likenesses }) => likenesses.some(({ text }) => texts.includes(text)));
  if (!having.length) return new Uint8Array(0);
  return having.reduce((all, { bits }) => all.map((byte, at) => byte | bits[at]), having[0].bits);
}

async function correct(store: Store, typed: string, signal?: AbortSignal): Promise<string[]> {
  if (await occurs(store, typed, signal)) return [];
  const { intactPieces, mistakesForgiven, nearestWords } = await import("./near-words.ts");
  const word = typed.toLowerCase();
  for (let mistakes = 1; mistakes <= mistakesForgiven(word); mistakes++) {
    const task = {
      columns: [],
      probes: [],
      near: { word, mistakes, pieces: bytesPattern(intactPieces(word, mistakes)) },
    };
    const names = new Map<Segment, FoundName[]>();
    for await (const examined of eachSegment(
      store,
      async (segment) => [segment, await store.examine(segment, task, signal)] as const,
    )) {
      if (examined) names.set(examined[0], examined[1].near ?? []);
    }
    const found = nearestWords(
      word,
      [...names.values()].flat().flatMap(({ likenesses }) => likenesses),
    );
    if (!found.length) continue;
    // This scan has already shown which events have them, so the log need not be read a third time.
    const key = probeKey(textProbe([typed, ...found]));
    for (const [segment, own] of names) segment.hits.set(key, hitsAmong(own, found));
    return found;
  }
  return [];
}

export const fuzzyWords = ({ terms }: Query): string[] => [
  ...new Set(terms.flatMap((term) => (term.kind === "fuzzy" ? [term.text] : []))),
];

/** A word that occurs as typed, or is like nothing, has no correction. */
export async function correctionsFor(store: Store, query: Query, signal?: AbortSignal): Promise<Correction[]> {
  const corrections: Correction[] = [];
  for (const typed of fuzzyWords(query)) {
    const found = await correct(store, typed, signal);
    if (found.length) corrections.push({ typed, found });
  }
  return corrections;
}
