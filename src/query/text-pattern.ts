// Patterns that find text in any letter case. The `i` flag is no use on UTF-8 read as Latin-1, where it would fold bytes.
import { toLatin1 } from "../util/latin1.ts";
import { literalPattern } from "../util/matching.ts";

function patternOf(text: string, encode: (text: string) => string): string {
  return text.replace(/\s+|./gsu, (character) => {
    // Collapsed text has one space where its intact twin has several, and quotes are escaped inside other quotes.
    if (/\s/.test(character)) return "[ \\t\\n]+";
    if (character === '"') return '\\\\*"';
    const cases = [...new Set([character, character.toLowerCase(), character.toUpperCase()])].map(encode);
    if (cases.length === 1) return literalPattern(cases[0]);
    return cases.every(({ length }) => length === 1)
      ? `[${cases.join("")}]`
      : `(?:${cases.map(literalPattern).join("|")})`;
  });
}

/** For a segment's bytes. */
export const bytesPattern = (texts: readonly string[]): string =>
  texts.map((text) => patternOf(text, toLatin1)).join("|");

/** For decoded text. */
export const textPattern = (texts: readonly string[]): string => texts.map((text) => patternOf(text, String)).join("|");
