// A segment has thousands of events but few combinations of the values that the panes show. A query on those alone
// is counted over the combinations, so that ticking a pane need not visit every event.
import { narrowest, type Whole } from "../store/columns.ts";
import { type Field, provenanceOf } from "../store/fields.ts";
import { coded, columnsFor } from "../store/read-column.ts";
import type { Segment } from "../store/segment.ts";
import { entryOf } from "../util/collections.ts";
import { combine, countGroups, eventsOf } from "./aggregate.ts";

/** `segment` has one event for each combination, and `weights` says how many real events have it. */
export type Combinations = { segment: Segment; weights?: Whole };

function findCombinations(segment: Segment, fields: readonly Field[]): Combinations {
  const events = eventsOf({ segment, mask: new Uint8Array(segment.count).fill(1) });
  const names = columnsFor(fields);
  const origins = fields.some(provenanceOf) ? segment.origins : undefined;
  const columns = [...names, ...(origins ? ["origin" as const] : [])].map((name) => coded(segment, name));
  const { groupOf, examples } = combine(columns, events);
  if (2 * examples.length > segment.count) return { segment };
  const picked = (ids: Whole): number[] => examples.map((index) => ids[index]);
  const few: Segment = { ...segment, count: examples.length, columns: {} };
  for (const [at, name] of names.entries()) {
    const { ids, values } = columns[at];
    few.columns[name] = { ids: narrowest(picked(ids), values.length), values };
  }
  if (origins) few.origins = { ids: Uint32Array.from(picked(origins.ids)), names: origins.names };
  return { segment: few, weights: narrowest(countGroups(groupOf, examples.length, events), segment.count) };
}

const known = new WeakMap<Segment, { fields: string; combinations: Combinations }>();

/** The screen's selections all have the same facets, and share these. */
export function combinationsOf(segment: Segment, fields: readonly Field[]): Combinations {
  const key = fields.join();
  if (known.get(segment)?.fields !== key) known.delete(segment);
  return entryOf(known, segment, () => ({ fields: key, combinations: findCombinations(segment, fields) })).combinations;
}
