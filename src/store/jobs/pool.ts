// Runs jobs on worker threads and, between other events, on this one. A small log starts no worker at all.
import { availableParallelism } from "node:os";
import { Worker } from "node:worker_threads";
import type { Reply } from "../../cli/worker.ts";
import type { JsonJob } from "../../output/json-job.ts";
import { UserError } from "../../util/errors.ts";
import type { Job, JobResult } from "./index-job.ts";
import { type Done, doWork, type Work } from "./work.ts";

/** From the bundle in dist/. */
const WORKER = new URL("../bin/worker.js", import.meta.url);
const WORKERS = Math.max(1, Math.min(availableParallelism() - 1, 6));
/** Enough that a worker does not run dry while this thread is busy with a job of its own. */
const JOBS_PER_WORKER = 4;
/** How many jobs a client should keep waiting for every thread to be busy. */
export const JOBS_AT_ONCE = (WORKERS + 1) * JOBS_PER_WORKER * 2;
/** Less work than this is done before a worker could start. */
const WORTH_WORKERS_BYTES = 6 * 2 ** 20;
/** Writing a byte as JSON takes as long as indexing this many. */
const JSON_EFFORT = 10;
/** One segment takes a sound expression milliseconds. */
const RUNAWAY_MS = 3000;
const WATCHDOG_MS = 100;

type Ticket = { job: Work; signal?: AbortSignal; resolve(result: Done): void; reject(error: unknown): void };
type Lane = { worker: Worker; isReady: boolean; tickets: Ticket[]; lastHeard: number };

/** Nothing can stop a regular expression but the end of its thread, so a user's never runs on this one. */
const mayRunAway = ({ job }: Ticket): boolean => "probes" in job && job.probes.some(({ kind }) => kind === "regex");

export class Pool {
  #queue: Ticket[] = [];
  #lanes: Lane[] = [];
  #expectedBytes = 0;
  #turn: NodeJS.Immediate | undefined;
  #watchdog: NodeJS.Timeout | undefined;

  /** Starts the workers as soon as it is plain that they will pay. */
  expect(bytes: number): void {
    this.#expectedBytes += bytes;
    if (this.#expectedBytes >= WORTH_WORKERS_BYTES) this.#hire(WORKERS);
  }

  run(job: Job, signal?: AbortSignal): Promise<JobResult> {
    return this.#submit(job, signal) as Promise<JobResult>;
  }

  runJson(job: JsonJob): Promise<Uint8Array> {
    this.expect(job.bytes.length * JSON_EFFORT);
    return this.#submit(job) as Promise<Uint8Array>;
  }

  #submit(job: Work, signal?: AbortSignal): Promise<Done> {
    return new Promise((resolve, reject) => {
      const ticket = { job, signal, resolve, reject };
      this.#queue.push(ticket);
      if (mayRunAway(ticket)) {
        this.#hire(1);
        this.#watchdog ??= setInterval(() => this.#checkForRunaways(), WATCHDOG_MS);
      }
      this.#dispatch();
    });
  }

  /** Gives back the memory of the workers that have nothing to do. */
  rest(): void {
    for (const { worker, tickets } of this.#lanes) if (!tickets.length) void worker.terminate();
    this.#lanes = this.#lanes.filter(({ tickets }) => tickets.length);
  }

  close(): void {
    for (const { worker } of this.#lanes.splice(0)) void worker.terminate();
    this.#queue = [];
    clearInterval(this.#watchdog);
  }

  #hire(count: number): void {
    while (this.#lanes.length < count) {
      // A job's garbage is dead by the next job, so a small young generation costs nothing and saves much.
      const worker = new Worker(WORKER, {
        resourceLimits: { maxYoungGenerationSizeMb: 24 },
      });
      const lane: Lane = { worker, isReady: false, tickets: [], lastHeard: 0 };
      worker.on("message", (reply: Reply) => this.#heard(lane, reply));
      worker.on("error", (error) => this.#dismiss(lane, error));
      this.#lanes.push(lane);
    }
  }

  #heard(lane: Lane, reply: Reply): void {
    lane.lastHeard = performance.now();
    if (reply === "ready") lane.isReady = true;
    else if ("result" in reply) lane.tickets.shift()?.resolve(reply.result);
    else lane.tickets.shift()?.reject(reply.isUsers ? new UserError(reply.error) : new Error(reply.error));
    this.#dispatch();
  }

  #dispatch(): void {
    for (const { signal, reject } of this.#queue) if (signal?.aborted) reject(signal.reason);
    this.#queue = this.#queue.filter(({ signal }) => !signal?.aborted);
    for (const lane of this.#lanes) {
      while (lane.isReady && lane.tickets.length < JOBS_PER_WORKER && this.#queue.length) {
        const ticket = this.#queue.shift() as Ticket;
        if (lane.tickets.push(ticket) === 1) lane.lastHeard = performance.now();
        lane.worker.postMessage(ticket.job);
      }
    }
    if (!this.#queue.every(mayRunAway)) this.#turn ??= setImmediate(() => this.#takeTurn());
  }

  #takeTurn(): void {
    this.#turn = undefined;
    const next = this.#queue.findIndex((ticket) => !mayRunAway(ticket));
    if (next < 0) return;
    const [{ job, resolve, reject }] = this.#queue.splice(next, 1);
    try {
      resolve(doWork(job));
    } catch (error) {
      reject(error);
    }
    this.#dispatch();
  }

  #checkForRunaways(): void {
    for (const lane of [...this.#lanes]) {
      const [running] = lane.tickets;
      if (!running || !mayRunAway(running)) continue;
      if (performance.now() - lane.lastHeard < (running.signal?.aborted ? WATCHDOG_MS : RUNAWAY_MS)) continue;
      const advice = "make it more specific, or avoid a repeat inside a repeat such as (a+)+";
      this.#dismiss(
        lane,
        new UserError(`the regular expression ran for ${RUNAWAY_MS / 1000} s without finishing: ${advice}`),
      );
      this.#hire(this.#lanes.length + 1);
    }
  }

  /** The job that the worker was running fails, and the others go back in the queue. */
  #dismiss(lane: Lane, error: Error): void {
    this.#lanes = this.#lanes.filter((other) => other !== lane);
    void lane.worker.terminate();
    const [running, ...waiting] = lane.tickets.splice(0);
    for (const { reject } of running ? [running] : this.#queue.filter(mayRunAway)) reject(error);
    this.#queue.unshift(...waiting);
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
