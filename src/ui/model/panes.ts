// What the panes list: each field's values, with live counts.

import Fuse from "fuse.js";
import { Heap } from "heap-js";
import { SEVERITIES } from "../../decode/format.ts";
import type { Field } from "../../store/fields.ts";
import type { State } from "../state/state.ts";
import { hasSeveral, hasSeveralInstances } from "./labels.ts";
import { isAuditLog } from "./record-counts.ts";
import { type Results, USUAL_FACETS } from "./results.ts";

export type PaneValue = { value: string | null; count: number };

export type Pane = {
  field: Field;
  values: readonly PaneValue[];
  /** How many there are, listed or not. */
  total: number;
  cursor: number;
};

/** The most values that a pane lists. Narrowing still searches them all. */
const MOST_LISTED = 1000;
const AUDIT_PANES: readonly Field[] = ["user", "verb", "resource", "code", "namespace", "host", "input", "origin"];
const FUZZINESS = 0.45;

const commonestFirst = (a: PaneValue, b: PaneValue): number =>
  b.count - a.count || (String(a.value) < String(b.value) ? -1 : 1);

/** The commonest values of which `keep` approves. */
export function commonest(counts: Map<string | null, number>, keep: (value: string) => boolean): PaneValue[] {
  const kept = new Heap<PaneValue>((a, b) => commonestFirst(b, a));
  for (const [value, count] of counts) {
    if (value === null || !keep(value)) continue;
    if (kept.length < MOST_LISTED) kept.push({ value, count });
    else if (count > (kept.peek()?.count ?? 0)) kept.replace({ value, count });
  }
  return kept.toArray().sort(commonestFirst);
}

function allValues(results: Results, field: Field): PaneValue[] {
  const counts = results.countsOf(field);
  const known = results.valuesOf(field);
  const counted = (value: string | null): PaneValue => ({ value, count: counts.get(value) ?? 0 });
  if (field === "severity")
    return SEVERITIES.filter((value) => value !== "fatal" || known.has(value))
      .map(counted)
      .reverse();
  // Values that the query leaves empty stay listed, so that a ticked one can always be unticked.
  const present = commonest(counts, () => true);
  const absent = present.length < MOST_LISTED ? commonest(known, (value) => !counts.get(value)) : [];
  return [...present, ...(known.has(null) ? [counted(null)] : []), ...absent.map(({ value }) => counted(value))];
}

function narrowed(results: Results, field: Field, values: PaneValue[], text: string): PaneValue[] {
  const contains = (value: string): boolean => value.toLowerCase().includes(text.toLowerCase());
  const counts = results.countsOf(field);
  const exact = commonest(results.valuesOf(field), contains).map(({ value }) => ({
    value,
    count: counts.get(value) ?? 0,
  }));
  if (exact.length > 0) return exact.sort(commonestFirst);
  return new Fuse(values, { keys: ["value"], threshold: FUZZINESS, ignoreLocation: true })
    .search(text)
    .map(({ item }) => item);
}

/** Who wrote the events is worth a pane only where there are several, and by name only if instances do not tell. */
function isShown(results: Results, field: Field): boolean {
  if (field === "program" || field === "host") return hasSeveral(results, field);
  return field === "input" || field === "origin" ? hasSeveral(results, field) && !hasSeveralInstances(results) : true;
}

/** The user's own come first, so that they are in sight. */
export function shownFields(results: Results, { paneChoices }: State): Field[] {
  const usual = (isAuditLog(results.records) ? AUDIT_PANES : USUAL_FACETS).filter((field) => isShown(results, field));
  return [...new Set([...(Object.keys(paneChoices) as Field[]), ...usual])].filter(
    (field) => paneChoices[field] ?? true,
  );
}

export function panesOf(results: Results, state: State): Pane[] {
  return shownFields(results, state).map((field) => {
    const all = results.cached(`pane ${field}`, () => allValues(results, field));
    const text = state.focus === field ? state.narrowing : "";
    const values = text ? results.cached(`pane ${field} ${text}`, () => narrowed(results, field, all, text)) : all;
    const cursor = Math.max(
      0,
      values.findIndex(({ value }) => value === state.paneCursors[field]),
    );
    return {
      field,
      values,
      cursor,
      total: text ? values.length : Math.max(values.length, results.valuesOf(field).size),
    };
  });
}
