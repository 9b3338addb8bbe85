// A job is one call of a function whose input and output are plain data, so that any thread can run it.
import { parentPort } from "node:worker_threads";
import { messageOf, UserError } from "../../util/errors.ts";

/** Each type is listed in `cli/worker.ts`, where a worker finds it by name. */
export type JobType<In = never, Out = unknown> = {
  name: string;
  run(input: In): Out;
  /** Whether it might never finish. Only ending its thread stops such a job, so it always runs on a worker. */
  mayRunAway?(input: In): boolean;
  /** The bytes that move between threads without a copy. Each has its memory to itself, and is lost to the sender. */
  handsOver?: { input(input: In): Uint8Array[]; output(output: Out): Uint8Array[] };
};

export const memoryOf = (arrays: Uint8Array[] = []): ArrayBuffer[] => [
  ...new Set(arrays.map(({ buffer }) => buffer as ArrayBuffer)),
];

export type JobMessage = { name: string; input: unknown };

/** A worker says `ready` once, and then answers its jobs in the order given. */
export type WorkerReply = "ready" | { output: unknown } | { error: string; isUserError: boolean };

/** Makes this thread a worker. */
export function serveJobs(types: readonly JobType[]): void {
  const reply = (message: WorkerReply, moved?: Uint8Array[]): void => parentPort?.postMessage(message, memoryOf(moved));
  parentPort?.on("message", ({ name, input }: JobMessage) => {
    try {
      const type = types.find((each) => each.name === name);
      if (!type) throw new Error(`no worker runs ${name} jobs`);
      const output = type.run(input as never);
      reply({ output }, type.handsOver?.output(output));
    } catch (error) {
      reply({ error: messageOf(error), isUserError: error instanceof UserError });
    }
  });
  reply("ready");
}
