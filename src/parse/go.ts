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

const UNIT_MS: Record<string, number> = { ns: 1e-6, us: 1e-3, ms: 1, s: 1e3, m: 60e3, h: 3600e3, d: 86_400e3 };
// The micro sign is one character in decoded text, and two in bytes read as Latin-1.
const PART = /(\d+(?:\.\d*)?|\.\d+)(ns|ms|[smhd]|(?:u|µ|μ|\xc2\xb5)s)/y;

/** `543.5µs` or `1m0.2s`, in milliseconds, to the microsecond. NaN for anything else. */
export function readDuration(text: string): number {
  const isNegative = text[0] === "-";
  let total = 0;
  PART.lastIndex = Number(isNegative);
  do {
    const part = PART.exec(text);
    if (!part) return Number.NaN;
    total += Number(part[1]) * (UNIT_MS[part[2]] ?? UNIT_MS.us);
  } while (PART.lastIndex < text.length);
  return toMicroseconds(isNegative ? -total : total);
}

export const toMicroseconds = (ms: number): number => Math.round(ms * 1000) / 1000;
