// What a log engine is told of a query: only things that every match must have, so its answer can only be too wide.
import type { Severity } from "../decode/format.ts";
import type { Wanted } from "../sources/engine/wanted.ts";
import type { Field } from "../store/fields.ts";
import { foldCase } from "../util/matching.ts";
import { NONE, type Query, requiredTerms, type Term } from "./tree.ts";

/** No log escapes these, or has another spelling for them. */
const PLAIN_RUN = /[\w.:-]{3,}/g;
/** `^M` also finds the character that it spells. */
const SPELLED_CONTROL = /\^./g;

const mustHave = (query: Query): Term[] => requiredTerms(query).filter(({ negated }) => !negated);

function valuesOf(field: Field, terms: Term[]): string[] | undefined {
  const lists = terms.flatMap((term) => (term.kind === "field" && term.field === field ? [term.values] : []));
  return lists.find((values) => !values.includes(NONE))?.map(foldCase);
}

function wordsIn(text: string): string[] {
  const runs = text.normalize().replace(SPELLED_CONTROL, " ").match(PLAIN_RUN) ?? [];
  return runs.map((run) => run.toLowerCase()).filter((run) => /[a-z\d]/.test(run));
}

/** For a command that looks at more events than those that match, as a report does for their causes. */
export const wantedRange = (query: Query): Wanted => ({
  bounds: mustHave(query).flatMap((term) => ("moment" in term ? [{ kind: term.kind, moment: term.moment }] : [])),
});

/** For a command that looks at the matches alone. */
export function wantedMatches(query: Query): Wanted {
  // What a fuzzy word stands for depends on all the words of the log.
  if (query.terms.some(({ kind }) => kind === "fuzzy")) return wantedRange(query);
  const terms = mustHave(query);
  const ids = valuesOf("audit", terms);
  const texts = terms.flatMap((term) => (term.kind === "text" ? [term.pasted ?? term.text] : []));
  return {
    ...wantedRange(query),
    programs: valuesOf("program", terms),
    hosts: valuesOf("host", terms),
    severities: valuesOf("severity", terms) as Severity[] | undefined,
    words: [...new Set([...texts, ...(ids?.length === 1 ? ids : [])].flatMap(wordsIn))],
  };
}
