import type { Suite } from "../bench.ts";
import * as checks from "../checks.ts";
import { type Case, compareAll } from "../compare.ts";
import { prepareInput } from "../inputs.ts";
import * as lnav from "../lnav.ts";
import { DURING_FIRST_STALL } from "../logs/entries.ts";
import type { Query } from "../logs/truth.ts";

type Job = Omit<Case, "input">;

const RARE_WORD = "crdfinalizer";
const AS_JSON = [";SELECT log_time, log_level, src_file, src_line, log_body FROM glog_log", ":write-jsonlines-to -"];
const FLAT_JSON = "lnav writes the header's fields and the text, with no namespace, request or trace";
const TOTAL_TIME = "CAST(regexp_match('total time: (\\d+)ms', log_body) AS INTEGER)";

const everyEvent = checks.lineCount(({ events }) => events);
const rareEvents = checks.lineCount(({ matches }) => matches[RARE_WORD]);
const rareLines = checks.lineCount(({ matchedLines }) => matchedLines[RARE_WORD]);
const oneLine = checks.lineCount(() => 1);

const term = (query: Query, theirs: string | lnav.LnavJob): Job => ({
  job: `\`-q '${query}' --count\``,
  args: [`--query=${query}`, "--count"],
  check: checks.count(query),
  peer: typeof theirs === "string" ? lnav.filters(query, theirs) : theirs,
});

const where = (query: Query, condition: string): Job =>
  term(
    query,
    lnav.answers(`SELECT count(*) FROM glog_log WHERE ${condition}`, ({ matches }) => matches[query]),
  );

const groups = (column: string, check: checks.Check): lnav.LnavJob => ({
  args: lnav.commands(
    `;SELECT ${column} AS value, count(*) AS count FROM all_logs GROUP BY 1`,
    ":write-jsonlines-to -",
  ),
  check,
});

const JOBS: readonly Job[] = [
  { job: "everything, as text", args: [], check: checks.wholeText, peer: { args: [], check: checks.wholeText } },
  {
    job: "everything, as JSON",
    args: ["-o", "json"],
    check: everyEvent,
    peer: { args: lnav.commands(...AS_JSON), check: everyEvent, note: FLAT_JSON },
  },
  {
    job: "a few matches, as text",
    args: ["-q", RARE_WORD],
    check: rareLines,
    peer: { args: lnav.commands(`:filter-in ${RARE_WORD}`), check: rareLines },
  },
  {
    job: "a few matches, as JSON",
    args: ["-q", RARE_WORD, "-o", "json"],
    check: rareEvents,
    peer: { args: lnav.commands(`:filter-in ${RARE_WORD}`, ...AS_JSON), check: rareEvents, note: FLAT_JSON },
  },
  {
    job: "`| head -1`",
    feed: (path) => ({ inputs: [path], after: "| head -1" }),
    args: [],
    check: oneLine,
    peer: { args: [], check: oneLine },
  },
  term('"connection refused"', ":filter-in connection refused"),
  term('re:"failing (open|closed)"', ":filter-in failing (open|closed)"),
  term("webhook OR severity:error", lnav.onlyIndexes),
  term("-webhook", ":filter-out webhook"),
  term("severity:error", ":set-min-log-level error"),
  term("ns:shop-*", ':filter-in (namespaces/|namespace "|service="|pod=")shop-'),
  term("source:alloc.go:*", ":filter-in alloc\\.go:"),
  term("verb:PATCH", ':filter-in verb(:|=")PATCH'),
  term("plName=system", ':filter-in plName="system"'),
  term("is:trace", ":filter-in Trace\\["),
  term(`since:${DURING_FIRST_STALL}`, `:hide-lines-before ${DURING_FIRST_STALL}`),
  term(`during:${DURING_FIRST_STALL}`, lnav.onlyIndexes),
  where("took>1s", `src_file = 'trace.go' AND ${TOTAL_TIME} >= 1000`),
  {
    job: "`--sort took --limit 10`",
    args: ["--sort", "took", "--limit", "10", "-o", "json"],
    check: checks.slowestFirst,
    peer: lnav.answers(
      `SELECT ${TOTAL_TIME}, log_body FROM glog_log WHERE src_file = 'trace.go' ORDER BY 1 DESC LIMIT 10`,
      ({ slowestMs }) => Math.floor(slowestMs),
    ),
  },
  {
    job: "`--count-by severity`",
    args: ["--count-by", "severity", "-o", "json"],
    check: checks.severities,
    peer: groups("log_level", checks.severities),
  },
  {
    job: "`--count-by pattern`",
    args: ["--count-by", "pattern", "-o", "json"],
    check: checks.everyEventOnce,
    peer: groups("log_msg_format", checks.everyEventOnce),
  },
  { job: "`report`", args: ["report", "-o", "json"], check: checks.report, peer: lnav.onlyIndexes },
];

export const printing: Suite = async function* (bench) {
  const input = { bytes: bench.medium };
  const baseline = await prepareInput(bench.work, { ...input, mix: "traces" });
  const diff: Job = {
    job: "`diff` of two such logs",
    feed: (path) => ({ inputs: [baseline.path, path] }),
    args: ["diff", "-o", "json"],
    check: checks.diff,
    peer: {
      ...lnav.answers(lnav.LINES_INDEXED, ({ lines }) => lines + baseline.truth.lines),
      note: "lnav only indexes both",
    },
  };
  yield* compareAll(
    bench,
    [...JOBS, diff].map((job) => ({ ...job, input })),
  );
};
