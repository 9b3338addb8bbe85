// A template has lost every value that looks like one. A value that is a plain word shows only in company: one
// place in the code logs many templates that begin alike. Those are folded into one pattern, with `*` for the rest.
import { groupBy } from "../util/collections.ts";

/** Each template, with the places in the code that logged it. */
export type Templates = Map<string, Set<string>>;

type SplitTemplate = { template: string; words: string[]; sites: Set<string> };

/** One place that has this many different next words is printing a value there. */
const WORDS_PER_SITE = 3;
/** A log that names no source counts as this many places. */
const UNKNOWN_SITES = 4;
/** These are built from a few fixed words, each of which matters. */
const FIXED = /^(?:Trace|HTTP|Audit) /;

/** Adapters, through which many places in another library log. */
const RELAY = /(?:^|\/)(?:zap_raft|zapgrpc|logging|log)\.go:/;

/** A pattern must keep a word of its message, and not just a package's name. */
const saysSomething = (words: string[]): boolean =>
  words.some((word, at) => /\p{L}/u.test(word) && !(at === 0 && word.endsWith(":")));

function commonEnding(entries: SplitTemplate[], after: number): string[] {
  const [{ words }] = entries;
  let length = 0;
  const shareNext = ({ words: other }: SplitTemplate): boolean =>
    other.length - length - 1 > after && other.at(-length - 1) === words.at(-length - 1);
  while (entries.every(shareNext)) length++;
  return words.slice(words.length - length);
}

function isValueAt(entries: SplitTemplate[], nextWords: number): boolean {
  const sites = new Set(entries.flatMap(({ sites }) => [...sites]));
  return nextWords >= WORDS_PER_SITE * (sites.has("") ? sites.size + UNKNOWN_SITES : sites.size);
}

function fold(entries: SplitTemplate[], depth: number, patterns: Map<string, string>): void {
  const longer = entries.filter(({ words }) => words.length > depth);
  const branches = groupBy(longer, ({ words }) => words[depth]);
  const ending = branches.size > 1 ? commonEnding(longer, depth) : [];
  const words = branches.size > 1 ? [...longer[0].words.slice(0, depth), "*", ...ending] : [];
  if (saysSomething(words) && isValueAt(longer, branches.size)) {
    const pattern = words.join(" ");
    for (const { template } of longer) patterns.set(template, pattern);
    return;
  }
  for (const branch of branches.values()) if (branch.length > 1) fold(branch, depth + 1, patterns);
}

/** Gives the pattern of each template. A pattern, as a wildcard, matches its templates. */
export function foldTemplates(templates: Templates): (template: string) => string {
  const entries = [...templates]
    .filter(([template, sites]) => !FIXED.test(template) && ![...sites].some((site) => RELAY.test(site)))
    .map(([template, sites]) => ({ template, sites, words: template.split(" ") }));
  const patterns = new Map<string, string>();
  fold(entries, 0, patterns);
  // A message that begins with its value shares only an ending with the others from its place.
  const unfolded = entries.filter(({ template }) => !patterns.has(template));
  for (const alike of groupBy(unfolded, ({ words }) => words.slice(-2).join(" ")).values()) {
    if (alike.length > 1 && new Set(alike.map(({ words }) => words[0])).size === alike.length) fold(alike, 0, patterns);
  }
  return (template) => patterns.get(template) ?? template;
}
