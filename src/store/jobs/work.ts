import { type JsonJob, runJsonJob } from "../../output/json-job.ts";
import { type Job, type JobResult, runJob } from "./index-job.ts";

/** Whatever a thread can be given to do. */
export type Work = Job | JsonJob;
export type Done = JobResult | Uint8Array;

export const doWork = (work: Work): Done => ("settings" in work ? runJsonJob(work) : runJob(work));
