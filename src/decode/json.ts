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

/** Reads the value at a dotted path. A table's column has the whole path as its name. */
export function getter(path: string): (record: JsonObject) => unknown {
  const keys = path.split(".");
  if (keys.length === 1) return (record): unknown => record[path];
  return (record): unknown => {
    let value: unknown = record;
    for (const key of keys) value = isObject(value) ? value[key] : undefined;
    return value ?? record[path];
  };
}
