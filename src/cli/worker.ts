import { parentPort } from "node:worker_threads";
import { type Done, doWork, type Work } from "../store/jobs/work.ts";
import { messageOf, UserError } from "../util/errors.ts";

/** A worker says `ready` once, and then answers its jobs in the order given. */
export type Reply = "ready" | { result: Done } | { error: string; isUsers: boolean };

const reply = (message: Reply): void => parentPort?.postMessage(message);

parentPort?.on("message", (job: Work) => {
  try {
    reply({ result: doWork(job) });
  } catch (error) {
    reply({ error: messageOf(error), isUsers: error instanceof UserError });
  }
});
reply("ready");
