// A search that finds at least one line of every wanted event, for when those are rare.
import type { TimeRange } from "../../util/time.ts";
import type { Wanted } from "../engine/wanted.ts";
import { every, hasAny, none, type SearchClause, some } from "./clauses.ts";
import { beginsWith, beginsWithLevel, hasPositions, headerWords } from "./headers.ts";
import { Refusal } from "./http.ts";
import type { Mapping } from "./mapping.ts";
import { type IndexScope, narrowed, queryIn } from "./scope.ts";

export type Needle = { clause: SearchClause; count: number };

/** Each line found brings its neighbours, so above this share it is quicker to fetch everything. */
const LARGEST_SHARE = 1 / 20;
const MOST_WORDS = 4;
/** The standard analyser joins letters across `.` and `:`, digits across `.`, and both across `_`. */
const TOKEN = /[a-z\d_]+(?:(?:(?<=[a-z])[.:](?=[a-z])|(?<=\d)\.(?=\d))[a-z\d_]+)*/g;
/** It cuts a token at 255 characters, perhaps in the middle of the word. */
const LONG_TOKEN = ".{120}.*";

export function holdsWord(path: string, word: string): SearchClause {
  const tokens = [...word.matchAll(TOKEN)].filter(([token]) => /[^_]/.test(token));
  const parts = tokens.map(({ 0: token, index }) => {
    // At either end of the word, the line's token may go on.
    const [before, after] = [word.slice(0, index), word.slice(index + token.length)];
    const value = (/^[.:]?$/.test(before) ? "*" : "") + token + (/^[.:]?$/.test(after) ? "*" : "");
    return { [value === token ? "term" : "wildcard"]: { [path]: { value } } };
  });
  return some(every(...parts), { regexp: { [path]: { value: LONG_TOKEN } } });
}

/** The fields that hold whole lines: `msg` is only a part of a parsed record. */
const lineFields = ({ text, namedText }: Mapping): Mapping["text"] =>
  text.filter(({ path }) => namedText || path !== "msg");

/** Documents whose line is made from their fields. No search of its text finds them, so they are all fetched. */
export function parsedDocuments(mapping: Mapping): SearchClause {
  const { auditPlaces, recordPlaces } = mapping;
  const paths = lineFields(mapping).map(({ path }) => path);
  const marks = [...auditPlaces.map((place) => `${place}auditID`), ...recordPlaces.map((place) => `${place}msg`)];
  // Fluent Bit can keep the line beside its parsed fields.
  return some(none(hasAny(paths)), every(hasAny(marks), none(hasAny(paths.filter((path) => path === "log")))));
}

function candidates(mapping: Mapping, range: TimeRange, { words = [], severities }: Wanted): SearchClause[] {
  const fields = lineFields(mapping);
  // A word may lie across two parts of a long line.
  const parts = mapping.partial.map((field) => ({ match: { [field]: "P" } }));
  const longest = words.toSorted((a, b) => b.length - a.length).slice(0, MOST_WORDS);
  const found = longest.map((word) => some(...fields.map(({ path }) => holdsWord(path, word)), ...parts));
  if (!severities || severities.includes("info") || !fields.every((field) => hasPositions(field, range))) return found;
  const information = fields.flatMap(({ path }) => [
    beginsWith(path, [...headerWords("i", range), "trace"]),
    beginsWithLevel(path, ["info", "debug"]),
  ]);
  return [...found, none(...information)];
}

/** What is known of tokens holds only for the standard analyser, on a field that is indexed. */
async function isStandard({ client, mapping }: IndexScope): Promise<boolean> {
  const fields = lineFields(mapping);
  if (fields.length === 0 || !fields.every(({ types }) => types.every((type) => type.endsWith("text")))) return false;
  const [mappings, settings] = await Promise.all([
    client.get(`_mapping/field/${encodeURIComponent(fields.map(({ path }) => path).join())}`),
    client.get("_settings/index.analysis.analyzer.default.*"),
  ]);
  const isChanged = /"analyzer":(?!"standard"|"default")|"index":false/;
  return !isChanged.test(JSON.stringify([mappings, settings]));
}

/** The rarest search that the engine will do, if any is rare enough. `total` is the count of all lines. */
export async function findNeedle(
  scope: IndexScope,
  range: TimeRange,
  wanted: Wanted,
  total: number,
): Promise<Needle | undefined> {
  const unparsed = none(parsedDocuments(scope.mapping));
  const clauses = candidates(scope.mapping, range, wanted).map((clause) => every(clause, unparsed));
  try {
    if (clauses.length === 0 || !(await isStandard(scope))) return undefined;
    const needles = await Promise.all(
      clauses.map(async (clause) => ({
        clause,
        count: await scope.client.count(queryIn(narrowed(scope, clause), range)),
      })),
    );
    return needles.sort((a, b) => a.count - b.count).find(({ count }) => count <= total * LARGEST_SHARE);
  } catch (error) {
    // The user may not read mappings, or the engine allows no wildcards: then everything is fetched.
    if (error instanceof Refusal) return undefined;
    throw error;
  }
}
