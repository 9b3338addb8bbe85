// Which of a log's words a mistyped word may have meant.
import Fuse from "fuse.js";
import { type FuzzyCandidate, LONGEST_WORD } from "./candidates.ts";

/** Under this length only a swap is forgiven: one changed letter would turn `oom` into `com`. */
const SHORT = 5;
/** From this length two mistakes are forgiven. */
const LONG = 9;
/** From this length a word may stand anywhere in a longer one. A shorter one would be found there by chance. */
const DISTINCTIVE = 8;
const MAX_CORRECTIONS = 5;

/** Numbers, addresses and ids are never corrected. */
export function mistakesForgiven(word: string): number {
  if (!/^\p{L}[\p{L}_-]+\p{L}$/u.test(word) || /^[a-f]{7,}$/i.test(word) || word.length > LONGEST_WORD) return 0;
  return word.length >= LONG ? 2 : 1;
}

const swapsOf = (word: string): string[] =>
  Array.from({ length: word.length - 1 }, (_, at) => word.slice(0, at) + word[at + 1] + word[at] + word.slice(at + 2));

/**
 * Text of which at least one piece is intact in any word this few mistakes away. A letter is left out between
 * neighbouring pieces, so that no swap can spoil two.
 */
export function intactPieces(word: string, mistakes: number): string[] {
  if (word.length < SHORT) return [word, ...swapsOf(word)];
  const stride = (word.length + 1) / (mistakes + 1);
  return Array.from({ length: mistakes + 1 }, (_, piece) =>
    word.slice(Math.round(piece * stride), Math.round((piece + 1) * stride) - 1),
  );
}

/** Whether a candidate is more than chance. */
function isConvincing(word: string, { text, isLooseAtStart, isLooseAtEnd }: FuzzyCandidate): boolean {
  if (isLooseAtStart && word.length < DISTINCTIVE) return false;
  // Dropping letters from the end of a word proves nothing unless a word ends there.
  if (isLooseAtEnd && (word.length <= SHORT || word.startsWith(text))) return false;
  return word.length >= SHORT || swapsOf(word).includes(text);
}

const looseEnds = ({ isLooseAtStart, isLooseAtEnd }: FuzzyCandidate): number =>
  Number(isLooseAtStart) + Number(isLooseAtEnd);

/** The best candidates of a lower-case word, nearest first. Whole words beat parts of words. */
export function nearestWords(word: string, found: FuzzyCandidate[]): string[] {
  const candidates = found.filter((candidate) => isConvincing(word, candidate));
  const fewest = candidates.reduce((least, candidate) => Math.min(least, looseEnds(candidate)), 2);
  const texts = [...new Set(candidates.filter((candidate) => looseEnds(candidate) === fewest).map(({ text }) => text))];
  const ranked = new Fuse(texts, { threshold: 1, ignoreLocation: true }).search(word).map(({ item }) => item);
  return ranked.slice(0, MAX_CORRECTIONS);
}
