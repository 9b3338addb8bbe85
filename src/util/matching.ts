import { readDuration } from "./go.ts";

/** Tries a sticky or global pattern from `from` on. It allocates nothing. */
export function matchesAt(pattern: RegExp, text: string, from: number): boolean {
  pattern.lastIndex = from;
  return pattern.test(text);
}

/** The offset just past that match, or 0. */
export const endOfMatch = (pattern: RegExp, text: string, from: number): number =>
  matchesAt(pattern, text, from) ? pattern.lastIndex : 0;

/** That match, with its groups. */
export function matchAt(pattern: RegExp, text: string, from: number): RegExpExecArray | null {
  pattern.lastIndex = from;
  return pattern.exec(text);
}

/** The last place up to `at` with this character, or else no more than `limit`. `lastIndexOf` is slower for so few. */
export function lastCodeAt(text: string, at: number, limit: number, code: number): number {
  let found = at;
  while (found > limit && text.charCodeAt(found) !== code) found--;
  return found;
}

/** A pattern that matches just this text. */
export const literalPattern = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");

/** One spelling for all that a reader takes for the same text: any letter case in any script, and any kind of space. */
export const foldCase = (text: string): string =>
  /^[ -~]*$/.test(text)
    ? text.toLowerCase()
    : text
        .toLowerCase()
        .toUpperCase()
        .toLowerCase()
        .normalize()
        .replaceAll("ς", "σ")
        .replaceAll("i̇", "i")
        .replace(/\s/g, " ");

/** Whether a whole value matches, with `*` for any text. A regular expression would backtrack on many stars. */
export function wildcardTest(pattern: string): (value: string) => boolean {
  const [first, ...pieces] = pattern.split("*");
  const last = pieces.pop();
  if (last === undefined) return (value) => value === first;
  return (value) => {
    let at = value.startsWith(first) ? first.length : -1;
    for (const piece of pieces) {
      const found = at < 0 ? -1 : value.indexOf(piece, at);
      at = found < 0 ? -1 : found + piece.length;
    }
    return at >= 0 && at <= value.length - last.length && value.endsWith(last);
  };
}

export type Comparison = "<" | "<=" | ">" | ">=" | "=" | "!=";

/** Never, if either is NaN. */
export function compares(value: number, comparison: Comparison, bound: number): boolean {
  if (value === bound) return comparison !== "!=" && comparison.endsWith("=");
  return value > bound
    ? comparison[0] === ">" || comparison === "!="
    : value < bound && (comparison[0] === "<" || comparison === "!=");
}

/** A plain number, or a duration in milliseconds. NaN for anything else. */
export const readQuantity = (text: string): number =>
  /^-?\d+(?:\.\d+)?$/.test(text) ? Number(text) : readDuration(text);
