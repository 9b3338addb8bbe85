// A real OpenSearch on loopback, which shares the machine with kaplore.
import { formatCount } from "../../src/util/units.ts";
import { type OpenSearch, startOpenSearch } from "../../test/support/opensearch.ts";
import { podLines, SHIPPERS } from "../../test/support/shippers.ts";
import { findTool } from "../../test/support/tools.ts";
import { attempt, type Bench, median, type Result, repeat, type Suite } from "../bench.ts";
import { LogGenerator } from "../logs/generate.ts";
import { emptyTruth, type Truth } from "../logs/truth.ts";
import { kaplore, run } from "../process.ts";
import { ROW } from "../screens.ts";
import { withSession } from "../session.ts";

const FIRST_SCREEN_MS = 1000;
const LINES_A_SECOND = 40_000;
const BULK_BYTES = 2e6;
const EVERYTHING = ["--since", "2000-01-01"];
/** A range too large to fetch at once opens on the engine's own counts, a row for each server. */
const ROWS_OR_COUNTS = new RegExp(`${ROW.source}|row 1/\\d+.*Enter fetch`, "s");

/** A million at the usual size. */
export const engineLines = ({ large }: Bench): number => large / 1000;

async function load(engine: OpenSearch, lines: number): Promise<Truth> {
  const truth = emptyTruth();
  const log = new LogGenerator({ mix: "mixed", form: "klog", seed: 1 }, truth);
  await engine.seed("logs", []);
  for (let after = ""; truth.lines < lines; ) {
    let text = "";
    while (text.length < BULK_BYTES && truth.lines < lines) text += log.nextEvent();
    const written = podLines(text, "kube-apiserver", "cp1", after);
    after = written[written.length - 1].time;
    await engine.add("logs", written.map(SHIPPERS["fluent-bit"]));
  }
  // Merges that ran on would take their time from the jobs.
  await engine.call("POST", "logs/_forcemerge");
  return truth;
}

async function firstScreen(bench: Bench, url: string): Promise<Result[]> {
  const times = await repeat(bench.runs, () =>
    withSession(bench, kaplore(...EVERYTHING, url), (session) => session.shows(ROWS_OR_COUNTS, session.startedAt)),
  );
  return [{ job: "the first screen", value: median(times), unit: "ms", limit: FIRST_SCREEN_MS }];
}

async function fullRead(bench: Bench, url: string, { events, lines }: Truth): Promise<Result[]> {
  const runs = await repeat(bench.runs, () => run(bench, kaplore(...EVERYTHING, "--count", url)));
  const wrong = runs.find(({ output }) => Number(output) !== events);
  if (wrong) throw new Error(`counted ${String(wrong.output).trim()} events, of ${events}`);
  const job = `a full read, at ${formatCount(LINES_A_SECOND)} lines a second or more`;
  return [{ job, value: median(runs.map(({ ms }) => ms)), unit: "ms", limit: (1000 * lines) / LINES_A_SECOND }];
}

export const opensearch: Suite = async function* (bench) {
  const program = findTool("opensearch");
  if (!program) return yield { job: "OpenSearch", problem: "opensearch is not on PATH: conda-forge has it" };
  const engine = await startOpenSearch(program, { heap: "1g" });
  try {
    const truth = await load(engine, engineLines(bench));
    // The reads come first, as an engine that has just started is slower than one in service.
    yield* attempt("a full read", () => fullRead(bench, engine.url("logs"), truth));
    yield* attempt("the first screen", () => firstScreen(bench, engine.url("logs")));
  } finally {
    await engine.stop();
  }
};
