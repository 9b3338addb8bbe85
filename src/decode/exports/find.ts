// Finds the reader for an export by its first line.
import { beginsDocument, DocumentReader } from "./document.ts";
import type { ExportReader, ExportSink } from "./export.ts";
import { beginsJournalEntry, JournalReader } from "./journal.ts";
import { readTableHeader, TableReader } from "./table.ts";

/** `text` is a line with its newline, or the start of a long one. The reader is to be given that text first. */
export function exportReaderFor(text: string): ((sink: ExportSink, line: number) => ExportReader) | undefined {
  if (beginsDocument(text)) return (sink, line) => new DocumentReader(sink, line);
  if (beginsJournalEntry(text)) return (sink) => new JournalReader(sink);
  const header = readTableHeader(text);
  return header && ((sink): ExportReader => new TableReader(sink, header));
}
