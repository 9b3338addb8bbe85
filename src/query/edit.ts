// The query is the only filter state, so panes and keys change it. Each edit takes text and gives text: it works on
// the query's clauses, and leaves the others as the user typed them.
import { type Dimension, dimensionName, FIELD_TABLE, type Field, isField } from "../store/fields.ts";
import { parseLeniently, parseQuery } from "./grammar.ts";
import { type Clause, NONE, type Query, type QueryNode, type Term } from "./tree.ts";

export const inQuotes = (text: string): string => `"${text.replace(/["\\]/g, "\\$&")}"`;

export const quoted = (value: string): string =>
  value === NONE || /^[^\s",()<>!][^\s",()]*$/.test(value) ? value : inQuotes(value);

const listTerm = (field: Field, values: string[]): string =>
  `${FIELD_TABLE[field].aliases?.[0] ?? field}:${values.map(quoted).join(",")}`;

export const term = (field: Field, value: string | null): string => listTerm(field, [value ?? NONE]);

/** Selects the events that were counted under one value of a field or key, and no others. */
export function groupTerm(dimension: Dimension, value: string | null): string {
  if (!isField(dimension)) return `${value === null ? "-" : ""}${dimensionName(dimension)}=${quoted(value ?? "*")}`;
  const narrower = Object.entries(FIELD_TABLE[dimension].narrower ?? {}).filter(([, wider]) => wider === value);
  return [term(dimension, value), ...narrower.map(([name]) => `-${term(dimension, name)}`)].join(" ");
}

/** The query with some of its terms written otherwise. */
export function rewritten({ text, terms }: Query, write: (term: Term) => string): string {
  return terms.reduceRight((rest, each) => rest.slice(0, each.start) + write(each) + rest.slice(each.end), text);
}

/** The same query, with its words in quotes, so that they stay exact where plain words are fuzzy. */
export const exactly = (text: string): string =>
  rewritten(parseQuery(text, { fuzzy: false }), (each) =>
    each.kind === "text" && each.written[0] !== '"' ? inQuotes(each.text) : each.written,
  );

/** Terms that cannot be read are kept, as the user may be in the middle of them. */
function clausesOf(text: string): { clauses: Clause[]; unread: string[] } {
  const { query, errors } = parseLeniently(text, { fuzzy: false });
  const faults = errors.map((error) => error.query.slice(error.start, error.end));
  return { clauses: query.clauses, unread: faults.filter((fault) => !/^(?:AND|OR|NOT|[-()\s]+)$/.test(fault)) };
}

/** Puts the replacement where the first of the chosen clauses stood, or else after the rest. */
function replaced(text: string, isChosen: (node: QueryNode) => boolean, replacement: string): string {
  const { clauses, unread } = clausesOf(text);
  const kept = clauses.filter(({ node }) => !isChosen(node)).map(({ written }) => written);
  const place = clauses.findIndex(({ node }) => isChosen(node));
  kept.splice(place < 0 ? kept.length : place, 0, replacement);
  return [...kept, ...unread].filter(Boolean).join(" ");
}

/** The query that matches what all of these do. */
export function joinQueries(...texts: string[]): string {
  const read = texts.map(clausesOf);
  const written = read.flatMap(({ clauses }) => clauses.map((clause) => clause.written));
  return [...written, ...read.flatMap(({ unread }) => unread)].join(" ");
}

const isListOf = (node: QueryNode, field: Field, negated: boolean): node is Term & { kind: "field" } =>
  node.kind === "field" && node.field === field && node.negated === negated;

const listed = (text: string, field: Field, negated: boolean): string[] =>
  clausesOf(text).clauses.flatMap(({ node }) => (isListOf(node, field, negated) ? node.values : []));

export function valueState(query: string, field: Field, value: string | null): "ticked" | "excluded" | undefined {
  if (listed(query, field, true).includes(value ?? NONE)) return "excluded";
  return listed(query, field, false).includes(value ?? NONE) ? "ticked" : undefined;
}

function withValue(query: string, field: Field, negated: boolean, value: string, isWanted: boolean): string {
  const before = listed(query, field, negated);
  if (before.includes(value) === isWanted) return query;
  const values = isWanted ? [...before, value] : before.filter((each) => each !== value);
  const replacement = values.length ? `${negated ? "-" : ""}${listTerm(field, values)}` : "";
  return replaced(query, (node) => isListOf(node, field, negated), replacement);
}

/** Ticks or excludes a value, or undoes that if it was so already. */
export function toggleValue(query: string, field: Field, value: string | null, how: "tick" | "exclude"): string {
  const negated = how === "exclude";
  const written = value ?? NONE;
  const cleared = withValue(query, field, !negated, written, false);
  return withValue(cleared, field, negated, written, !listed(query, field, negated).includes(written));
}

export const setBound = (query: string, bound: "since" | "until", time: string): string =>
  replaced(query, (node) => node.kind === bound && !node.negated, `${bound}:${quoted(time)}`);
