// Go's ways of writing strings and durations.

/** The index just past the quote that closes the string opening at `at`, or -1. */
export function quotedEnd(text: string, at: number): number {
  for (let quote = text.indexOf('"', at + 1); quote >= 0; quote = text.indexOf('"', quote + 1)) {
    let backslashes = 0;
    while (text[quote - backslashes - 1] === "\\") backslashes++;
    if (backslashes % 2 === 0) return quote + 1;
  }
  return -1;
}

const LETTER_ESCAPES: Record<string, string> = { a: "\x07", b: "\b", f: "\f", n: "\n", r: "\r", t: "\t", v: "\v" };
const ESCAPE = /\\(?:x([\da-f]{2})|u([\da-f]{4})|U(00(?:0[\da-f]|10)[\da-f]{4})|(.))/gis;

/** Undoes the escapes of the text between two quotes. */
export function unescaped(text: string): string {
  if (!text.includes("\\")) return text;
  return text.replace(ESCAPE, (_, byte?: string, short?: string, long?: string, letter = "") => {
    const hex = byte ?? short ?? long;
    return hex ? String.fromCodePoint(Number.parseInt(hex, 16)) : (LETTER_ESCAPES[letter] ?? letter);
  });
}

/** Longer names first. The micro sign is one character in decoded text, and two in bytes read as Latin-1. */
const UNITS: readonly (readonly [string, number])[] = [
  ["ms", 1],
  ["s", 1e3],
  ["\xc2\xb5s", 1e-3],
  ["µs", 1e-3],
  ["μs", 1e-3],
  ["us", 1e-3],
  ["ns", 1e-6],
  ["m", 60e3],
  ["h", 3600e3],
  ["d", 86_400e3],
];

/** Go counts nanoseconds in 63 bits, so a longer duration is damaged text. */
const MAX_DURATION_MS = 2 ** 63 / 1e6;

/** `543.5µs` or `1m0.2s`, in milliseconds, to the microsecond. NaN for anything else. */
export function readDuration(text: string): number {
  const isNegative = text[0] === "-";
  let total = 0;
  let at = Number(isNegative);
  do {
    let digits = Number.NaN;
    let scale = 0;
    for (; at < text.length; at++) {
      const digit = text.charCodeAt(at) - 48;
      if (digit >= 0 && digit <= 9) {
        digits = (digits || 0) * 10 + digit;
        scale *= 10;
      } else if (text[at] === "." && !scale) scale = 1;
      else break;
    }
    let unit = 0;
    while (unit < UNITS.length && !text.startsWith(UNITS[unit][0], at)) unit++;
    if (unit === UNITS.length) return Number.NaN;
    total += (digits / (scale || 1)) * UNITS[unit][1];
    at += UNITS[unit][0].length;
  } while (at < text.length);
  return total > MAX_DURATION_MS ? Number.NaN : toMicroseconds(isNegative ? -total : total);
}

export const toMicroseconds = (ms: number): number => Math.round(ms * 1000) / 1000;
