// A segment's values of a field, once a job has worked them out.
import { allZero, type Coded, type CodedName, type Numeric, type NumericName, numberAt } from "./columns.ts";
import { present, type Segment } from "./segment.ts";

export type CodedField = CodedName | "input" | "origin";

export function coded({ columns, origins, input, count }: Segment, field: CodedField): Coded {
  if (field === "input") return { ids: allZero(count), values: [input.name] };
  if (field !== "origin") return present(columns[field], field);
  return { ids: origins?.ids ?? allZero(count), values: origins?.names.map((name) => name || null) ?? [null] };
}

export const numeric = (segment: Segment, name: NumericName): Numeric => present(segment.columns[name], name);

/** In milliseconds, or NaN if the event has none. */
export const durationAt = (segment: Segment, index: number): number => numberAt(numeric(segment, "duration"), index);
