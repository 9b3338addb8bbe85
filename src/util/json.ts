export type JsonObject = Record<string, unknown>;

export const MAX_JSON_DEPTH = 200;

export const isObject = (value: unknown): value is JsonObject =>
  typeof value === "object" && value !== null && !Array.isArray(value);

export const asText = (value: unknown): string | undefined => (typeof value === "string" && value ? value : undefined);

export const asObject = (value: unknown): JsonObject => (isObject(value) ? value : {});

/** Nothing, if the text is not JSON. */
export function tryJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** Printing a value recurses, so one that nests too deeply is replaced by a mark. */
export function withinDepth(value: unknown, depth = 0): unknown {
  if (typeof value !== "object" || value === null) return value;
  if (depth >= MAX_JSON_DEPTH) return `(nested more than ${MAX_JSON_DEPTH} deep)`;
  if (Array.isArray(value)) return value.map((item) => withinDepth(item, depth + 1));
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, withinDepth(item, depth + 1)]));
}
