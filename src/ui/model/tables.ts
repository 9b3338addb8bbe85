import type { State } from "../state/state.ts";
import type { Size } from "../terminal/painter.ts";
import { findingsTable } from "./findings.ts";
import { historyTable } from "./history.ts";
import { AXIS_MARGIN } from "./layout.ts";
import { overviewTable } from "./overview.ts";
import { patternsTable } from "./patterns.ts";
import { requestsTable } from "./requests.ts";
import type { Results } from "./results.ts";
import { storyTable } from "./story.ts";
import type { Table } from "./table.ts";

const TABLES = { requests: requestsTable, patterns: patternsTable, findings: findingsTable, story: storyTable };

export function tableFor(results: Results, state: State, { columns }: Size): Table | undefined {
  const { view, object } = state;
  if (view === "history") return object && historyTable(results, state, object);
  if (view === "engine")
    return results.engine && overviewTable(results, state, results.engine, columns - 2 * AXIS_MARGIN);
  return view === "events" ? undefined : TABLES[view](results, state);
}
