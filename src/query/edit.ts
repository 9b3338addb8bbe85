// The query is the only filter state, so panes and keys change it as text, leaving the rest as the user typed it.
import { type Field, NONE, parseTerm, type Term, termSpans } from "./grammar.ts";

export const inQuotes = (text: string): string => `"${text.replace(/["\\]/g, "\\$&")}"`;

export const quoted = (value: string): string => (/^[^\s",]+$/.test(value) ? value : inQuotes(value));

const nameOf = (field: Field): string => (field === "namespace" ? "ns" : field);

export const term = (field: Field, value: string | null): string => `${nameOf(field)}:${quoted(value ?? NONE)}`;

function readableTerms(query: string): Term[] {
  return termSpans(query).flatMap(({ start, end }) => {
    try {
      return [parseTerm(query, start, end, false)];
    } catch {
      return [];
    }
  });
}

/** Puts the replacement where the first of the terms stood, or else at the end. */
function replaced(query: string, terms: Term[], replacement: string): string {
  if (!terms.length) return `${query.trim()} ${replacement}`.trim();
  const written = termSpans(query).map(({ written, start }) => {
    const place = terms.findIndex((each) => each.start === start);
    return place < 0 ? written : place === 0 ? replacement : "";
  });
  return written.filter(Boolean).join(" ");
}

function listed(query: string, field: Field, negated: boolean): { terms: Term[]; values: string[] } {
  const terms = readableTerms(query).filter(
    (each) => each.kind === "field" && each.field === field && each.negated === negated,
  );
  return { terms, values: terms.flatMap((each) => ("values" in each ? each.values : [])) };
}

export function valueState(query: string, field: Field, value: string | null): "ticked" | "excluded" | undefined {
  if (listed(query, field, true).values.includes(value ?? NONE)) return "excluded";
  return listed(query, field, false).values.includes(value ?? NONE) ? "ticked" : undefined;
}

function withValue(query: string, field: Field, negated: boolean, value: string, isWanted: boolean): string {
  const { terms, values } = listed(query, field, negated);
  if (values.includes(value) === isWanted) return query;
  const list = (isWanted ? [...values, value] : values.filter((each) => each !== value)).map(quoted).join(",");
  return replaced(query, terms, list && `${negated ? "-" : ""}${nameOf(field)}:${list}`);
}

/** Ticks or excludes a value, or undoes that if it was so already. */
export function toggleValue(query: string, field: Field, value: string | null, how: "tick" | "exclude"): string {
  const negated = how === "exclude";
  const written = value ?? NONE;
  const cleared = withValue(query, field, !negated, written, false);
  return withValue(cleared, field, negated, written, !listed(query, field, negated).values.includes(written));
}

export function setBound(query: string, bound: "since" | "until", time: string): string {
  const terms = readableTerms(query).filter(({ kind, negated }) => kind === bound && !negated);
  return replaced(query, terms, `${bound}:${quoted(time)}`);
}
