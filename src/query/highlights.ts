import { Script } from "node:vm";
import { type Correction, spellingsOf } from "./fuzzy/corrections.ts";
import { textPattern } from "./text-pattern.ts";
import type { Query } from "./tree.ts";

export type Highlight = [start: number, end: number];

/** A row is not an event, so an expression that was quick on every event may still run away on it. */
const MAX_REGEX_MS = 20;
const findAll = (pattern: RegExp, text: string): Highlight[] =>
  Array.from(text.matchAll(pattern), ({ 0: found, index }) => [index, index + found.length]);

function guarded(pattern: RegExp): (text: string) => Highlight[] {
  const script = new Script("find()");
  const context: { find?: () => Highlight[] } = {};
  let hasRunAway = false;
  return (text) => {
    context.find = () => findAll(pattern, text);
    try {
      return hasRunAway ? [] : script.runInNewContext(context, { timeout: MAX_REGEX_MS });
    } catch {
      hasRunAway = true;
      return [];
    }
  };
}

/** Makes a function that finds what the query looks for in a text: ranges in order, none overlapping. */
export function highlighter({ terms }: Query, corrections: readonly Correction[]): (text: string) => Highlight[] {
  const wanted = terms.filter(({ negated }) => !negated);
  const texts = wanted.flatMap((term) => {
    if ("text" in term) return spellingsOf(term, corrections);
    return term.kind === "pair" && term.comparison === "=" ? term.value.split("*").filter(Boolean) : [];
  });
  const finders = wanted.flatMap((term) =>
    term.kind === "regex" ? [guarded(new RegExp(term.source, `${term.flags}g`))] : [],
  );
  const words = new RegExp(textPattern(texts.sort((a, b) => b.length - a.length)), "g");
  if (texts.length) finders.push((text) => findAll(words, text));
  return (text) => {
    const ranges: Highlight[] = [];
    for (const [start, end] of finders.flatMap((find) => find(text)).sort(([a], [b]) => a - b)) {
      const last = ranges.at(-1);
      if (last && start <= last[1]) last[1] = Math.max(last[1], end);
      else if (end > start) ranges.push([start, end]);
    }
    return ranges;
  };
}
