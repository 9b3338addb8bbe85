// The queries that were entered at the prompt, in this run and earlier ones.
import { digestOf, StateFolder } from "./state-folder.ts";

const MOST_KEPT = 200;

/** `used` is when it was last entered, in milliseconds since 1970. */
const folder = new StateFolder<{ query: string; used: number }>("queries", { query: "string", used: "number" });

const oldestFirst = (warn: (text: string) => void): string[] =>
  [...folder.read(warn).values()].sort((a, b) => a.used - b.used).map(({ query }) => query);

/** Oldest first. */
export const readQueries = (warn: (text: string) => void): string[] => oldestFirst(warn).slice(-MOST_KEPT);

/** Throws a `UserError` if it cannot be written. */
export function saveQuery(query: string, warn: (text: string) => void): void {
  folder.write(digestOf(query), { query, used: Date.now() });
  for (const old of oldestFirst(warn).slice(0, -MOST_KEPT)) folder.remove(digestOf(old));
}
