import { parentPort } from "node:worker_threads";
import { messageOf, UserError } from "../errors.ts";
import { type Job, type JobResult, runJob } from "./job.ts";

/** A worker says `ready` once, and then answers its jobs in the order given. */
export type Reply = "ready" | { result: JobResult } | { error: string; isUsers: boolean };

const reply = (message: Reply): void => parentPort?.postMessage(message);

parentPort?.on("message", (job: Job) => {
  try {
    reply({ result: runJob(job) });
  } catch (error) {
    reply({ error: messageOf(error), isUsers: error instanceof UserError });
  }
});
reply("ready");
