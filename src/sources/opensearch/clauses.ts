// Pieces of the engine's query language. What the user typed goes into them only as a value.
import type { TimeRange } from "../../util/time.ts";

export type SearchClause = object;

/** A bare `range` query can lose hits, and one inside `filter` does not. */
export const every = (...filter: SearchClause[]): SearchClause => ({ bool: { filter } });

export const some = (...should: SearchClause[]): SearchClause =>
  should.length > 0 ? { bool: { should, minimum_should_match: 1 } } : { match_none: {} };

export const none = (...clauses: SearchClause[]): SearchClause => ({ bool: { must_not: clauses } });

export const hasAny = (fields: readonly string[]): SearchClause =>
  some(...fields.map((field) => ({ exists: { field } })));

export const isOneOf = (fields: readonly string[], values: readonly unknown[]): SearchClause =>
  some(...fields.map((field) => ({ terms: { [field]: values } })));

/** Whole milliseconds, with both ends included, whether the field keeps milliseconds or nanoseconds. */
export const between = (field: string, { start, end }: TimeRange): SearchClause => ({
  range: { [field]: { gte: Math.max(0, start), ...(Number.isFinite(end) && { lt: end + 1 }), format: "epoch_millis" } },
});

export const byTime = (field: string, order: "asc" | "desc"): object[] => [
  { [field]: { order, unmapped_type: "date", numeric_type: "date" } },
];

/** A glob as one of Lucene's regular expressions, in which any sign may be escaped. */
export const globAsRegexp = (glob: string): string =>
  glob.replace(/[^\w\u0080-\uffff]/g, (sign) => (sign === "*" ? ".*" : `\\${sign}`));
