// An export as CSV, whose first row names the fields of an envelope.

import { parse } from "csv-parse/sync";
import type { JsonObject } from "../../util/json.ts";
import { MAX_EVENT_BYTES } from "../limits.ts";
import { AUDIT_FIELDS, AZURE_AUDIT_COLUMNS } from "../rebuild/audit.ts";
import { ENVELOPES } from "../wrappers/envelopes.ts";
import type { Layer } from "../wrappers/layer.ts";
import { openEnvelope, openLineOnly } from "../wrappers/open-envelope.ts";
import { type ExportReader, type ExportSink, passAsText } from "./export.ts";

const DELIMITERS = [",", ";", "\t"];

/** Every field that an envelope reads, so that a heading in any case can be given that spelling. */
const FIELDS = new Set([
  ...AUDIT_FIELDS,
  ...AZURE_AUDIT_COLUMNS,
  ...ENVELOPES.flatMap(({ marks = [], text, time, writer = {}, apart = [] }) =>
    [marks, text, time, apart, ...Object.values(writer)].flat(),
  ),
]);

function spellingsOf(heading: string): string[] {
  const name = heading.trim().replace(/^(?:_source\.)?(?:kubernetes\.audit\.)?/, "");
  return [name, ...[...FIELDS].filter((field) => field !== name && field.toLowerCase() === name.toLowerCase())];
}

function parseRows(text: string, delimiter: string): string[][] {
  try {
    return parse(Buffer.from(text, "latin1"), {
      delimiter,
      record_delimiter: "\n",
      encoding: "latin1",
      relax_column_count: true,
    });
  } catch {
    return [];
  }
}

/** Each column has one or more names. `open` reads a row. */
type TableHeader = { text: string; columns: string[][]; delimiter: string; open(row: JsonObject): Layer | undefined };

/** An empty cell is a field that the row lacks, unless it is the row's text. */
function openCells({ columns, open }: TableHeader, cells: readonly string[]): Layer | undefined {
  const recordOf = (keepEmpty: boolean): JsonObject => {
    const record: JsonObject = {};
    for (const [index, names] of columns.entries()) {
      if (keepEmpty || cells[index]) for (const name of names) record[name] = cells[index];
    }
    return record;
  };
  return open(recordOf(false)) ?? open(recordOf(true));
}

function hasOddQuotes(text: string): boolean {
  let odd = false;
  for (let at = text.indexOf('"'); at >= 0; at = text.indexOf('"', at + 1)) odd = !odd;
  return odd;
}

/** Gives nothing unless the line names the columns of an export. */
export function readTableHeader(text: string): TableHeader | undefined {
  const present = DELIMITERS.filter((each) => text.includes(each));
  for (const delimiter of present.length > 0 ? present : [","]) {
    const headings = parseRows(text, delimiter)[0] ?? [];
    const columns = headings.map(spellingsOf);
    const headers = [openEnvelope, openLineOnly].map((open) => ({ text, columns, delimiter, open }));
    const header = headers.find((each) => openCells(each, headings));
    if (header) return header;
  }
  return undefined;
}

export class TableReader implements ExportReader {
  /** Parsed together, because setting the parser up costs more than a row does. */
  private rows: { text: string; line: number }[] = [];
  private unfinished = "";
  private firstLine = 0;
  private inQuotes = false;
  private countsQuotes = true;

  constructor(
    private readonly sink: ExportSink,
    private readonly header: TableHeader,
  ) {}

  read(text: string, line: number): undefined {
    if (this.unfinished === "") {
      if (text === "\n" || text === this.header.text) return;
      this.firstLine = line;
      this.countsQuotes = !this.isBareCell(text);
    }
    this.unfinished += text;
    if (this.countsQuotes && hasOddQuotes(text)) this.inQuotes = !this.inQuotes;
    if (!this.inQuotes && text.endsWith("\n")) {
      this.rows.push({ text: this.unfinished, line: this.firstLine });
      this.unfinished = "";
    } else if (this.unfinished.length > MAX_EVENT_BYTES) this.end();
  }

  flush(): void {
    const rows = this.rows.splice(0);
    if (rows.length === 0) return;
    const { columns, delimiter } = this.header;
    const parsed = parseRows(rows.map(({ text }) => text).join(""), delimiter);
    for (const [index, { text, line }] of rows.entries()) {
      const row = parsed.length === rows.length ? parsed[index] : parseRows(text, delimiter)[0];
      const cells = this.isBareCell(text) ? [text.slice(0, -1)] : (row ?? []);
      // A spreadsheet writes an empty row as its delimiters.
      if (cells.length > 1 && !cells.some(Boolean)) continue;
      const layer = cells.length === columns.length && openCells(this.header, cells);
      if (layer) this.sink.layer(layer, line, true);
      else passAsText(this.sink, text, line);
    }
  }

  end(): void {
    this.flush();
    if (this.unfinished) passAsText(this.sink, this.unfinished, this.firstLine);
    this.unfinished = "";
    this.inQuotes = false;
  }

  /** With one column, a row that does not begin with a quote is its cell, whatever commas and quotes it has. */
  private isBareCell(row: string): boolean {
    return this.header.columns.length === 1 && row[0] !== '"';
  }
}
