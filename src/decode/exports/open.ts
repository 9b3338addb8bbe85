import { DocumentReader } from "./document.ts";
import type { ExportReader, ExportSink } from "./export.ts";
import { JournalReader } from "./journal.ts";
import { exportKindOf } from "./starts.ts";
import { readTableHeader, TableReader } from "./table.ts";
import { YamlReader } from "./yaml.ts";

/** The reader for the export that begins with this text, if one does. It is to be given that text first. */
export function openExport(text: string, sink: ExportSink, line: number): ExportReader | undefined {
  const kind = exportKindOf(text);
  if (kind === "document") return new DocumentReader(sink, line);
  if (kind === "journal") return new JournalReader(sink);
  if (kind === "yaml") return new YamlReader(sink);
  const header = kind && readTableHeader(text);
  return header && new TableReader(sink, header);
}
