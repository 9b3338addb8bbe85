// An export as CSV, whose first row names the fields of an envelope.

import { parse } from "csv-parse/sync";
import type { JsonObject } from "../../util/json.ts";
import { MAX_EVENT_BYTES } from "../limits.ts";
import { openEnvelope } from "../wrappers/open-envelope.ts";
import type { ExportReader, ExportSink } from "./export.ts";

const DELIMITERS = [",", ";", "\t"];
const HEADING = /^[\w@"][\w@"., ;\t[\]()/-]{1,4000}\n$/;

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

/** An empty cell is a field that the row lacks, unless the row's text would then be missing. */
function toRecord(columns: readonly string[], cells: readonly string[], keepEmpty: boolean): JsonObject {
  const record: JsonObject = {};
  for (const [index, column] of columns.entries()) if (keepEmpty || cells[index]) record[column] = cells[index];
  return record;
}

function hasOddQuotes(text: string): boolean {
  let odd = false;
  for (let at = text.indexOf('"'); at >= 0; at = text.indexOf('"', at + 1)) odd = !odd;
  return odd;
}

type TableHeader = { text: string; columns: string[]; delimiter: string };

/** Gives nothing unless the line names the columns of an export. */
export function readTableHeader(text: string): TableHeader | undefined {
  if (!HEADING.test(text)) return undefined;
  for (const delimiter of DELIMITERS.filter((each) => text.includes(each))) {
    const columns = parseRows(text, delimiter)[0]?.map((name) => name.trim().replace(/^_source\./, "")) ?? [];
    if (openEnvelope(toRecord(columns, columns, true))) return { text, columns, delimiter };
  }
  return undefined;
}

export class TableReader implements ExportReader {
  /** Parsed together, because setting the parser up costs more than a row does. */
  private rows: { text: string; line: number }[] = [];
  private unfinished = "";
  private firstLine = 0;
  private inQuotes = false;

  constructor(
    private readonly sink: ExportSink,
    private readonly heading: TableHeader,
  ) {}

  read(text: string, line: number): undefined {
    if (this.unfinished === "") {
      if (text === "\n" || text === this.heading.text) return;
      this.firstLine = line;
    }
    this.unfinished += text;
    if (hasOddQuotes(text)) this.inQuotes = !this.inQuotes;
    if (!this.inQuotes && text.endsWith("\n")) {
      this.rows.push({ text: this.unfinished, line: this.firstLine });
      this.unfinished = "";
    } else if (this.unfinished.length > MAX_EVENT_BYTES) this.end();
  }

  flush(): void {
    const rows = this.rows.splice(0);
    if (rows.length === 0) return;
    const { columns, delimiter } = this.heading;
    const parsed = parseRows(rows.map(({ text }) => text).join(""), delimiter);
    for (const [index, { text, line }] of rows.entries()) {
      const cells = parsed.length === rows.length ? parsed[index] : (parseRows(text, delimiter)[0] ?? []);
      const layer =
        cells.length === columns.length &&
        (openEnvelope(toRecord(columns, cells, false)) ?? openEnvelope(toRecord(columns, cells, true)));
      if (layer) this.sink.layer(layer, line);
      else this.passAsText(text, line);
    }
  }

  end(): void {
    this.flush();
    if (this.unfinished) this.passAsText(this.unfinished, this.firstLine);
    this.unfinished = "";
    this.inQuotes = false;
  }

  private passAsText(text: string, line: number): void {
    for (const [index, part] of text.replace(/\n$/, "").split("\n").entries()) this.sink.text(part, line + index);
  }
}
