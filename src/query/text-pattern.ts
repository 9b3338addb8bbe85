// Patterns that find text as it is shown: in any letter case, and however the log escaped it. The `i` flag is no use
// on UTF-8 read as Latin-1, where it would fold bytes.
import { toLatin1 } from "../util/latin1.ts";
import { literalPattern } from "../util/matching.ts";

type Escape = (text: string) => string;

/** Letters that changing case does not lead to from the others of their group. */
const SAME_LETTERS = [
  ["σ", "ς"],
  ["ß", "ẞ", "ss"],
  ["μ", "µ"],
  ["İ", "i", "I"],
];
const WIDE_SPACES = ["\u00a0", "\u2007", "\u2009", "\u202f", "\u3000"];
/** Each quoting doubles a backslash. Without a limit, a long run of them would take quadratic time. */
const MOST_BACKSLASHES = 16;
/** No writer of JSON escapes these. */
const NEVER_ESCAPED = /^[\w.:,*?%@#-]+$/;
/** A run of spaces; a quote with its backslashes; other backslashes; a spelled-out control character; or a character. */
const UNIT = /\s+|\\*"|\\+|\^[@-[\]-_]|./gsu;

function casesOf(character: string): string[] {
  const [lower, upper] = [character.toLowerCase(), character.toUpperCase()];
  const cases = [character, lower, upper, ...(character > "\x7f" ? [upper.toLowerCase()] : [])];
  const others = SAME_LETTERS.filter(([letter]) => cases.includes(letter)).flat();
  return [...new Set([...cases, ...others].flatMap((each) => [each, each.normalize("NFD")]))];
}

/** `\u0026`, with hex digits in either case. */
const escapePattern = (text: string, backslashes: string): string =>
  Array.from({ length: text.length }, (_, at) => {
    const hex = text.charCodeAt(at).toString(16).padStart(4, "0");
    return `${backslashes}u${hex.replace(/[a-f]/g, (digit) => `[${digit}${digit.toUpperCase()}]`)}`;
  }).join("");

function anyOf(spellings: string[], backslashes: string, encode: Escape, more: string[] = []): string {
  const escapes = spellings.filter((each) => !NEVER_ESCAPED.test(each)).map((each) => escapePattern(each, backslashes));
  if (!escapes.length && spellings.every(({ length }) => length === 1)) return `[${spellings.join("")}]`;
  return `(?:${[...spellings.map((each) => literalPattern(encode(each))), ...escapes, ...more].join("|")})`;
}

function patternOf(text: string, encode: Escape): string {
  return text.normalize().replace(UNIT, (unit, at: number) => {
    // Text that was quoted twice has more backslashes. At the start the last one will do, which spares trying each.
    const backslashes = at ? `\\\\{1,${MOST_BACKSLASHES}}` : "\\\\";
    // Collapsed text has one space where its intact twin has several.
    if (/\s/.test(unit))
      return anyOf(WIDE_SPACES, backslashes, encode, ["[ \\t\\r\\n]", `${backslashes}[nrt]`]) + (at ? "+" : "");
    if (unit.endsWith('"')) return anyOf(['"'], backslashes, encode, [`${backslashes}"`]);
    if (unit[0] === "\\") return `\\\\{${unit.length}${at ? `,${unit.length * MOST_BACKSLASHES}` : ""}}`;
    if (unit[0] === "^" && unit[1]) {
      const control = String.fromCharCode(unit.charCodeAt(1) ^ 0x40);
      return anyOf([control], backslashes, encode, [`\\^${patternOf(unit[1], encode)}`]);
    }
    return anyOf(casesOf(unit), backslashes, encode, unit === "/" ? [`${backslashes}/`] : []);
  });
}

/** For a segment's bytes. */
export const bytesPattern = (texts: readonly string[]): string =>
  texts.map((text) => patternOf(text, toLatin1)).join("|");

/** For decoded text. */
export const textPattern = (texts: readonly string[]): string => texts.map((text) => patternOf(text, String)).join("|");
