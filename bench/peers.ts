// The programs that are best at one job each: ripgrep at searching, and DuckDB at grouping JSON.
import * as checks from "./checks.ts";
import type { Query } from "./logs/truth.ts";

export type PeerJob = { name: string; command(path: string): string[]; check: checks.Check };

export const ripgrep = (word: Query): PeerJob => ({
  name: "ripgrep",
  command: (path) => ["rg", "-ci", word, path],
  check: (output, { truth }) => {
    const lines = Number(String(output));
    checks.expectEqual(
      "whether the count is in range",
      lines >= truth.matches[word] && lines <= truth.matchedLines[word],
      true,
    );
  },
});

/** Counts an audit log's records by user, and by any more columns. */
export function duckdb(...more: string[]): PeerJob {
  const columns = ['"user".username AS "user"', ...more, "count(*) AS count"].join(", ");
  const query = (path: string): string =>
    `SELECT ${columns} FROM read_ndjson('${path.replaceAll("'", "''")}') GROUP BY ALL`;
  return { name: "DuckDB", command: (path) => ["duckdb", "-jsonlines", "-c", query(path)], check: checks.users };
}
