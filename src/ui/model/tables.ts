import type { State } from "../state/state.ts";
import { findingsTable } from "./findings.ts";
import { patternsTable } from "./patterns.ts";
import { requestsTable } from "./requests.ts";
import type { Results } from "./results.ts";
import { storyTable } from "./story.ts";
import type { Table } from "./table.ts";

const TABLES = { requests: requestsTable, patterns: patternsTable, findings: findingsTable, story: storyTable };

export const tableFor = (results: Results, state: State): Table | undefined =>
  state.view === "events" ? undefined : TABLES[state.view](results, state);
