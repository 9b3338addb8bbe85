// journalctl's `export` and `verbose` outputs, which give each field of an entry a line. Both are turned into the
// record that `-o json` would give.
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

/** `indent` is how far the value's later lines are indented. */
type JournalField = { name: string; value: string; indent: number; hasLength: boolean };

function fieldValue({ value, hasLength }: JournalField, isLast: boolean): string {
  // A blank line ends an entry of `export`.
  const text = value.replace(isLast ? /\n\n?$/ : /\n$/, "");
  return hasLength ? withoutLength(text) : text;
}

export class JournalReader implements ExportReader {
  private entry: { micros: number; line: number; fields: JournalField[]; size: number } | undefined;
  private atLineStart = true;

  constructor(private readonly sink: ExportSink) {}

  read(text: string, line: number): string | undefined {
    const isNewLine = this.atLineStart;
    this.atLineStart = text.endsWith("\n");
    const time = isNewLine ? JOURNAL_ENTRY_START.exec(text)?.[1] : undefined;
    if (time !== undefined) {
      this.end();
      this.entry = { micros: Number.parseInt(time, 16), line, fields: [], size: 0 };
    } else if (!this.addToEntry(text, isNewLine)) {
      this.end();
      return text;
    }
    return undefined;
  }

  flush(): void {}

  end(): void {
    if (!this.entry) return;
    const { micros, line, fields } = this.entry;
    this.entry = undefined;
    const values = fields.map((field, index) => [field.name, fieldValue(field, index === fields.length - 1)]);
    this.sink.layer(openRow({ __REALTIME_TIMESTAMP: String(micros), ...Object.fromEntries(values) }), line, false);
  }

  /** False if the text is no part of the entry. */
  private addToEntry(text: string, isNewLine: boolean): boolean {
    const { entry } = this;
    if (!entry || entry.size > MAX_EVENT_BYTES) return false;
    entry.size += text.length;
    const match = isNewLine ? FIELD.exec(text) : null;
    if (match) {
      const [start, indent, name, end] = match;
      entry.fields.push({
        name,
        value: text.slice(start.length),
        indent: indent ? start.length : 0,
        hasLength: end !== "=",
      });
      return true;
    }
    const last = entry.fields.at(-1);
    if (!last || (isNewLine && !last.hasLength && !/^[ \n]/.test(text))) return false;
    last.value += isNewLine ? text.slice(Math.min(last.indent, text.length - 1)) : text;
    return true;
  }
}
