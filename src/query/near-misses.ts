// When a query matches nothing: what was probably meant.
import { FIELD_TABLE, FIELDS, type Field, fieldNamed } from "../store/fields.ts";
import { coded, columnsFor } from "../store/read-column.ts";
import type { Segment } from "../store/segment.ts";
import { groupBy } from "../util/collections.ts";
import { foldCase } from "../util/matching.ts";
import { quoted } from "./edit.ts";
import { fieldTest, type ValueTest } from "./field-test.ts";
import { editDistance } from "./fuzzy/candidates.ts";
import { NONE, type Query, requiredTerms, type Term } from "./tree.ts";

/** `meant` can take the place of `typed` in the query. */
export type NearMiss = { typed: string; meant: string[] };

const MOST_SUGGESTED = 3;
const MOST_REMEMBERED = 10_000;
const TERM_NAMES = [
  ...FIELDS.flatMap((field) => [field, ...(FIELD_TABLE[field].aliases ?? [])]),
  "since",
  "until",
  "during",
];
/** What other tools call our fields. */
const OTHER_WORDS = new Map([
  ["level", "severity"],
  ["status", "code"],
  ["method", "verb"],
  ["username", "user"],
  ["useragent", "agent"],
  ["ip", "client"],
  ["node", "host"],
  ["kind", "resource"],
]);
const OPERATORS = new Map(Object.entries({ or: "OR", "||": "OR", "|": "OR", and: "AND", "&&": "AND", not: "NOT" }));

function isTypo(typed: string, word: string): boolean {
  const forgiven = typed.length < 3 ? 0 : typed.length < 8 ? 1 : 2;
  return Math.abs(typed.length - word.length) <= forgiven && editDistance(typed, word) <= forgiven;
}

function nameLike(typed: string, names: readonly string[]): string | undefined {
  const lower = typed.toLowerCase();
  return fieldNamed(lower) ? lower : (OTHER_WORDS.get(lower) ?? names.find((each) => isTypo(lower, each)));
}

export const fieldLike = (typed: string): string | undefined => nameLike(typed, FIELDS);

/** A word that was meant as an operator or as a field's term. */
function misspelt({ kind, written }: Term, { terms }: Query): string[] {
  if (kind !== "text" && kind !== "fuzzy" && kind !== "pair") return [];
  const operator = OPERATORS.get(written.toLowerCase());
  if (operator) return terms.length > 1 ? [operator] : [];
  const [, not, typedName = "", sign, value] = /^(!?)([A-Za-z][\w./-]*)(:|!=|==?|[<>]=?)(.+)$/s.exec(written) ?? [];
  if (!value) return [];
  const name = nameLike(typedName, TERM_NAMES);
  if (!name) return sign === ":" && /^[a-z]+[A-Z]\w*\.[a-zA-Z]/.test(typedName) ? [`${typedName}=${value}`] : [];
  const meant = `${not || sign === "!=" ? "-" : ""}${name}${/[<>]/.test(sign) ? sign : ":"}${value}`;
  // `code=403` is read as `code:403` already.
  return meant === written || written.startsWith("code=") ? [] : [meant];
}

/** One value of a field's term, and the log's values that are like it. */
type Sought = {
  term: Term;
  field: Field;
  typed: string;
  test: ValueTest;
  isFound: boolean;
  near: Set<string>;
  judged: Set<string>;
};

function soughtIn(term: Term): Sought[] {
  if (term.kind !== "field" || term.negated || FIELD_TABLE[term.field].isUnique) return [];
  const { field, values } = term;
  return values
    .filter((value) => value !== NONE)
    .map((value) => ({
      term,
      field,
      typed: foldCase(value.replaceAll("*", "")),
      test: fieldTest(field, [value]),
      isFound: false,
      near: new Set(),
      judged: new Set(),
    }));
}

function judge(sought: Sought, value: string): void {
  const { field, typed, test, near, judged } = sought;
  if (judged.size < MOST_REMEMBERED) judged.add(value);
  sought.isFound ||= test(value);
  const { isNumber, show = String } = FIELD_TABLE[field];
  const [shown, folded] = [show(value), foldCase(show(value))];
  // 404 is no misspelling of 403.
  if (!isNumber && near.size < MOST_REMEMBERED && (folded.includes(typed) || isTypo(typed, folded))) near.add(shown);
}

/** Is shown the log's segments, for as long as nothing has matched. */
export class NearMisses {
  readonly #query: Query;
  readonly #sought: Sought[];

  constructor(query: Query) {
    this.#query = query;
    this.#sought = query.terms.flatMap(soughtIn);
  }

  add(segment: Segment): void {
    for (const sought of this.#sought) {
      if (sought.isFound || !columnsFor([sought.field]).every((name) => segment.columns[name])) continue;
      for (const value of coded(segment, sought.field).values) {
        if (value !== null && !sought.judged.has(value)) judge(sought, value);
      }
    }
  }

  list(): NearMiss[] {
    const query = this.#query;
    const words = query.terms
      .filter(({ negated }) => !negated)
      .map((term) => ({ typed: term.written, meant: misspelt(term, query) }));
    const parted = query.terms.slice(1).flatMap(({ written }, at) => {
      const label = query.terms[at].written;
      return label.endsWith(":") && fieldNamed(label.slice(0, -1))
        ? [{ typed: `${label} ${written}`, meant: [label + written] }]
        : [];
    });
    const values = this.#sought
      .filter(({ isFound }) => !isFound)
      .map(({ term: { written }, near }) => ({
        typed: written,
        meant: [...near]
          .sort((a, b) => a.length - b.length || a.localeCompare(b))
          .slice(0, MOST_SUGGESTED)
          .map((value) => `${written.split(":", 1)[0]}:${quoted(value)}`),
      }));
    const misses = [...words, ...parted, ...values].filter(({ meant }) => meant.length);
    return misses.length ? misses : this.#clashes();
  }

  /** An event has one value of a field, so `code:403 code:404` was meant as either. */
  #clashes(): NearMiss[] {
    const lists = requiredTerms(this.#query).flatMap((term) => (term.kind === "field" && !term.negated ? [term] : []));
    return [...groupBy(lists, ({ field }) => field).values()]
      .filter((terms) => new Set(terms.map(({ written }) => written)).size > 1)
      .map((terms) => terms.map(({ written }) => written))
      .map((written) => ({ typed: written.join(" "), meant: [written.join(" OR ")] }));
  }
}

export const nearMissText = ({ typed, meant }: NearMiss): string => `for ${typed}, did you mean ${meant.join(" or ")}?`;
