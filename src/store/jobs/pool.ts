// Runs jobs on worker threads and, between other events, on this one. A small log starts no worker at all.
import { createRequire } from "node:module";
import { availableParallelism } from "node:os";
import { Worker } from "node:worker_threads";
import { messageOf, UserError } from "../../util/errors.ts";
import { type JobMessage, type JobType, memoryOf, type WorkerReply } from "./job.ts";
import { tuneForJobs } from "./tuning.ts";

/** The `imports` of package.json lead to the built worker or, in tests, to its source. */
const workerPath = (): string => createRequire(import.meta.url).resolve("#worker");
const WORKERS = Math.max(1, Math.min(availableParallelism() - 1, 6));
/** Enough that a worker does not run dry while this thread is busy with a job of its own. */
const JOBS_PER_WORKER = 4;
/** How many jobs a client should keep waiting for every thread to be busy. */
export const JOBS_AT_ONCE = (WORKERS + 1) * JOBS_PER_WORKER * 2;
/** This thread finishes less work than this before a worker has started. */
const WORTH_WORKERS_BYTES = 6 * 2 ** 20;
/** A job that runs this long is stopped. An ordinary expression searches a segment in milliseconds. */
const RUNAWAY_MS = 3000;
const WATCHDOG_MS = 100;

type Job = {
  type: JobType;
  input: unknown;
  mayRunAway: boolean;
  /** Its bytes have moved to a worker, so no other can run it. */
  isHandedOver?: boolean;
  signal?: AbortSignal;
  resolve(output: unknown): void;
  reject(error: unknown): void;
};
type WorkerState = { worker: Worker; isReady: boolean; jobs: Job[]; lastHeard: number };

const mayRunAway = (job: Job): boolean => job.mayRunAway;

export class Pool {
  #queue: Job[] = [];
  #workers: WorkerState[] = [];
  #expectedBytes = 0;
  #turn: NodeJS.Immediate | undefined;
  #watchdog: NodeJS.Timeout | undefined;
  /** Why no worker can start. Once it is set, every job fails with it. */
  #failure: Error | undefined;
  readonly #workerPath: () => string;

  constructor(findWorker = workerPath) {
    this.#workerPath = findWorker;
  }

  /** Tells of work to come. The workers start once there is enough of it. */
  expect(bytes: number): void {
    this.#expectedBytes += bytes;
    if (this.#expectedBytes >= WORTH_WORKERS_BYTES) this.#startWorkers(WORKERS);
  }

  run<In, Out>(type: JobType<In, Out>, input: In, signal?: AbortSignal): Promise<Out> {
    return new Promise((resolve, reject) => {
      const job = { type, input, mayRunAway: type.mayRunAway?.(input) ?? false, signal, resolve, reject };
      this.#queue.push(job);
      if (mayRunAway(job)) {
        this.#startWorkers(1);
        this.#watchdog ??= setInterval(() => this.#checkForRunaways(), WATCHDOG_MS);
      }
      this.#dispatch();
    });
  }

  /** Gives back the memory of the workers that have nothing to do. */
  stopIdleWorkers(): void {
    for (const { worker, jobs } of this.#workers) if (!jobs.length) void worker.terminate();
    this.#workers = this.#workers.filter(({ jobs }) => jobs.length);
  }

  close(): void {
    for (const { worker } of this.#workers.splice(0)) void worker.terminate();
    this.#queue = [];
    clearInterval(this.#watchdog);
  }

  #startWorkers(count: number): void {
    try {
      while (!this.#failure && this.#workers.length < count) this.#workers.push(this.#startWorker());
    } catch (error) {
      this.#failToStart(error);
    }
  }

  #startWorker(): WorkerState {
    // A job's garbage is dead by the next job. A young generation that holds one job's keeps it out of the old one.
    const worker = new Worker(this.#workerPath(), { resourceLimits: { maxYoungGenerationSizeMb: 48 } });
    const state: WorkerState = { worker, isReady: false, jobs: [], lastHeard: 0 };
    const died = (error: Error): void => {
      if (!this.#workers.includes(state)) return;
      if (state.isReady) this.#replaceWorker(state, error);
      else this.#failToStart(error);
    };
    worker.on("message", (reply: WorkerReply) => this.#received(state, reply));
    worker.on("error", died).on("exit", (status) => died(new Error(`a worker thread ended with status ${status}`)));
    return state;
  }

  #failToStart(error: unknown): void {
    const [cause] = messageOf(error).split("\n");
    this.#failure ??= new UserError(`cannot start a worker thread: ${cause}`);
    this.#dispatch();
  }

  #received(state: WorkerState, reply: WorkerReply): void {
    state.lastHeard = performance.now();
    if (reply === "ready") {
      state.isReady = true;
      if (this.#workers.every(({ isReady }) => isReady)) tuneForJobs();
    } else if ("output" in reply) state.jobs.shift()?.resolve(reply.output);
    else state.jobs.shift()?.reject(reply.isUserError ? new UserError(reply.error) : new Error(reply.error));
    this.#dispatch();
  }

  #dispatch(): void {
    if (this.#failure) for (const { reject } of this.#queue.splice(0)) reject(this.#failure);
    for (const { signal, reject } of this.#queue) if (signal?.aborted) reject(signal.reason);
    this.#queue = this.#queue.filter(({ signal }) => !signal?.aborted);
    for (const state of this.#workers) {
      while (state.isReady && state.jobs.length < JOBS_PER_WORKER && this.#queue.length) {
        const job = this.#queue.shift() as Job;
        if (state.jobs.push(job) === 1) state.lastHeard = performance.now();
        const message: JobMessage = { name: job.type.name, input: job.input };
        // Behind a job that may run away, it may have to go back in the queue.
        const moved = state.jobs.some(mayRunAway) ? undefined : job.type.handsOver?.input(job.input as never);
        job.isHandedOver = moved !== undefined;
        state.worker.postMessage(message, memoryOf(moved));
      }
    }
    if (!this.#queue.every(mayRunAway)) this.#turn ??= setImmediate(() => this.#takeTurn());
  }

  #takeTurn(): void {
    this.#turn = undefined;
    const next = this.#queue.findIndex((job) => !mayRunAway(job));
    if (next < 0) return;
    const [{ type, input, resolve, reject }] = this.#queue.splice(next, 1);
    try {
      resolve(type.run(input as never));
    } catch (error) {
      reject(error);
    }
    this.#dispatch();
  }

  #checkForRunaways(): void {
    for (const state of [...this.#workers]) {
      const [running] = state.jobs;
      if (!running || !mayRunAway(running)) continue;
      if (performance.now() - state.lastHeard < (running.signal?.aborted ? WATCHDOG_MS : RUNAWAY_MS)) continue;
      const advice = "make it more specific, or avoid a repeat inside a repeat such as (a+)+";
      this.#replaceWorker(
        state,
        new UserError(`the regular expression ran for ${RUNAWAY_MS / 1000} s without finishing: ${advice}`),
      );
    }
  }

  /** The job that the worker was running fails, and the others go back in the queue if they can. */
  #replaceWorker(state: WorkerState, error: Error): void {
    this.#workers = this.#workers.filter((other) => other !== state);
    void state.worker.terminate();
    const [running, ...waiting] = state.jobs.splice(0);
    running?.reject(error);
    for (const job of waiting) if (job.isHandedOver) job.reject(error);
    this.#queue.unshift(...waiting.filter(({ isHandedOver }) => !isHandedOver));
    this.#startWorkers(this.#workers.length + 1);
    this.#dispatch();
  }
}

/** Runs a few tasks ahead of the one whose result is being used, and gives the results in order. */
export async function* inOrder<Item, Result>(
  items: Iterable<Item>,
  run: (item: Item) => Promise<Result>,
): AsyncGenerator<Result> {
  const running: Promise<Result>[] = [];
  for (const item of items) {
    const result = run(item);
    // A failure is reported in its turn, or not at all if the caller stops before then.
    result.catch(() => {});
    if (running.push(result) >= JOBS_AT_ONCE) yield await (running.shift() as Promise<Result>);
  }
  for (const result of running) yield await result;
}
