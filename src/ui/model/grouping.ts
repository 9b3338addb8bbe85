// How the Requests view is grouped. The state keeps it as the words that a user would type, such as `user,verb 1m`.
import type { TopOptions } from "../../analysis/top.ts";
import { fieldsIn, type Query } from "../../query/tree.ts";
import { dimensionNamed, type Field } from "../../store/fields.ts";
import { UserError } from "../../util/errors.ts";
import { readDuration } from "../../util/go.ts";
import { SECOND } from "../../util/time.ts";
import type { State } from "../state/state.ts";
import type { Results } from "./results.ts";

/** The user, or the agent where no user is known. */
export const CALLER = "caller";
/** Each request is a row. */
export const SINGLE = "single";
const TARGET = "verb,resource";

/** `b` steps through these. */
export const GROUPINGS = [SINGLE, CALLER, TARGET, "namespace", "code", "1m"];

/** Traces alone do not say who calls most, but they do say what was slow. */
export const groupingOf = ({ records }: Results, { grouping }: State): string =>
  grouping ?? (records.audit + records.line > 0 ? CALLER : SINGLE);

/** Throws a `UserError` for words that are neither a name nor an interval. */
export function readGrouping(grouping: string): TopOptions {
  if (grouping === CALLER) return {};
  const words = grouping.split(/[\s,]+/).filter(Boolean);
  const names = words.filter((word) => /^[A-Za-z][\w./-]*$/.test(word));
  const [interval, ...others] = words.filter((word) => !names.includes(word));
  const everyMs = interval === undefined ? undefined : readDuration(interval);
  if (others.length > 0 || !(everyMs === undefined || (everyMs >= SECOND && everyMs % SECOND === 0)))
    throw new UserError("Give fields or keys, and perhaps an interval, as in user,verb 1m.");
  return { by: [...new Set(names.map(dimensionNamed))], everyMs };
}

/** What is still worth asking about the requests of a query: who, then what, then which. */
export function groupingWithin(query: Query): string {
  const isOpen = (fields: Field[]): boolean => !fieldsIn(query).some((field) => fields.includes(field));
  if (isOpen(["user", "agent"])) return CALLER;
  return isOpen(["verb"]) || isOpen(["resource"]) ? TARGET : SINGLE;
}
