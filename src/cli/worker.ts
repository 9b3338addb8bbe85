// What a worker thread runs.
import { JSON_JOB } from "../output/json-job.ts";
import { FUZZY_JOB } from "../query/fuzzy/candidates.ts";
import { DECODE_JOB } from "../store/jobs/decode-job.ts";
import { INDEX_JOB } from "../store/jobs/index-job.ts";
import { serveJobs } from "../store/jobs/job.ts";

serveJobs([INDEX_JOB, DECODE_JOB, JSON_JOB, FUZZY_JOB]);
