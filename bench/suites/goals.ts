import type { Suite } from "../bench.ts";
import * as checks from "../checks.ts";
import { type Case, compareAll } from "../compare.ts";
import type { InputSpec } from "../inputs.ts";
import * as lnav from "../lnav.ts";
import { duckdb, ripgrep } from "../peers.ts";

/** A job, and its input but for the size. */
export type MainJob = Omit<Case, "input"> & { input?: Omit<InputSpec, "bytes"> };

const AUDIT = { form: "audit", mix: "requests" } as const;
const REPORT = { args: ["report", "-o", "json"], check: checks.report, peer: lnav.onlyIndexes, memoryGoal: 1 };
const NAMESPACES = {
  args: ["--count-by", "namespace", "-o", "json"],
  check: checks.namespaces,
  timeGoal: 0.5,
  memoryGoal: 1,
};

/** The jobs that matter most. */
export const MAIN_JOBS: readonly MainJob[] = [
  { ...NAMESPACES, job: "`--count-by namespace`", peer: lnav.onlyIndexes },
  {
    job: "`-q webhook --count`",
    args: ["-q", "webhook", "--count"],
    check: checks.count("webhook"),
    peer: ripgrep("webhook"),
    timeGoal: 2.5,
  },
  {
    job: "`-s promethues --count`",
    args: ["-s", "promethues", "--count"],
    check: checks.count("prometheus"),
    peer: { ...lnav.filters("prometheus", ":filter-in prometheus"), note: "lnav is given the right spelling" },
    timeGoal: 0.5,
    memoryGoal: 1,
  },
  { ...REPORT, job: "`report`" },
  {
    job: "audit log: `top --by user,verb`",
    input: AUDIT,
    args: ["top", "--by", "user,verb", "-o", "json"],
    check: checks.users,
    peer: duckdb("verb"),
    timeGoal: 1.25,
  },
];

const MORE_JOBS: readonly MainJob[] = [
  { ...REPORT, job: "`report`, on a troubled server with fresh addresses", input: { mix: "troubled" } },
  {
    job: "`--count-by pattern`",
    args: ["--count-by", "pattern", "-o", "json"],
    check: checks.everyEventOnce,
    peer: lnav.onlyIndexes,
    memoryGoal: 1,
  },
  {
    job: "audit log: `--count-by user`",
    input: AUDIT,
    args: ["--count-by", "user", "-o", "json"],
    check: checks.users,
    peer: duckdb(),
    timeGoal: 1.25,
  },
  {
    job: "audit log: `report`",
    input: AUDIT,
    args: REPORT.args,
    check: checks.everyRecordReported,
    peer: duckdb("verb"),
    timeGoal: 2,
  },
  ...(["cri", "docker", "journald"] as const).map((form) => ({
    ...NAMESPACES,
    job: `\`--count-by namespace\`, wrapped by ${form}`,
    input: { form },
    peer: lnav.indexesSomehow,
  })),
];

export const goals: Suite = (bench) =>
  compareAll(
    bench,
    [...MAIN_JOBS, ...MORE_JOBS].map((job) => ({ ...job, input: { ...job.input, bytes: bench.large } })),
  );
