// journalctl's `export` and `verbose` outputs, which give each field of an entry a line. Both are turned into the
// record that `-o json` would give.
import type { JsonObject } from "../../util/json.ts";
import { MAX_EVENT_BYTES } from "../limits.ts";
import { openRow } from "../wrappers/open-envelope.ts";
import type { ExportReader, ExportSink } from "./export.ts";
import { JOURNAL_ENTRY_START } from "./starts.ts";

/** `verbose` indents a field by four spaces. */
const FIELD = /^( {4})?([A-Z_][A-Z\d_]*)(=|\n)/;

/** `export` writes a value that is not one printable line after its length, in eight bytes, whose zeros are gone by now. */
function withoutLength(value: string): string {
  for (const size of [1, 2, 3]) {
    const bytes = Buffer.alloc(4);
    bytes.writeUInt32LE(Math.max(0, value.length - size));
    if (bytes.toString("latin1").replaceAll("\0", "") === value.slice(0, size)) return value.slice(size);
  }
  return value;
}

export class JournalReader implements ExportReader {
  private entry = "";
  private firstLine = 0;

  constructor(private readonly sink: ExportSink) {}

  read(text: string, line: number): string | undefined {
    const isVerbose = !this.entry.startsWith("__CURSOR=");
    if (JOURNAL_ENTRY_START.test(text)) {
      this.end();
      this.firstLine = line;
    } else if (
      this.entry.length > MAX_EVENT_BYTES ||
      (isVerbose && this.entry.endsWith("\n") && !/^[ \n]/.test(text))
    ) {
      this.end();
      return text;
    }
    this.entry += text;
    return undefined;
  }

  flush(): void {}

  end(): void {
    const [start, ...lines] = this.entry.split(/(?<=\n)/);
    this.entry = "";
    const micros = JOURNAL_ENTRY_START.exec(start)?.[1];
    if (micros === undefined) return;
    const record: JsonObject = { __REALTIME_TIMESTAMP: String(Number.parseInt(micros, 16)), ...fieldsOf(lines) };
    this.sink.layer(openRow(record), this.firstLine, false);
  }
}

function fieldsOf(lines: readonly string[]): JsonObject {
  const fields: { name: string; value: string; indent: number; hasLength: boolean }[] = [];
  for (const line of lines) {
    const match = FIELD.exec(line);
    const last = fields.at(-1);
    if (match) {
      const [start, indent, name, end] = match;
      fields.push({ name, value: line.slice(start.length), indent: indent ? start.length : 0, hasLength: end !== "=" });
    } else if (last) last.value += line.slice(Math.min(last.indent, line.length - 1));
  }
  return Object.fromEntries(
    fields.map(({ name, value, hasLength }, index) => {
      // A blank line ends an entry of `export`.
      const text = value.replace(index === fields.length - 1 ? /\n\n?$/ : /\n$/, "");
      return [name, hasLength ? withoutLength(text) : text];
    }),
  );
}
