import type { Suite } from "../bench.ts";
import * as checks from "../checks.ts";
import { type Case, compareAll } from "../compare.ts";
import * as lnav from "../lnav.ts";

/** The jobs that matter most. */
export const MAIN_JOBS: ReadonlyArray<Omit<Case, "input">> = [
  {
    job: "`--count-by namespace`",
    args: ["--count-by", "namespace", "-o", "json"],
    check: checks.namespaces,
    lnav: lnav.onlyIndexes,
    timeGoal: 0.5,
  },
  {
    job: "`-q webhook --count`",
    args: ["-q", "webhook", "--count"],
    check: checks.count("webhook"),
    lnav: lnav.filters("webhook", ":filter-in webhook"),
    timeGoal: 0.33,
  },
  {
    job: "`-s promethues --count`",
    args: ["-s", "promethues", "--count"],
    check: checks.count("prometheus"),
    lnav: { ...lnav.filters("prometheus", ":filter-in prometheus"), note: "lnav is given the right spelling" },
    timeGoal: 0.5,
  },
  { job: "`report`", args: ["report", "-o", "json"], check: checks.report, lnav: lnav.onlyIndexes },
];

export const goals: Suite = (bench) =>
  compareAll(
    bench,
    MAIN_JOBS.map((job) => ({ ...job, input: { bytes: bench.large }, memoryGoal: 1 })),
  );
