// Reads records by the table of envelopes.
import type { JsonObject } from "../../util/json.ts";
import { isObject } from "../../util/json.ts";
import { formatAt } from "../header.ts";
import { getter, oneLine, parseJson } from "../json.ts";
import type { Writer } from "../origin.ts";
import { clean } from "../repair/clean.ts";
import { ENVELOPES, type Envelope } from "./envelopes.ts";
import type { Layer, Wrapper } from "./layer.ts";
import { readWrapperTime } from "./times.ts";

type FieldReader = (record: JsonObject) => unknown;

/** A source is these parts of its writer, and then the envelope's `apart` fields, each on a line. */
const WRITER_PARTS = ["name", "pod", "container", "host", "unit"] as const;
const SEVERITY_LETTERS: JsonObject = { WARNING: "W", ERROR: "E", CRITICAL: "F", ALERT: "F", EMERGENCY: "F" };
const TRACE_CONTINUATION = /^Trace\[\d+\]: +[-[]/;

function firstOf(paths: readonly string[]): FieldReader {
  const fields = paths.map(getter);
  return (record): unknown => {
    for (const field of fields) {
      const value = field(record);
      if (value !== undefined) return value;
    }
    return undefined;
  };
}

const scalar = (value: unknown): string => (typeof value === "string" || typeof value === "number" ? `${value}` : "");

function textOf(value: unknown): string | undefined {
  if (typeof value === "string") return value;
  // The journal gives a message that is not printable as its bytes.
  if (Array.isArray(value) && value.every(Number.isInteger)) return Buffer.from(value).toString("latin1");
  // An exporter may have parsed a line that was itself JSON.
  return isObject(value) ? oneLine(value) : undefined;
}

function withHeader(text: string, record: JsonObject, time: string, parts: NonNullable<Envelope["header"]>): string {
  const part = (path: string): string => scalar(getter(path)(record));
  const file = part(parts.file);
  const stamp = readWrapperTime(time);
  if (!file || !stamp || TRACE_CONTINUATION.test(text) || formatAt(text, 0) === "klog") return text;
  const micros = String(Math.round((stamp.time % 1000) * 1000)).padStart(6, "0");
  const clock = new Date(stamp.time).toISOString().replace(/.*-(\d\d)-(\d\d)T(.{8}).*/, "$1$2 $3");
  const letter = scalar(SEVERITY_LETTERS[part(parts.severity)]) || "I";
  return `${letter}${clock}.${micros} ${(part(parts.pid) || "1").padStart(7)} ${file}:${part(parts.line) || 0}] ${text}`;
}

function opener(envelope: Envelope): (record: JsonObject) => Layer | undefined {
  const [marks, texts, times] = [envelope.marks, envelope.text, envelope.time].map(firstOf);
  const writer = WRITER_PARTS.map((part) => firstOf(envelope.writer?.[part] ?? []));
  const sourceFields = [...writer, ...(envelope.apart ?? []).map(getter)];
  const { header, isPartial, ambiguous = false } = envelope;
  return (record): Layer | undefined => {
    const whole = marks(record) === undefined ? undefined : textOf(texts(record));
    if (whole === undefined) return undefined;
    const time = scalar(times(record));
    let source = "";
    for (const field of sourceFields) source += `${scalar(field(record))}\n`;
    const cleaned = clean(whole);
    const text = cleaned.endsWith("\n") ? cleaned.slice(0, -1) : cleaned;
    return {
      wrapper: ENVELOPE_WRAPPER,
      text: header ? withHeader(text, record, time, header) : text,
      source,
      time: time || undefined,
      partial: isPartial?.(record, whole) ?? false,
      ambiguous,
    };
  };
}

const OPENERS = ENVELOPES.map(opener);

export function openEnvelope(record: unknown): Layer | undefined {
  if (!isObject(record)) return undefined;
  // OpenSearch puts what was shipped to it inside a hit.
  const shipped = isObject(record._source) ? record._source : record;
  for (const open of OPENERS) {
    const layer = open(shipped);
    if (layer) return layer;
  }
  return undefined;
}

/** One JSON record a line. */
export const ENVELOPE_WRAPPER: Wrapper = {
  unwrap: (line) => (line[0] === "{" && line.trimEnd().endsWith("}") ? openEnvelope(parseJson(line)) : undefined),
  writerOf(source): Writer {
    const values = source.split("\n");
    return Object.fromEntries(WRITER_PARTS.map((part, index) => [part, values[index]]));
  },
};
