// How a field's values are written where there is little room.

import { columnsOf } from "../../output/cells.ts";
import type { PaneField } from "../state/state.ts";
import type { Results } from "./results.ts";

export type Labels = { of(value: string): string; widest: number };

/** Among this many values, one is sure to fill any column. */
const MOST_MEASURED = 200;

/** These name files and pods, whose names are long and much alike. */
export const isSource = (field: PaneField): boolean => field === "input" || field === "origin";

const EXTENSIONS = /(?<=.)(?:\.(?:log|txt|jsonl?|csv|gz))+$/;

/** Leaves out the whole words with which every name begins or ends: `kube-apiserver-cp1.log` becomes `cp1`. */
export function distinguisher(names: readonly string[]): (name: string) => string {
  const stemOf = (name: string): string => name.replace(EXTENSIONS, "");
  const stemsDiffer = new Set(names.map(stemOf)).size === names.length;
  const partsOf = (name: string): string[] => (stemsDiffer ? stemOf(name) : name).split(/([./_-])/);
  const all = names.map(partsOf);
  const shortest = all.reduce((least, parts) => Math.min(least, parts.length), Number.POSITIVE_INFINITY);
  const agreeAt = (place: number): boolean => all.every((parts) => parts.at(place) === all[0].at(place));
  let [head, tail] = [0, 0];
  // Words and separators alternate, and at least one word stays.
  const canTrim = (): boolean => all.length > 1 && head + tail + 2 < shortest;
  while (canTrim() && agreeAt(-tail - 1) && agreeAt(-tail - 2)) tail += 2;
  while (canTrim() && agreeAt(head) && agreeAt(head + 1)) head += 2;
  return (name) =>
    partsOf(name)
      .slice(head, -tail || undefined)
      .join("") || name;
}

export function labelsOf(results: Results, field: PaneField): Labels {
  return results.cached(`labels ${field}`, () => {
    const counts = results.valuesOf(field);
    if (!isSource(field) && counts.size > MOST_MEASURED) return { of: String, widest: Number.POSITIVE_INFINITY };
    const names = [...counts.keys()].filter((name) => name !== null);
    const of = isSource(field) ? distinguisher(names) : String;
    return { of, widest: names.reduce((most, name) => Math.max(most, columnsOf(of(name))), 0) };
  });
}
