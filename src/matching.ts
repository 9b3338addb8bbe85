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

/** A pattern that matches just this text. */
export const literalPattern = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
