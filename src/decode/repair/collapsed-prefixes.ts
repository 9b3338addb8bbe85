// Collapsed text whose lines each had a prefix, such as a journal's. The prefixes show where the lines began.
import { PREFIXES } from "../wrappers/prefixes.ts";
import { CONVINCING_RECORDS, looksSqueezed } from "./collapsed.ts";

const SURE_PREFIXES = PREFIXES.filter(({ ambiguous, sureIf, time }) => !ambiguous || (sureIf && time));

/** The lines of text that begins with a prefix, cut wherever that prefix comes again. */
export function splitAtPrefixes(text: string): string[] {
  const prefix = SURE_PREFIXES.find(({ pattern }) => pattern.test(text));
  if (!prefix) return [text];
  const boundary = new RegExp(` (?=${prefix.pattern.source.slice("^".length)})`, "g");
  const ends = [...text.matchAll(boundary)].map(({ index }) => index);
  return [...ends, text.length].map((end, index) => text.slice(index === 0 ? 0 : ends[index - 1] + 1, end));
}

export const hasCollapsedPrefixes = (line: string): boolean =>
  looksSqueezed(line) && splitAtPrefixes(line).length >= CONVINCING_RECORDS;
