// One container's log through kubectl, each line once, across broken connections and restarts.

import { setTimeout as sleep } from "node:timers/promises";
import { UserError } from "../../util/errors.ts";
import { NEWLINE } from "../../util/latin1.ts";
import { plural } from "../../util/units.ts";
import { note } from "../files/disk.ts";
import { NOTHING } from "../files/text.ts";
import { MOST_RETRIES, retryDelay, staysSilent } from "../opener.ts";
import type { Arrival, SourceOptions } from "../source.ts";
import { kubectl, type Pod } from "./kubectl.ts";
import { type Gap, type Overlap, timeAt } from "./overlap.ts";

export type Container = {
  pod: Pod;
  name: string;
  overlap: Overlap;
  /** The pod as it is now, `undefined` if it is gone, or kubectl's complaint. */
  lookUp(): Promise<Pod | undefined | string>;
  /** It was asked for by its exact name, so its return is waited for. */
  awaited: boolean;
};

const QUIET_MS = 300;
/** kubectl gives no sign of having connected, so an empty log is taken to be live after this long. */
const CONNECT_MS = 1500;
/** Some kubelets fall silent after a rotation and keep the connection open. A new request finds out. */
const STALE_MS = 30_000;
const NO_SUCH_LOG = /\((BadRequest|NotFound)\)/;

export const restartsOf = (pod: Pod, container: string): number =>
  pod.status?.containerStatuses?.find(({ name }) => name === container)?.restartCount ?? 0;

export const hasFinished = (pod: Pod): boolean => pod.status?.phase === "Succeeded" || pod.status?.phase === "Failed";

function describeGap(gap: Gap): string {
  const [from, to] = [gap.from, gap.to].map((time) => new Date(time).toISOString());
  return `lines from ${from} to ${to} may be missing, as Kubernetes no longer serves that part of the log; the node may have them, to read over ssh`;
}

type Outcome = { failure?: string; stale?: boolean };

class ContainerReader {
  /** The end of the last response, if it had no newline. It is asked for again rather than delivered. */
  private half = NOTHING;
  private state: string | undefined;
  private failures = 0;
  private readonly title: string;

  constructor(
    private readonly container: Container,
    private readonly options: SourceOptions,
    private readonly signal: AbortSignal,
  ) {
    this.title = `${container.pod.metadata.namespace}/${container.pod.metadata.name}`;
  }

  async *run(): AsyncGenerator<Arrival> {
    const { name, lookUp, awaited } = this.container;
    const { follow } = this.options;
    let pod = this.container.pod;
    let outcome = yield* this.request(follow ? ["--follow"] : []);
    for (;;) {
      if (!outcome.failure && (!follow || hasFinished(pod))) return yield* this.flushHalfLine();
      if (!follow && NO_SUCH_LOG.test(outcome.failure ?? "")) return yield note(`${this.title}: ${outcome.failure}`);
      if (!outcome.stale) yield* this.backOff(outcome.failure ?? "its log has ended; waiting for a restart");
      const now = await lookUp();
      if (now === undefined && !(follow && awaited)) {
        yield* this.flushHalfLine();
        return yield note(`${this.title} was deleted`);
      }
      if (typeof now !== "object") {
        outcome = { failure: now ?? "the pod is gone; waiting for it to return" };
        continue;
      }
      const restarts = restartsOf(now, name) - restartsOf(pod, name);
      this.container.overlap.markBreak();
      // The count of restarts lags, most of all that of the API server itself, so the last run is always asked for.
      if (restarts > 0 || this.container.overlap.since !== undefined) {
        outcome = yield* this.request(["--previous"]);
        if (outcome.failure && !NO_SUCH_LOG.test(outcome.failure) && this.failures < MOST_RETRIES) continue;
        if (restarts > 0 && outcome.failure) yield note(`${this.title} restarted; the end of its last run is lost`);
        if (!outcome.failure) yield* this.flushHalfLine();
      }
      if (restarts > 1) yield note(`${this.title}: Kubernetes has no log of ${plural(restarts - 1, "earlier run")}`);
      pod = now;
      outcome = yield* this.request(follow ? ["--follow"] : []);
    }
  }

  private async *backOff(reason: string): AsyncGenerator<Arrival> {
    this.signal.throwIfAborted();
    const detail = `${this.title}: ${reason}`;
    if (!this.options.follow && this.failures === MOST_RETRIES) throw new UserError(`cannot read ${detail}`);
    if (this.state !== detail) yield { type: "state", state: "reconnecting", detail };
    this.state = detail;
    await sleep(retryDelay(this.failures++), undefined, { signal: this.signal });
  }

  /** A run that is over will not finish its last line. Text with no time is the kubelet's, not the container's. */
  private *flushHalfLine(): Generator<Arrival> {
    if (Number.isNaN(timeAt(this.half, 0))) return;
    const bytes = this.container.overlap.filter()(Buffer.concat([this.half, Buffer.of(NEWLINE)]));
    this.half = NOTHING;
    if (bytes.length > 0) yield { type: "bytes", bytes };
  }

  private argumentsFor(flags: string[]): string[] {
    const { pod, name, overlap } = this.container;
    const { tail } = this.options;
    const args = ["logs", `--namespace=${pod.metadata.namespace}`, `--container=${name}`, "--timestamps", ...flags];
    if (overlap.since !== undefined) args.push(`--since-time=${new Date(overlap.since).toISOString()}`);
    // One line at least, since its time is the only way to resume.
    else if (tail !== undefined) args.push(`--tail=${Math.max(1, tail)}`);
    return [...args, "--", pod.metadata.name];
  }

  private async *request(flags: string[]): AsyncGenerator<Arrival, Outcome> {
    const { overlap } = this.container;
    const follows = flags.includes("--follow");
    const run = kubectl(this.argumentsFor(flags), this.signal);
    const pieces = run.output[Symbol.asyncIterator]();
    const keepNew = overlap.filter();
    const began = Date.now();
    let half: Buffer[] = [];
    let heard = false;
    try {
      for (let next = pieces.next(); ; next = pieces.next()) {
        if (follows && this.state !== "live" && (await staysSilent(next, heard ? QUIET_MS : CONNECT_MS))) {
          yield* this.goLive();
        }
        if (await staysSilent(next, STALE_MS)) return follows ? { stale: true } : { failure: "no answer" };
        const { done, value } = await next;
        if (done) break;
        heard = true;
        const end = value.lastIndexOf(NEWLINE) + 1;
        const bytes = end > 0 ? keepNew(Buffer.concat([...half, value.subarray(0, end)])) : NOTHING;
        if (end > 0) half = [];
        half.push(value.subarray(end));
        if (bytes.length === 0) continue;
        this.failures = 0;
        const gap = overlap.takeGap();
        if (gap) yield note(`${this.title}: ${describeGap(gap)}`);
        yield { type: "bytes", bytes };
        if (follows && (this.state !== undefined || overlap.newest >= began)) yield* this.goLive();
      }
      this.half = Buffer.concat(half);
      return { failure: await run.failure };
    } finally {
      run.stop();
    }
  }

  private *goLive(): Generator<Arrival> {
    if (this.state !== "live") yield { type: "state", state: "live" };
    this.state = "live";
    this.failures = 0;
  }
}

export const readContainer = (
  container: Container,
  options: SourceOptions,
  signal: AbortSignal,
): AsyncIterable<Arrival> => new ContainerReader(container, options, signal).run();
