// Reads records by the table of envelopes.
import { asText, isObject, type JsonObject } from "../../util/json.ts";
import { fromLatin1 } from "../../util/latin1.ts";
import { fieldAt, firstField, isScalar, oneLine, parseJson, scalarText } from "../json.ts";
import type { Writer } from "../origin.ts";
import { clean } from "../repair/clean.ts";
import { ANY_ROW, ENVELOPES, type EnvelopeShape, LINE_ONLY } from "./envelopes.ts";
import type { Layer, Saved, Wrapper } from "./layer.ts";

/** A source is these parts of its writer, and then the envelope's `apart` fields, each on a line. */
const WRITER_PARTS = ["name", "pod", "container", "host", "unit"] as const;

const isPresent = (value: unknown): boolean => value !== undefined;

function textOf(value: unknown): string | undefined {
  if (typeof value === "string") return value;
  // The journal gives a message that is not printable as its bytes.
  if (Array.isArray(value) && value.every(Number.isInteger)) return Buffer.from(value).toString("latin1");
  // An exporter may have parsed a line that was itself JSON.
  return isObject(value) ? oneLine(value) : undefined;
}

function savedOf({ input, program, host }: JsonObject): Saved {
  const decoded = (value: unknown): string | null => fromLatin1(asText(value) ?? "") || null;
  return { input: decoded(input) ?? "", program: decoded(program), host: decoded(host) };
}

function sourceReader({ writer = {}, apart = [] }: EnvelopeShape): (record: JsonObject) => string {
  const [name, pod, container, host, unit] = WRITER_PARTS.map((part) => firstField(writer[part] ?? [], isScalar));
  const others = apart.map(fieldAt);
  return (record): string => {
    const podName = scalarText(pod(record));
    // A pod's origin needs neither of these, and they have many places to be looked for.
    const machine = podName ? "\n" : `${scalarText(host(record))}\n${scalarText(unit(record))}`;
    let source = `${scalarText(name(record))}\n${podName}\n${scalarText(container(record))}\n${machine}`;
    for (const field of others) source += `\n${scalarText(field(record))}`;
    return source;
  };
}

function opener(envelope: EnvelopeShape): (record: JsonObject) => Layer | undefined {
  const { marks, only, restore, isPartial, lossOf, isEvent, isSaved, ambiguous = false } = envelope;
  const mark = firstField(marks ?? [], isPresent);
  const field = firstField(envelope.text, isPresent);
  const read = envelope.read ?? ((record): string | undefined => textOf(field(record)));
  const [timeOf, sequence] = [envelope.time, envelope.sequence ?? []].map((paths) => firstField(paths, isScalar));
  const sourceOf = sourceReader(envelope);
  return (record): Layer | undefined => {
    if ((marks && mark(record) === undefined) || only?.(record) === false) return undefined;
    const loss = lossOf?.(record);
    const whole = loss ? "" : read(record);
    if (whole === undefined) return undefined;
    const cleaned = isSaved ? whole : clean(whole);
    const text = cleaned.endsWith("\n") ? cleaned.slice(0, -1) : cleaned;
    return {
      wrapper: ENVELOPE_WRAPPER,
      text: restore ? restore(text, record) : text,
      source: sourceOf(record),
      time: scalarText(timeOf(record)) || undefined,
      partial: isPartial?.(record, whole) ?? false,
      ambiguous,
      isEvent,
      isSearchResult: !envelope.inWrittenOrder,
      sequence: sequence(record) as Layer["sequence"],
      loss,
      saved: isSaved && savedOf(record),
    };
  };
}

const OPENERS = ENVELOPES.map(opener);
const openAnyRow = opener(ANY_ROW);
export const openLineOnly = opener(LINE_ONLY);

/** OpenSearch puts what was shipped to it inside a hit, and Splunk inside a result. */
function shippedIn(record: JsonObject): JsonObject {
  const inner = record._source ?? ("preview" in record ? record.result : undefined);
  return isObject(inner) ? inner : record;
}

export function openEnvelope(record: unknown): Layer | undefined {
  if (!isObject(record)) return undefined;
  const shipped = shippedIn(record);
  for (const open of OPENERS) {
    const layer = open(shipped);
    if (layer) return layer;
  }
  return undefined;
}

/** A row of an export. One that fits no envelope is an event as it stands. */
export const openRow = (row: JsonObject): Layer => openEnvelope(row) ?? (openAnyRow(shippedIn(row)) as Layer);

/** One JSON record a line. */
export const ENVELOPE_WRAPPER: Wrapper = {
  unwrap(line): Layer | undefined {
    if (line[0] !== "{") return undefined;
    // Rows that were cut from an array keep their commas.
    const row = line.trimEnd();
    const record = row.endsWith(",") ? row.slice(0, -1) : row;
    return record.endsWith("}") ? openEnvelope(parseJson(record)) : undefined;
  },
  writerOf(source): Writer {
    const values = source.split("\n");
    return Object.fromEntries(WRITER_PARTS.map((part, index) => [part, values[index]?.trim()]));
  },
};
