// Cuts a query into words, operators and brackets.
import { QUOTED } from "./conditions.ts";

export type QueryToken = { type: "word" | "AND" | "OR" | "NOT" | "(" | ")"; start: number; end: number };

const WORD = /(?:"(?:[^"\\]|\\.)*"|[^\s"])+(?:".*)?|".*/gs;
const OPERATOR = /^(?:AND|OR|NOT)$/;
/** What may be written hard against the start of a word. */
const LEADER = /\(|(?:-|AND|OR|NOT)(?=\()/y;

export const isOperator = (word: string): boolean => OPERATOR.test(word);

/** Pairs up the brackets within one word, each to the other's offset. */
function partnersIn(word: string): Map<number, number> {
  const partners = new Map<number, number>();
  const open: number[] = [];
  for (const { 0: bracket, index } of word.matchAll(/[()]/g)) {
    if (bracket === "(") open.push(index);
    const partner = bracket === ")" ? open.pop() : undefined;
    if (partner !== undefined) partners.set(partner, index).set(index, partner);
  }
  return partners;
}

/** Takes brackets off a word's ends. Those of `f(x)`, `(a)b` and `ns:(none)` belong to the word. */
function withBracketsApart(written: string, offset: number): QueryToken[] {
  const word = written.replace(QUOTED, (quote) => "_".repeat(quote.length));
  const partners = partnersIn(word);
  const token = (type: string, start: number, end: number): QueryToken =>
    ({ type, start: offset + start, end: offset + end }) as QueryToken;
  let closers = word.length;
  while (word[closers - 1] === ")") closers--;
  const tokens: QueryToken[] = [];
  let start = 0;
  for (LEADER.lastIndex = 0; LEADER.test(word); start = LEADER.lastIndex) {
    if ((partners.get(word.indexOf("(", start)) ?? closers) < closers) break;
    const leader = word.slice(start, LEADER.lastIndex);
    tokens.push(token(leader === "-" ? "NOT" : leader, start, LEADER.lastIndex));
  }
  let end = word.length;
  while (end > closers && (partners.get(end - 1) ?? -1) < start) end--;
  if (end > start) tokens.push(token(isOperator(word.slice(start, end)) ? word.slice(start, end) : "word", start, end));
  for (; end < word.length; end++) tokens.push(token(")", end, end + 1));
  return tokens;
}

/** With every bracket taken as text. */
export const wordsOf = (text: string): QueryToken[] =>
  Array.from(text.matchAll(WORD), ({ 0: word, index }) => ({ type: "word", start: index, end: index + word.length }));

export const tokensOf = (text: string): QueryToken[] =>
  wordsOf(text).flatMap(({ start, end }) => withBracketsApart(text.slice(start, end), start));
