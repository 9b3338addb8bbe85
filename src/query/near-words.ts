// Which of a log's words a mistyped word may have meant.
import Fuse from "fuse.js";

/** Under this length only a swap is forgiven: one changed letter would turn `oom` into `com`. */
const SHORT = 5;
/** From this length two mistakes are forgiven. */
const LONG = 9;
/** From this length a word may stand anywhere in a longer one. A shorter one would be found there by chance. */
const DISTINCTIVE = 8;
const MAX_CORRECTIONS = 5;

/** Numbers, addresses and ids are never corrected. */
export function mistakesForgiven(word: string): number {
  if (!/^\p{L}[\p{L}_-]+\p{L}$/u.test(word) || /^[a-f]{7,}$/i.test(word)) return 0;
  return word.length >= LONG ? 2 : 1;
}

const swapsOf = (word: string): string[] =>
  Array.from({ length: word.length - 1 }, (_, at) => word.slice(0, at) + word[at + 1] + word[at] + word.slice(at + 2));

/**
 * Text of which at least one piece is intact in any word this few mistakes away. A letter is left out between
 * neighbouring pieces, so that no swap can spoil two.
 */
export function intactPieces(word: string, mistakes: number): string[] {
  if (word.length < SHORT) return swapsOf(word);
  const stride = (word.length + 1) / (mistakes + 1);
  return Array.from({ length: mistakes + 1 }, (_, piece) =>
    word.slice(Math.round(piece * stride), Math.round((piece + 1) * stride) - 1),
  );
}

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

const isLetter = (character: string | undefined): boolean => character?.toLowerCase() !== character?.toUpperCase();

/** Between a name's words: at its ends, at a hyphen, or at a capital. */
const isBoundary = (name: string, at: number): boolean =>
  !isLetter(name[at - 1]) || !isLetter(name[at]) || (name[at] < "a" && (name[at - 1] >= "a" || name[at + 1] >= "a"));

/** `looseEnds` counts the ends that fall inside a word of the name. */
type Likeness = { text: string; looseEnds: number };

function* likenessesIn(name: string, word: string, mistakes: number): Generator<Likeness> {
  const lower = name.toLowerCase();
  for (let start = 0; start + word.length - mistakes <= lower.length; start++) {
    const looseStart = Number(!isBoundary(name, start));
    if ((looseStart && word.length < DISTINCTIVE) || !isLetter(name[start])) continue;
    const distances = distancesToPrefixes(word, lower.slice(start, start + word.length + mistakes));
    for (let length = word.length - mistakes; length < distances.length; length++) {
      const text = lower.slice(start, start + length);
      const looseEnd = Number(!isBoundary(name, start + length));
      if (distances[length] > mistakes || !isLetter(text.at(-1)) || (looseEnd && word.length <= SHORT)) continue;
      // Dropping letters from the end of a word proves nothing unless a word ends there.
      if (looseEnd && word.startsWith(text)) continue;
      if (word.length >= SHORT || swapsOf(word).includes(text)) yield { text, looseEnds: looseStart + looseEnd };
    }
  }
}

/** The best likenesses of a lower-case word among the names, nearest first. Whole words beat parts of words. */
export function nearestWords(word: string, names: Iterable<string>, mistakes: number): string[] {
  const likenesses = [...names].flatMap((name) => [...likenessesIn(name, word, mistakes)]);
  const fewest = likenesses.reduce((least, { looseEnds }) => Math.min(least, looseEnds), 2);
  const texts = [...new Set(likenesses.filter(({ looseEnds }) => looseEnds === fewest).map(({ text }) => text))];
  const ranked = new Fuse(texts, { threshold: 1, ignoreLocation: true }).search(word).map(({ item }) => item);
  return ranked.slice(0, MAX_CORRECTIONS);
}
