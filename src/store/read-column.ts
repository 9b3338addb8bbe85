// A segment's values of a field, once a job has worked them out.
import { allZero, type Coded, type CodedName, type Numeric, type NumericName, numberAt } from "./columns.ts";
import { type Field, provenanceOf } from "./fields.ts";
import { present, type Segment } from "./segment.ts";
import { TRAITS, type Trait } from "./traits.ts";

export type CodedField = CodedName | Field;

/** The columns that a job must work out before these can be read. */
export const columnsFor = (fields: readonly CodedField[]): CodedName[] =>
  fields.filter((field): field is CodedName => !provenanceOf(field));

/** Several origins can share a program or a host, so the values of those may repeat. */
export function coded({ columns, origins, input, count }: Segment, field: CodedField): Coded {
  const provenance = provenanceOf(field);
  if (!provenance) return present(columns[field as CodedName], field);
  if (provenance === "input") return { ids: allZero(count), values: [input.name] };
  const values = (origins?.names ?? [""]).map((origin) =>
    provenance === "origin" ? origin || null : input.instances.of(origin)[provenance],
  );
  return { ids: origins?.ids ?? allZero(count), values };
}

/** A byte for each event, with the bits of `TRAITS`. */
export const traitsOf = (segment: Segment): Uint8Array => present(segment.columns.traits, "traits");

export const hasTrait = (segment: Segment, index: number, trait: Trait): boolean =>
  (traitsOf(segment)[index] & TRAITS[trait]) !== 0;

export const numeric = (segment: Segment, name: NumericName): Numeric => present(segment.columns[name], name);

/** In milliseconds, or NaN if the event has none. */
export const durationAt = (segment: Segment, index: number): number => numberAt(numeric(segment, "duration"), index);
