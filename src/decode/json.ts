// JSON whose text and strings are UTF-8 read as Latin-1, like all text in the decoder.

import type { JsonObject } from "../util/json.ts";
import { isObject, tryJson, withinDepth } from "../util/json.ts";
import { toLatin1 } from "../util/latin1.ts";

// An escaped backslash is matched only so that it cannot be taken for the start of an escape.
const WIDE_ESCAPES = /\\\\|(?:\\u(?!00[0-7])[\da-fA-F]{4}){1,2}(?:\\u[dD][c-fC-F][\da-fA-F]{2})?/g;

const asBytes = (escapes: string): string => (escapes === "\\\\" ? escapes : toLatin1(JSON.parse(`"${escapes}"`)));

export function parseJson(text: string): unknown {
  return tryJson(text.includes("\\u") ? text.replace(WIDE_ESCAPES, asBytes) : text);
}

export const oneLine = (value: unknown): string => JSON.stringify(withinDepth(value));

export type FieldReader = (record: JsonObject) => unknown;

/** Reads the value at a dotted path. A key may hold dots itself, as a table's columns and OpenTelemetry's names do. */
export function fieldAt(path: string): FieldReader {
  const routes = [...path.matchAll(/\./g)].map(({ index }) => ({
    key: path.slice(0, index),
    inner: fieldAt(path.slice(index + 1)),
  }));
  return (record): unknown => {
    for (const { key, inner } of routes) {
      const parent = record[key];
      const value = isObject(parent) ? inner(parent) : undefined;
      if (value !== undefined) return value;
    }
    return record[path];
  };
}

/** Reads the first of these paths whose value passes the test. */
export function firstField(paths: readonly string[], fits: (value: unknown) => boolean): FieldReader {
  const fields = paths.map(fieldAt);
  return (record): unknown => {
    for (const field of fields) {
      const value = field(record);
      if (fits(value)) return value;
    }
    return undefined;
  };
}

export const isScalar = (value: unknown): boolean => typeof value === "string" || typeof value === "number";

/** A string or a number as text, and anything else as the empty string. */
export const scalarText = (value: unknown): string => (isScalar(value) ? `${value}` : "");
