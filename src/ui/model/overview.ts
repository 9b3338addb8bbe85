// The Engine view: the engine's own counts over its whole range, by time in the timeline and by server in the rows.
import { type EngineSummary, type LineCounts, SERVER_KINDS, type ServerChoice } from "../../sources/engine/overview.ts";
import { clamp } from "../../util/clamp.ts";
import type { TimeRange } from "../../util/time.ts";
import { formatCount, plural } from "../../util/units.ts";
import type { State } from "../state/state.ts";
import { joined, type Line, span } from "../text/line.ts";
import { AMBER, BOLD, DIM, GREEN, PLAIN, RED } from "../text/style.ts";
import { type EngineRange, serverText } from "./engine.ts";
import type { Results } from "./results.ts";
import type { Table, TableRow } from "./table.ts";

const NO_LINES: LineCounts = { lines: 0, warnings: 0, errors: 0 };

const MEASURES = [
  ["lines", PLAIN],
  ["warnings", AMBER],
  ["errors", RED],
] as const;

const nameOf = (server: ServerChoice): string => serverText(server) || "all servers";

/** A kind with just one name would repeat the first row. */
const serversOf = ({ servers }: EngineSummary): ServerChoice[] => [
  {},
  ...SERVER_KINDS.flatMap((kind) =>
    servers[kind].length > 1 ? servers[kind].map(({ name }) => ({ [kind]: name })) : [],
  ),
];

function countsOf({ total, servers }: EngineSummary, server: ServerChoice): LineCounts {
  const kind = SERVER_KINDS.find((each) => each in server);
  return kind ? (servers[kind].find(({ name }) => name === server[kind]) ?? NO_LINES) : total;
}

export const bucketAt = ({ buckets, bucketMs }: EngineSummary, time: number): EngineSummary["buckets"][number] =>
  buckets[clamp(Math.floor((time - buckets[0].start) / bucketMs), 0, buckets.length - 1)];

function cursorLine({ times }: Results, summary: EngineSummary | undefined, time: number): Line {
  if (!summary) return [];
  const { start, lines, warnings, errors } = bucketAt(summary, time);
  return joined([
    [span("▲ ", BOLD), span(times.range({ start, end: start + summary.bucketMs }))],
    [span(plural(lines, "line"))],
    [span(warnings ? plural(warnings, "warning") : "", AMBER)],
    [span(errors ? plural(errors, "error") : "", RED)],
  ]);
}

/** `columns` is the width of the time axis. */
export function overviewTable(results: Results, state: State, engine: EngineRange, columns: number): Table {
  const { browser } = engine;
  const range: TimeRange = state.engineRange ?? browser.range;
  const time = clamp(state.engineTime ?? browser.fetched.start, range.start, range.end);
  // The engine may give one more than is asked for, and each must have a column.
  const buckets = Math.max(1, columns - 1);
  // The rows are those of the whole range, so that zooming leaves the cursor on its server.
  const whole = engine.answerTo("whole", { buckets });
  const all = state.engineRange ? engine.answerTo("zoomed", { buckets, range }) : whole;
  const rows = whole.value ? serversOf(whole.value) : [];
  const isHeld = (server: ServerChoice): boolean => serverText(server) === serverText(browser.server);
  const firstIndex = Math.max(0, rows.findIndex(isHeld));
  const server = rows[Math.min(state.tableIndex ?? firstIndex, rows.length - 1)] ?? {};
  const own = serverText(server) ? engine.answerTo("server", { buckets, range, server }) : all;
  const held = `${results.times.range(browser.fetched)} of ${nameOf(browser.server)} has been fetched`;
  const row = (index: number): TableRow => {
    const [name, counts] = [nameOf(rows[index]), all.value && countsOf(all.value, rows[index])];
    return {
      cells: [
        [span(name, isHeld(rows[index]) ? GREEN : PLAIN)],
        ...MEASURES.map(([key, style]) => (counts ? [span(formatCount(counts[key]), counts[key] ? style : DIM)] : [])),
      ],
      caption: [[span(name, BOLD)]],
      detail: () => [cursorLine(results, own.value, time), [span("━ ", BOLD), span(held)]],
      episodes: [browser.fetched],
      json: () => ({ ...rows[index], lines: counts?.lines, warnings: counts?.warnings, errors: counts?.errors }),
    };
  };
  const error = whole.error ?? all.error ?? own.error;
  const width = Math.max(8, formatCount(whole.value?.total.lines ?? 0).length);
  return {
    analysis: { settled: Boolean((whole.value && all.value && own.value) || error), error },
    heading: [span("The engine's own counts", BOLD), span(" of lines, not events, whatever the query", DIM)],
    columns: [{ title: "server", most: 56, least: 10 }, ...MEASURES.map(([title]) => ({ title, width, right: true }))],
    length: rows.length,
    row,
    firstIndex,
    empty: "",
    command: [],
    survey: { range, time, server, summary: own.value },
  };
}
