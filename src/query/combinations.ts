// A segment has thousands of events but few combinations of the values that the panes show. A query on those alone
// is counted over the combinations, so that ticking a pane need not visit every event.
import { narrowest, type Whole } from "../store/columns.ts";
import { type Field, provenanceOf } from "../store/fields.ts";
import { coded, columnsFor } from "../store/read-column.ts";
import type { Segment } from "../store/segment.ts";
import { entryOf } from "../util/collections.ts";
import { aggregate, combine, countGroups, type EventList, eventsOf, type Groups } from "./aggregate.ts";
import { fullMask } from "./mask.ts";

/** Its `segment` has one event for each combination, and `weights` says how many real events have it. */
export type Combinations = EventList & { totalsOf(field: Field): Groups };

function findCombinations(segment: Segment, fields: readonly Field[]): EventList | undefined {
  const events = eventsOf({ segment, mask: fullMask(segment.count) });
  const names = columnsFor(fields);
  const origins = fields.some(provenanceOf) ? segment.origins : undefined;
  const columns = [...names, ...(origins ? ["origin" as const] : [])].map((name) => coded(segment, name));
  const { groupOf, examples } = combine(columns, events);
  if (2 * examples.length > segment.count) return undefined;
  const picked = (ids: Whole): number[] => examples.map((index) => ids[index]);
  const few: Segment = { ...segment, count: examples.length, columns: {} };
  for (const [at, name] of names.entries()) {
    const { ids, values } = columns[at];
    few.columns[name] = { ids: narrowest(picked(ids), values.length), values };
  }
  if (origins) few.origins = { ids: Uint32Array.from(picked(origins.ids)), names: origins.names };
  return {
    segment: few,
    indexes: Uint32Array.from(examples.keys()),
    weights: narrowest(countGroups(groupOf, examples.length, events), segment.count),
  };
}

function withTotals(events: EventList): Combinations {
  const totals = new Map<Field, Groups>();
  const count = (field: Field): Groups => aggregate({ by: [field] }, events);
  // An origin's program and host can still change.
  return {
    ...events,
    totalsOf: (field) => (provenanceOf(field) ? count(field) : entryOf(totals, field, () => count(field))),
  };
}

const known = new WeakMap<Segment, { fields: readonly Field[]; combinations: Combinations | undefined }>();

/** Nothing if there are nearly as many as events. The screen's selections all have the same facets, and share these. */
export function combinationsOf(segment: Segment, fields: readonly Field[]): Combinations | undefined {
  let entry = known.get(segment);
  if (entry?.fields.length !== fields.length || entry.fields.some((field, at) => field !== fields[at])) {
    const events = findCombinations(segment, fields);
    entry = { fields, combinations: events && withTotals(events) };
    known.set(segment, entry);
  }
  return entry.combinations;
}
