// Finds the text in a segment that is within a few mistakes of a word, and the events that have it.

import type { JobType } from "../../store/jobs/job.ts";
import { eventsIn, type Page, readPages } from "../../store/jobs/pages.ts";
import { type Text, withText } from "../../store/text.ts";
import { entryOf } from "../../util/collections.ts";
import { detached, fromLatin1, toLatin1 } from "../../util/latin1.ts";

/** `pieces` is a pattern that every candidate of the lower-case `word` contains. */
export type FuzzySearch = { word: string; mistakes: number; pieces: string };

/** Where a candidate stands in a longer name: each end is loose if it falls inside one of the name's words. */
export type FuzzyCandidate = { text: string; isLooseAtStart: boolean; isLooseAtEnd: boolean };

/** `bits` has one for each event. */
export type FoundName = { candidates: FuzzyCandidate[]; bits: Uint8Array };

/** No longer word is looked for, so a name is read no further than this from a piece. */
export const LONGEST_WORD = 40;
const REACH = LONGEST_WORD + 2;
const MAX_REMEMBERED = 200_000;

/** The distance from `word` to each prefix of `text`, where a swap of neighbours is one mistake. */
function distancesToPrefixes(word: string, text: string): number[] {
  const rows = [Array.from({ length: text.length + 1 }, (_, length) => length)];
  for (let i = 1; i <= word.length; i++) {
    const [above, row] = [rows[i - 1], [i]];
    for (let j = 1; j <= text.length; j++) {
      row[j] = Math.min(above[j] + 1, row[j - 1] + 1, above[j - 1] + Number(word[i - 1] !== text[j - 1]));
      const isSwap = i > 1 && j > 1 && word[i - 1] === text[j - 2] && word[i - 2] === text[j - 1];
      if (isSwap) row[j] = Math.min(row[j], rows[i - 2][j - 2] + 1);
    }
    rows.push(row);
  }
  return rows[word.length];
}

export const editDistance = (a: string, b: string): number => distancesToPrefixes(a, b)[b.length];

const isLetter = (character: string | undefined): boolean => character?.toLowerCase() !== character?.toUpperCase();

/** Between a name's words: at its ends, at a hyphen, or at a capital. */
const isBoundary = (name: string, at: number): boolean =>
  !isLetter(name[at - 1]) || !isLetter(name[at]) || (name[at] < "a" && (name[at - 1] >= "a" || name[at + 1] >= "a"));

function candidatesIn(name: string, { word, mistakes }: FuzzySearch, pieces: RegExp): FuzzyCandidate[] {
  // This is the one letter whose lower case is longer, which would shift the offsets.
  const lower = name.replaceAll("İ", "I").toLowerCase();
  const candidates: FuzzyCandidate[] = [];
  for (let start = 0; start + word.length - mistakes <= lower.length; start++) {
    const stretch = lower.slice(start, start + word.length + mistakes);
    if (!isLetter(name[start]) || !pieces.test(toLatin1(stretch))) continue;
    const distances = distancesToPrefixes(word, stretch);
    for (let length = word.length - mistakes; length < distances.length; length++) {
      if (distances[length] > mistakes || !isLetter(name[start + length - 1])) continue;
      candidates.push({
        text: stretch.slice(0, length),
        isLooseAtStart: !isBoundary(name, start),
        isLooseAtEnd: !isBoundary(name, start + length),
      });
    }
  }
  return candidates;
}

let remembered = { key: "", names: new Map<string, FuzzyCandidate[]>(), lists: new Map<string, FuzzyCandidate[]>() };

/** Every segment has much the same names. Those that differ only outside their candidates share one list. */
function rememberedFor(search: FuzzySearch): (name: string) => FuzzyCandidate[] {
  const key = `${search.mistakes} ${search.word}`;
  if (remembered.key !== key || remembered.names.size > MAX_REMEMBERED)
    remembered = { key, names: new Map(), lists: new Map() };
  const { names, lists } = remembered;
  const pieces = new RegExp(search.pieces);
  const listFor = (name: string): FuzzyCandidate[] => {
    const candidates = candidatesIn(fromLatin1(name), search, pieces);
    return entryOf(lists, JSON.stringify(candidates), () => candidates);
  };
  return (name) => names.get(name) ?? entryOf(names, detached(name), () => listFor(name));
}

/** A name is letters, with any hyphens and underscores. */
const isNameCode = (code: number): boolean =>
  (code >= 97 && code <= 122) || (code >= 65 && code <= 90) || code === 45 || code === 95 || code > 127;

function findCandidates(search: FuzzySearch, pages: Page[]): FoundName[] {
  const candidatesOf = rememberedFor(search);
  const found = new Map<FuzzyCandidate[], Uint8Array>();
  const pieces = new RegExp(search.pieces, "g");
  for (const page of pages) {
    const { text } = page;
    for (let index = page.from; pieces.test(text); ) {
      const at = pieces.lastIndex;
      let start = at - 1;
      let end = at;
      while (start > 0 && start > at - REACH && isNameCode(text.charCodeAt(start - 1))) start--;
      while (end < text.length && end < at + REACH && isNameCode(text.charCodeAt(end))) end++;
      if (end < at + REACH) pieces.lastIndex = end;
      if (end - start < search.word.length - search.mistakes) continue;
      const candidates = candidatesOf(text.slice(start, end));
      if (!candidates.length) continue;
      while (page.endOf(index) <= start) index++;
      entryOf(found, candidates, () => new Uint8Array((eventsIn(pages) + 7) >>> 3))[index >>> 3] |= 1 << (index & 7);
    }
  }
  return Array.from(found, ([candidates, bits]) => ({ candidates, bits }));
}

export const FUZZY_JOB: JobType<{ search: FuzzySearch; text: Text; starts: Uint32Array }, FoundName[]> = {
  name: "fuzzy",
  run: ({ search, text, starts }) => withText(text, (bytes) => findCandidates(search, readPages(bytes, starts))),
};
