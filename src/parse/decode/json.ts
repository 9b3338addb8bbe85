// JSON whose text and strings are UTF-8 read as Latin-1, like all text in the decoder.
import { tryJson } from "../header.ts";
import { MAX_JSON_DEPTH } from "../limits.ts";

export type Json = Record<string, unknown>;

export const isObject = (value: unknown): value is Json => typeof value === "object" && value !== null;

// An escaped backslash is matched only so that it cannot be taken for the start of an escape.
const WIDE_ESCAPES = /\\\\|(?:\\u(?!00[0-7])[\da-fA-F]{4}){1,2}(?:\\u[dD][c-fC-F][\da-fA-F]{2})?/g;

const asBytes = (escapes: string): string =>
  escapes === "\\\\" ? escapes : Buffer.from(JSON.parse(`"${escapes}"`)).toString("latin1");

export function parseJson(text: string): unknown {
  return tryJson(text.includes("\\u") ? text.replace(WIDE_ESCAPES, asBytes) : text);
}

function nestsDeeperThan(value: unknown, depth: number): boolean {
  return isObject(value) && (depth === 0 || Object.values(value).some((inner) => nestsDeeperThan(inner, depth - 1)));
}

export function oneLine(value: unknown): string | undefined {
  return nestsDeeperThan(value, MAX_JSON_DEPTH) ? undefined : JSON.stringify(value);
}

/** Reads the value at a dotted path. A table's column has the whole path as its name. */
export function getter(path: string): (record: Json) => unknown {
  const keys = path.split(".");
  if (keys.length === 1) return (record): unknown => record[path];
  return (record): unknown => {
    let value: unknown = record;
    for (const key of keys) value = isObject(value) ? value[key] : undefined;
    return value ?? record[path];
  };
}
