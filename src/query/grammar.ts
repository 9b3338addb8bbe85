// The query language, from text to a tree.
//
//   any  = all { "OR" all }
//   all  = one { ["AND"] one }
//   one  = "NOT" one | "(" any ")" | term
import { messageOf, UserError } from "../util/errors.ts";
import { readCondition } from "./conditions.ts";
import { isOperator, type QueryToken, tokensOf, wordsOf } from "./tokens.ts";
import { type Clause, type Query, type QueryNode, queryFrom, type Term } from "./tree.ts";

const MAX_DEPTH = 100;
const TO_SEARCH = "put it in quotes to search for it";

/** `start` and `end` say where in `query` the fault is. */
export class QueryError extends UserError {
  readonly query: string;
  readonly start: number;
  readonly end: number;

  constructor(query: string, { start, end }: Pick<QueryToken, "start" | "end">, reason: string) {
    const fault = query.slice(start, end);
    const place = query.indexOf(fault) === query.lastIndexOf(fault) ? "in" : `at column ${start + 1} of`;
    super(`cannot read ${fault} ${place} the query: ${reason}`);
    this.query = query;
    this.start = start;
    this.end = end;
  }
}

/** Under NOT, each AND becomes an OR and each OR an AND. */
function grouped(kind: "and" | "or", negated: boolean, parts: Clause[]): QueryNode {
  if (parts.length === 1) return parts[0].node;
  return { kind: (kind === "and") === negated ? "or" : "and", operands: parts.map(({ node }) => node) };
}

class Parser {
  readonly #text: string;
  readonly #tokens: QueryToken[];
  readonly #isFuzzy: boolean;
  #at = 0;

  constructor(text: string, tokens: QueryToken[], isFuzzy: boolean) {
    this.#text = text;
    this.#tokens = tokens;
    this.#isFuzzy = isFuzzy;
  }

  clauses(): Clause[] {
    if (!this.#tokens.length) return [];
    const alternatives = this.#any(false, 0);
    if (this.#next) throw this.#fault(this.#next, `it closes nothing; ${TO_SEARCH}`);
    if (alternatives.length === 1) return alternatives[0];
    return [{ node: this.#either(alternatives, false), written: `(${this.#text.trim()})` }];
  }

  get #next(): QueryToken | undefined {
    return this.#tokens[this.#at];
  }

  #takes(type: QueryToken["type"]): boolean {
    const isNext = this.#next?.type === type;
    if (isNext) this.#at++;
    return isNext;
  }

  #fault(token: QueryToken, reason: string): QueryError {
    return new QueryError(this.#text, token, reason);
  }

  #either(alternatives: Clause[][], negated: boolean): QueryNode {
    const parts = alternatives.map((all) => ({ node: grouped("and", negated, all), written: "" }));
    return grouped("or", negated, parts);
  }

  #any(negated: boolean, depth: number): Clause[][] {
    const alternatives = [this.#all(negated, depth)];
    while (this.#takes("OR")) alternatives.push(this.#all(negated, depth));
    return alternatives;
  }

  #all(negated: boolean, depth: number): Clause[] {
    const clauses: Clause[] = [];
    do {
      const first = this.#next;
      const node = this.#one(negated, depth);
      const written = this.#text.slice(first?.start, this.#tokens[this.#at - 1].end);
      // Away from any operator, brackets round one word would be read as text.
      clauses.push({ node, written: "written" in node && !node.negated ? node.written : written });
    } while (this.#takes("AND") || (this.#next && this.#next.type !== "OR" && this.#next.type !== ")"));
    return clauses;
  }

  #one(negated: boolean, depth: number): QueryNode {
    const token = this.#next;
    if (!token || token.type === ")" || token.type === "AND" || token.type === "OR") throw this.#missingTerm();
    if (depth > MAX_DEPTH) throw this.#fault(token, `it is nested more than ${MAX_DEPTH} deep`);
    this.#at++;
    if (token.type === "word") return this.#term(token, negated);
    if (token.type === "NOT") return this.#one(!negated, depth + 1);
    const node = this.#either(this.#any(negated, depth + 1), negated);
    if (!this.#takes(")")) throw this.#fault(token, `the bracket is never closed; ${TO_SEARCH}`);
    return node;
  }

  #missingTerm(): QueryError {
    const [before, token] = [this.#tokens[this.#at - 1], this.#next];
    const isAfterOperator = before !== undefined && before.type !== "(";
    if (isAfterOperator || !token) return this.#fault(before, `give a term after it, or ${TO_SEARCH}`);
    if (token.type !== ")") return this.#fault(token, `give a term before it, or ${TO_SEARCH}`);
    if (!before) return this.#fault(token, `it closes nothing; ${TO_SEARCH}`);
    return this.#fault({ ...before, end: token.end }, "there is nothing between the brackets");
  }

  #term(token: QueryToken, isUnderNot: boolean): Term {
    // A pasted `--flag` is text.
    const hasMinus = /^-[^-]/.test(this.#text.slice(token.start, token.end));
    const [start, end] = [token.start + Number(hasMinus), token.end];
    const written = this.#text.slice(start, end);
    const negated = hasMinus !== isUnderNot;
    // In a pasted `no such host: cp1`, `host:` is a word.
    const isLabel = /^\w+:$/.test(written) && this.#next?.type === "word";
    if (isLabel) return { kind: "text", text: written, negated, written, start, end };
    try {
      // Leaving out what is merely like a word would hide events that the user never meant to.
      return { ...readCondition(written, this.#isFuzzy && !negated), negated, written, start, end };
    } catch (error) {
      throw this.#fault(token, messageOf(error));
    }
  }
}

/** Whether brackets stand round just this piece of text, as in a pasted `(linux/amd64)`. */
const isBracketedText = (text: string, { kind, start, end }: Term): boolean =>
  (kind === "text" || kind === "fuzzy") && text[start - 1] === "(" && text[end] === ")" && text[start] !== '"';

/**
 * With `fuzzy`, each plain word is as if it had a `~`. A query with no operator may be pasted text, so its brackets
 * group only where they make sense as groups.
 */
export function parseQuery(text: string, { fuzzy }: { fuzzy: boolean }): Query {
  const read = (tokens: QueryToken[]): Query => queryFrom(new Parser(text, tokens, fuzzy).clauses(), text);
  const tokens = tokensOf(text);
  if (tokens.some(({ start, end }) => isOperator(text.slice(start, end)))) return read(tokens);
  try {
    const query = read(tokens);
    const hasGroup = query.clauses.some(({ node }) => "operands" in node);
    if (hasGroup || !query.terms.some((term) => isBracketedText(text, term))) return query;
  } catch (error) {
    if (!(error instanceof QueryError)) throw error;
  }
  return read(wordsOf(text));
}

/** Reads a query that may be half typed, leaving out each fault. */
export function parseLeniently(text: string, options: { fuzzy: boolean }): { query: Query; errors: QueryError[] } {
  const errors: QueryError[] = [];
  for (let rest = text; ; ) {
    try {
      return { query: parseQuery(rest.trimEnd(), options), errors };
    } catch (error) {
      if (!(error instanceof QueryError)) throw error;
      errors.push(error);
      rest = rest.slice(0, error.start) + rest.slice(error.end);
    }
  }
}
