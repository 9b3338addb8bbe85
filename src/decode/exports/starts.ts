// How each kind of export begins. These are apart from the readers, whose parsers plain text should not have to load.
import { formatAt } from "../header.ts";
import { ENVELOPE_WRAPPER } from "../wrappers/open-envelope.ts";

export type ExportKind = "document" | "journal" | "yaml" | "table";

export const LIST_KEY = /"(?:events|logEvents|records|entries|hits|results?|value)" ?: ?\[/.source;
/** The API server begins a list with its kind, and kubectl with its version. */
const API_LIST = /\{ ?"kind": ?"\w*List"|\{ ?"apiVersion": ?"[\w./]+", ?"items"/.source;
const DOCUMENT_START = new RegExp(
  String.raw`^(?:[{[] *\n|\[ *(?:\[ *)?\{ *["\n]|\{(?: ?"[^[\n]{0,999}?)?${LIST_KEY} *[{[\]\n]|${API_LIST})`,
);
const CURSOR = /s=[\da-f]{32};i=[\da-f]+;b=[\da-f]{32};m=[\da-f]+;t=([\da-f]+)/.source;
/** Its group is the time, as hexadecimal microseconds. */
export const JOURNAL_ENTRY_START = new RegExp(
  String.raw`^(?:__CURSOR=|[A-Z][a-z]{2} [\d :.-]{19,26} \S{1,6} \[)${CURSOR}`,
);

const STARTS: readonly (readonly [ExportKind, RegExp])[] = [
  ["document", DOCUMENT_START],
  ["journal", JOURNAL_ENTRY_START],
  ["yaml", /^(?:---|apiVersion: [\w./]{1,200})\n/],
  // Only the names of its columns show whether this is one.
  ["table", /^[\w@"][\w@"., ;\t[\]()/-]{1,20000}\n$/],
];

/** The kind of export that may begin with this text: a line with its newline, or the start of a long one. */
export function exportKindOf(text: string): ExportKind | undefined {
  const kind = STARTS.find(([, start]) => start.test(text))?.[0];
  // A record or a wrapped line may have a list among its own fields.
  return kind && !formatAt(text, 0) && !ENVELOPE_WRAPPER.unwrap(text) ? kind : undefined;
}
