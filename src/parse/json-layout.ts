// Checks compact JSON, and finds values in it, without building any object. Text that passes is valid JSON. Text that
// fails may be too, and is left to `JSON.parse`.
import { endOfMatch, literalPattern } from "../util/matching.ts";

const UNESCAPED = String.raw`[^"\\\0-\x1f]*`;
const CHARACTERS = String.raw`${UNESCAPED}(?:\\(?:["\\/bfnrt]|u[\da-fA-F]{4})${UNESCAPED})*`;
const SEPARATOR = String.raw`(?:,(?![\]}])|(?=[\]}]))`;

export const STRING = `"${CHARACTERS}"`;
export const NUMBER = String.raw`-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?`;
export const LEAF = String.raw`(?:${STRING}|${NUMBER}|true|false|null|\{\}|\[\])`;

export const listOf = (item: string): string => String.raw`\[(?:${item}${SEPARATOR})*\]`;
export const mapOf = (value: string): string => String.raw`\{(?:${STRING}:${value}${SEPARATOR})*\}`;

/** These members of an object, in this order. Any may be missing, so the pattern matches as far as the text fits. */
export const membersOf = (members: Record<string, string>): string =>
  Object.entries(members)
    .map(([key, value]) => `(?:"${literalPattern(key)}":${value}${SEPARATOR})?`)
    .join("");

export const objectOf = (members: Record<string, string>): string => String.raw`\{${membersOf(members)}\}`;

/** A string whose characters are a group, for `unescapedJson`. */
export const CAPTURED_STRING = `"(${CHARACTERS})"`;

export const unescapedJson = (characters: string): string =>
  characters.includes("\\") ? JSON.parse(`"${characters}"`) : characters;

const NEXT = new RegExp(SEPARATOR, "y");
// Each goes as far as the next bracket that is not part of a leaf.
const MEMBERS = new RegExp(String.raw`(?:${STRING}:${LEAF}${SEPARATOR})*(?:${STRING}:(?=[[{])|(?=\}))`, "y");
const ITEMS = new RegExp(`(?:${LEAF}${SEPARATOR})*`, "y");

/** Steps over the object or list that begins at `start`, however deep, and any comma after it. 0 if it does not pass. */
export function pastNested(text: string, start: number): number {
  const closers: string[] = [];
  for (let at = start; at; at = endOfMatch(closers.at(-1) === "}" ? MEMBERS : ITEMS, text, at)) {
    const bracket = text[at++];
    if (bracket === "{" || bracket === "[") closers.push(bracket === "{" ? "}" : "]");
    else if (!bracket || bracket !== closers.pop()) return 0;
    else {
      at = endOfMatch(NEXT, text, at);
      if (!at || !closers.length) return at;
    }
  }
  return 0;
}
