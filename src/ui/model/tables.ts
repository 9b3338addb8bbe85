import type { State } from "../state/state.ts";
import { findingsTable } from "./findings.ts";
import { historyTable } from "./history.ts";
import { patternsTable } from "./patterns.ts";
import { requestsTable } from "./requests.ts";
import type { Results } from "./results.ts";
import { storyTable } from "./story.ts";
import type { Table } from "./table.ts";

const TABLES = { requests: requestsTable, patterns: patternsTable, findings: findingsTable, story: storyTable };

export function tableFor(results: Results, state: State): Table | undefined {
  const { view, object } = state;
  if (view === "history") return object && historyTable(results, state, object);
  return view === "events" ? undefined : TABLES[view](results, state);
}
