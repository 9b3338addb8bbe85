// Finds lines by their severity, from the words that the engine has indexed: a klog header's first is `e0304`.
import { DAY, type TimeRange } from "../../util/time.ts";
import { type SearchClause, some } from "./clauses.ts";
import type { Mapping } from "./mapping.ts";

/** Each day is a clause for each letter, and a query may have 1,024. */
const MOST_SPAN_DAYS = 62;
const DAYS_IN_YEAR = 366;

/** The first words of the headers with these letters. A day is added at each end for the log's zone. */
export function headerWords(letters: string, { start, end }: TimeRange): string[] {
  const days = Math.min(DAYS_IN_YEAR, Math.ceil((end - start) / DAY) + 3);
  const dates = Array.from({ length: days }, (_, day) => new Date(start + (day - 1) * DAY).toISOString());
  return [...letters].flatMap((letter) => dates.map((date) => letter + date.slice(5, 7) + date.slice(8, 10)));
}

/** Whether the engine knows where in a line each word stands. */
export const hasPositions = ({ types }: Mapping["text"][number], { start, end }: TimeRange): boolean =>
  types.every((type) => type === "text") && end - start <= MOST_SPAN_DAYS * DAY;

const anyWord = (path: string, words: readonly string[]): SearchClause => ({
  span_or: { clauses: words.map((word) => ({ span_term: { [path]: word } })) },
});

/** Lines whose first word is one of these. */
export const beginsWith = (path: string, words: readonly string[]): SearchClause => ({
  span_first: { match: anyWord(path, words), end: 1 },
});

/** Lines that begin `{"level":"…"`, as etcd's do. */
export const beginsWithLevel = (path: string, levels: readonly string[]): SearchClause => ({
  span_first: {
    match: { span_near: { clauses: [anyWord(path, ["level"]), anyWord(path, levels)], slop: 0, in_order: true } },
    end: 2,
  },
});

const COUNTED = {
  warning: { letters: "w", levels: ["warn", "warning"], codes: [401, 403, 429] },
  error: { letters: "ef", levels: ["error", "panic", "fatal"], codes: Array.from({ length: 12 }, (_, at) => 500 + at) },
};

/** klog's lines, etcd's and parsed audit records. Without positions, a line that quotes a header is counted too. */
export function hasSeverity(severity: keyof typeof COUNTED, mapping: Mapping, range: TimeRange): SearchClause {
  const { letters, levels, codes } = COUNTED[severity];
  const words = headerWords(letters, range);
  const inText = mapping.text.flatMap((field) =>
    hasPositions(field, range)
      ? [beginsWith(field.path, words), beginsWithLevel(field.path, levels)]
      : [
          { terms: { [field.path]: words } },
          ...levels.map((level) => ({ match_phrase: { [field.path]: `level ${level}` } })),
        ],
  );
  return some(
    ...inText,
    ...mapping.recordPlaces.map((place) => ({
      bool: { filter: [{ exists: { field: `${place}msg` } }, { terms: { [`${place}level`]: levels } }] },
    })),
    ...mapping.auditPlaces.map((place) => ({ terms: { [`${place}responseStatus.code`]: codes } })),
  );
}
