import type { Suite } from "../bench.ts";
import * as checks from "../checks.ts";
import { type Case, compareAll } from "../compare.ts";
import * as lnav from "../lnav.ts";

const JOBS: ReadonlyArray<Omit<Case, "input">> = [
  {
    job: "`--count-by severity`",
    args: ["--count-by", "severity", "-o", "json"],
    check: checks.warnings,
    peer: lnav.onlyIndexes,
    timeGoal: 0.5,
  },
  {
    job: "`--count-by namespace`",
    args: ["--count-by", "namespace", "-o", "json"],
    check: checks.everyRecordCounted,
    peer: lnav.onlyIndexes,
    timeGoal: 0.5,
  },
  { job: "`report`", args: ["report", "-o", "json"], check: checks.everyRecordReported, peer: lnav.onlyIndexes },
  {
    job: "`-q webhook --count`",
    args: ["-q", "webhook", "--count"],
    check: checks.count("webhook"),
    // lnav joins the etcd client's records to the event above, so the lines that it shows cannot be checked.
    peer: lnav.indexesAfter(":filter-in webhook"),
    timeGoal: 0.33,
  },
  {
    job: "`-q is:trace --count`",
    args: ["-q", "is:trace", "--count"],
    check: checks.count("is:trace"),
    peer: lnav.onlyIndexes,
  },
];

export const recording: Suite = (bench) =>
  compareAll(
    bench,
    JOBS.map((job) => ({ ...job, input: { bytes: bench.large, recording: bench.recording }, memoryGoal: 1 })),
  );
