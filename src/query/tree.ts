// A query as a tree. NOT is carried down to the terms, so a group is only ever an AND or an OR.
import type { Field } from "../store/fields.ts";
import type { Trait } from "../store/traits.ts";
import type { Comparison } from "../util/matching.ts";
import type { Moment } from "../util/moments.ts";

/** Stands for "has no value" in a list of values. */
export const NONE = "(none)";

/** `pasted` is the term as it was typed, where that differs: text from a log must find itself, quotes and all. */
export type Condition =
  | { kind: "text" | "fuzzy"; text: string; pasted?: string }
  | { kind: "regex"; source: string; flags: string }
  | { kind: "field"; field: Field; values: string[] }
  | { kind: "number"; field: Field; comparison: Comparison; bound: number }
  | { kind: "is"; traits: Trait[] }
  | { kind: "took"; comparison: Comparison; ms: number }
  | { kind: "since" | "until" | "during"; moment: Moment }
  | { kind: "pair"; key: string; comparison: Comparison; value: string; pasted: string };

/** `written` is the term without its `-`, and `start` and `end` say where that stands in the text. */
export type Term = Condition & { negated: boolean; written: string; start: number; end: number };
export type QueryNode = Term | { kind: "and" | "or"; operands: QueryNode[] };

/** One of the things that an event must all pass. `written` means the same beside any other clause. */
export type Clause = { node: QueryNode; written: string };

/** `terms` are all the leaves, at any depth. */
export type Query = { text: string; clauses: Clause[]; terms: Term[] };

export const termsIn = (node: QueryNode): Term[] => ("operands" in node ? node.operands.flatMap(termsIn) : [node]);

export const queryFrom = (clauses: Clause[], text = clauses.map(({ written }) => written).join(" ")): Query => ({
  text,
  clauses,
  terms: clauses.flatMap(({ node }) => termsIn(node)),
});

/** What matches every one of them. */
export const allOf = (queries: readonly Query[]): Query =>
  queries.length === 1 ? queries[0] : queryFrom(queries.flatMap(({ clauses }) => clauses));

function requiredIn(node: QueryNode): Term[] {
  if (!("operands" in node)) return [node];
  return node.kind === "and" ? node.operands.flatMap(requiredIn) : [];
}

/** The terms that every match passes: those under no OR. */
export const requiredTerms = ({ clauses }: Query): Term[] => clauses.flatMap(({ node }) => requiredIn(node));

export const momentsIn = ({ terms }: Query): Moment[] =>
  terms.flatMap((term) => ("moment" in term ? [term.moment] : []));

export const fieldsIn = ({ terms }: Query): Field[] => terms.flatMap((term) => ("field" in term ? [term.field] : []));
