// Settles what each fuzzy word stands for, by scanning the events for its pieces.

import { inOrder } from "../../store/jobs/pool.ts";
import { type Hits, probeKey } from "../../store/jobs/probe.ts";
import { hitsOf, type Segment } from "../../store/segment.ts";
import type { Store } from "../../store/store.ts";
import { textProbe } from "../probes.ts";
import { bytesPattern } from "../text-pattern.ts";
import type { Query, Term } from "../tree.ts";
import { type FoundName, FUZZY_JOB, type FuzzySearch } from "./candidates.ts";

export type Correction = { typed: string; found: string[] };

/** Every text that a word's term finds. The word as typed still counts, as a live log may yet have it. */
export function spellingsOf(term: Extract<Term, { text: string }>, corrections: readonly Correction[]): string[] {
  const correction = term.kind === "fuzzy" ? corrections.find(({ typed }) => typed === term.text) : undefined;
  return [term.text, ...(term.pasted ? [term.pasted] : []), ...(correction?.found ?? [])];
}

/** A segment that is let go during the search has nothing to add to it. */
function eachSegment<Result>(
  segments: Segment[],
  run: (segment: Segment) => Promise<Result>,
): AsyncGenerator<Result | undefined> {
  return inOrder(segments, (segment) =>
    run(segment).catch((error) =>
      segment.input.segmentIndexOf(segment.first) < 0 ? undefined : Promise.reject(error),
    ),
  );
}

const NO_HITS: Hits = new Uint8Array(0);

function addHits(all: Hits, more: Hits): void {
  for (let at = 0; at < all.length; at++) all[at] |= more[at];
}

function hitsAmong(names: FoundName[], texts: string[]): Hits {
  const having = names.filter(({ candidates }) => candidates.some(({ text }) => texts.includes(text)));
  const all = having.length ? new Uint8Array(having[0].bits.length) : NO_HITS;
  for (const { bits } of having) addHits(all, bits);
  return all;
}

export type WordSearch = { store: Store; signal?: AbortSignal; progressed?: (share: number) => void };

/** The names of each segment that are like the word. Nothing if the word itself turns up. */
async function namesLike(
  typed: string,
  near: FuzzySearch,
  search: WordSearch,
): Promise<Map<Segment, FoundName[]> | undefined> {
  const { store, signal, progressed } = search;
  const asTyped = probeKey(textProbe([typed]));
  const total = store.segments.length;
  const names = new Map<Segment, FoundName[]>();
  const examine = async (segment: Segment): Promise<[Segment, FoundName[]]> => [
    segment,
    await store.pool.run(FUZZY_JOB, { search: near, text: segment.text, starts: segment.starts }, signal),
  ];
  for await (const examined of eachSegment(store.segments, examine)) {
    if (!examined) continue;
    if (hitsAmong(examined[1], [near.word]).length) return undefined;
    // What has been scanned need not be read again for the word as typed.
    examined[0].hits.set(asTyped, NO_HITS);
    names.set(...examined);
    progressed?.(names.size / total);
  }
  return names;
}

/**
 * A common word is in the first segment, or in one that has been searched already. The scan for candidates finds any
 * other that is written in ASCII.
 */
async function isPlainlyThere(typed: string, { store, signal }: WordSearch): Promise<boolean> {
  const probe = textProbe([typed]);
  const search = async (segment: Segment): Promise<number> =>
    hitsOf(await store.ensure(segment, { columns: [], probes: [probe] }, signal), probe).length;
  const [{ segments }, key] = [store, probeKey(probe)];
  if (segments.some(({ hits }) => hits.get(key)?.length)) return true;
  for await (const count of eachSegment(/^[ -~]+$/.test(typed) ? segments.slice(0, 1) : segments, search))
    if (count) return true;
  return false;
}

async function correct(typed: string, search: WordSearch): Promise<string[]> {
  if (await isPlainlyThere(typed, search)) return [];
  const { intactPieces, mistakesForgiven, nearestWords } = await import("./near-words.ts");
  const word = typed.toLowerCase();
  for (let mistakes = 1; mistakes <= mistakesForgiven(word); mistakes++) {
    const names = await namesLike(
      typed,
      { word, mistakes, pieces: bytesPattern(intactPieces(word, mistakes)) },
      search,
    );
    if (!names) return [];
    const found = nearestWords(
      word,
      [...names.values()].flat().flatMap(({ candidates }) => candidates),
    );
    if (!found.length) continue;
    // Nor need it be read again for these.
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
export async function correctionsFor(query: Query, search: WordSearch): Promise<Correction[]> {
  const corrections: Correction[] = [];
  for (const typed of fuzzyWords(query)) {
    const found = await correct(typed, search);
    if (found.length) corrections.push({ typed, found });
  }
  return corrections;
}
