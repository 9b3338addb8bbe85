// Finds a structured key in an event: `pod`, a path such as `objectRef.name`, or an annotation by its name.
import { isObject } from "../util/json.ts";
import type { ParsedEvent } from "./parsed-event.ts";
import { traceFields } from "./trace/head.ts";

/** Names may hold dots themselves, so each is tried as the start of the path. A list is searched item by item. */
function valuesAt(value: unknown, path: string): unknown[] {
  if (Array.isArray(value)) {
    const [, index, rest] = /^(\d+)(?:\.(.+))?$/s.exec(path) ?? [];
    if (!index) return value.flatMap((item) => (Array.isArray(item) ? [] : valuesAt(item, path)));
    return rest ? valuesAt(value[Number(index)], rest) : value.slice(Number(index), Number(index) + 1);
  }
  if (!isObject(value)) return [];
  const found: unknown[] = [];
  for (const name in value) {
    const isStart = name.length === path.length || path[name.length] === ".";
    if (!isStart || !path.startsWith(name.toLowerCase())) continue;
    found.push(...(name.length === path.length ? [value[name]] : valuesAt(value[name], path.slice(name.length + 1))));
  }
  return found;
}

/** Every value under the key, in any letter case. */
export function valuesOfKey(event: ParsedEvent, key: string): unknown[] {
  const fields = event.trace ? traceFields(event.trace.fieldText) : (event.audit?.fields ?? event.content.fields);
  const path = key.toLowerCase();
  const found = valuesAt(fields, path);
  return found.length ? found : valuesAt(fields.annotations, path);
}
