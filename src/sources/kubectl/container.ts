// One container's log through kubectl, each line once, across broken connections and restarts.

import { setTimeout as sleep } from "node:timers/promises";
import { NEWLINE } from "../../util/latin1.ts";
import { NOTHING } from "../files/text.ts";
import { MOST_RETRIES, retryDelay } from "../opener.ts";
import type { Arrival, SourceOptions } from "../source.ts";
import type { Cluster } from "./cluster.ts";
import { Messages } from "./messages.ts";
import { Overlap, timeAt } from "./overlap.ts";
import { ContainerSnapshot, type Pod, podTitle } from "./pod.ts";
import { countLogLines, type LogOutcome, type LogRequest, lastLineTime, requestLog } from "./request.ts";
import { firstWantedTime } from "./since.ts";

export type PodAccess = {
  cluster: Cluster;
  /** The pod as it is now, `undefined` if it is gone, or the reason for failing. */
  lookUp(pod: Pod): Promise<Pod | undefined | string>;
  /** Whether a deleted pod is waited for, as one is that was asked for by its exact name. */
  awaitsReturn: boolean;
};

/** It keeps its place after `read` has ended, since a static pod can be deleted and made again around its container. */
export class ContainerReader {
  private overlap: Overlap;
  /** The id of the last run that was read to its end. The kubelet ends a followed log when its container stops. */
  private completedRun?: string;
  /** Where --since lets the log begin. */
  private firstTime?: number;
  private readonly messages: Messages;
  private failures = 0;
  private isReading = true;

  constructor(
    private container: ContainerSnapshot,
    private readonly access: PodAccess,
    private readonly options: SourceOptions,
  ) {
    this.overlap = new Overlap(options.tail !== undefined);
    this.messages = new Messages(`${podTitle(container.pod)}/${container.name}`);
  }

  /** Whether it had ended, and now has more to give, for which `read` is to be called again. */
  reopen(container: ContainerSnapshot): boolean {
    if (this.isReading || (container.isFinished && container.runId === this.container.runId)) return false;
    this.container = container;
    this.isReading = true;
    this.messages.forgetState();
    return true;
  }

  async *read(signal: AbortSignal): AsyncGenerator<Arrival> {
    const { follow, tail, wanted } = this.options;
    if (tail === undefined) {
      this.firstTime ??= await firstWantedTime(wanted, () => lastLineTime(this.access.cluster, this.container, signal));
    }
    if (this.container.hasPreviousRun) yield* this.startWithPreviousRun(signal);
    for (;;) {
      const outcome = yield* this.request({ follow, tail }, signal);
      const isOver = yield* this.conclude(outcome);
      if (isOver || !(yield* this.resume(outcome, signal))) break;
    }
    this.isReading = false;
  }

  /** --tail counts the lines of both runs together. */
  private async *startWithPreviousRun(signal: AbortSignal): AsyncGenerator<Arrival> {
    const { container } = this;
    let { tail } = this.options;
    if (tail !== undefined && !container.isWaiting) {
      tail -= await countLogLines(this.access.cluster, container, tail, signal);
      if (tail <= 0) return this.messages.skip(container.stateLines("lastState"));
    }
    yield* this.readPreviousRun(true, tail, signal);
  }

  /** Unless it `isUnread`, it is asked for only in case the count of restarts lags, and may well not exist. */
  private async *readPreviousRun(
    isUnread: boolean,
    tail: number | undefined,
    signal: AbortSignal,
  ): AsyncGenerator<Arrival> {
    let outcome = yield* this.request({ previous: true, tail }, signal);
    for (let tries = 0; outcome.type === "broken" && tries < MOST_RETRIES; tries++) {
      yield* this.backOff("reconnecting", outcome.reason, signal);
      outcome = yield* this.request({ previous: true, tail }, signal);
    }
    if (isUnread && "reason" in outcome)
      yield* this.messages.say("loss", `its previous run cannot be read: ${outcome.reason}`);
    yield* this.messages.stateLines(this.container.stateLines("lastState"));
    if (this.container.clockSteppedBack) this.overlap = new Overlap(this.overlap.isTrimmed);
  }

  /** Says what the end of a request for the current run means. Returns whether the log is over. */
  private *conclude(outcome: LogOutcome): Generator<Arrival, boolean> {
    const { isStopped, isFinished, runId } = this.container;
    const isLast = !this.options.follow || isFinished;
    if (outcome.type === "silent" || outcome.type === "broken") {
      if (!isStopped) this.completedRun = undefined;
      if (this.options.follow || this.failures < MOST_RETRIES) return false;
    }
    if (outcome.type === "ended") {
      this.completedRun = runId;
    } else if ("reason" in outcome && runId !== this.completedRun) {
      if (isLast || (outcome.type === "unreadable" && isStopped)) {
        yield* this.messages.say("loss", `its log cannot be read whole: ${outcome.reason}`);
      } else if (outcome.type === "unreadable") yield* this.messages.say("note", outcome.reason);
    }
    yield* this.messages.stateLines(this.container.stateLines("state"));
    return isLast;
  }

  /** Waits, and catches up with a restart. Returns false if the pod has gone for good. */
  private async *resume(outcome: LogOutcome, signal: AbortSignal): AsyncGenerator<Arrival, boolean> {
    const before = this.container;
    if (outcome.type === "broken") yield* this.backOff("reconnecting", outcome.reason, signal);
    else if (outcome.type === "refused") yield* this.backOff("live", outcome.reason, signal);
    else if (before.isStopped) yield* this.backOff("live", "the container has stopped; waiting for a restart", signal);
    else if (outcome.type !== "silent") yield* this.backOff("live", undefined, signal);

    const pod = yield* this.findPod(signal);
    const isComplete = before.runId === this.completedRun;
    if (typeof pod !== "object") {
      if (outcome.type === "ended") yield* this.deliverRest(outcome.rest, this.overlap.filter());
      if (isComplete) yield* this.messages.say("note", "the pod was deleted");
      else yield* this.messages.say("loss", `its log cannot be read whole: ${pod ?? "the pod was deleted"}`);
      return false;
    }
    this.container = new ContainerSnapshot(pod, before.name);
    const { runId, restarts, keptRuns, isStopped, hasPreviousRun, clockSteppedBack } = this.container;
    const newRuns = restarts - before.restarts;
    const hasRestarted = runId !== before.runId && hasPreviousRun;
    const isUnread = hasRestarted && !(isComplete && newRuns === 1);
    // No line can be missing if the last run was read to its end, and every later one is still served.
    const isSeamless = isComplete && (isStopped || runId !== before.runId) && newRuns <= keptRuns;
    this.overlap.expectRepeat(!isSeamless);
    // The count of restarts lags, most of all that of the API server itself, so the previous run is always asked for.
    const mayHaveRestarted = this.overlap.since !== undefined && !clockSteppedBack;
    if (hasRestarted || mayHaveRestarted) yield* this.readPreviousRun(isUnread, this.options.tail, signal);
    return true;
  }

  /** Looks the pod up until there is an answer, or until it is time to give up. */
  private async *findPod(signal: AbortSignal): AsyncGenerator<Arrival, Pod | undefined | string> {
    const { follow } = this.options;
    for (;;) {
      const pod = await this.access.lookUp(this.container.pod);
      if (typeof pod === "object" || (pod === undefined && !(follow && this.access.awaitsReturn))) return pod;
      if (!follow && this.failures >= MOST_RETRIES) return pod;
      // A server that is going down may end a log as the kubelet would.
      if (pod !== undefined && !this.container.isStopped) this.completedRun = undefined;
      yield* this.backOff("reconnecting", pod ?? "the pod is gone; waiting for it to return", signal);
    }
  }

  /** Delivers the lines that are new. */
  private async *request(request: LogRequest, signal: AbortSignal): AsyncGenerator<Arrival, LogOutcome> {
    const { overlap, container } = this;
    const keepNew = overlap.filter();
    const began = Date.now();
    const pieces = requestLog(
      this.access.cluster,
      container,
      { ...request, since: overlap.since ?? this.firstTime },
      signal,
    );
    for (;;) {
      const { done, value } = await pieces.next();
      if (done) {
        // While the container runs, a line with no newline may yet be finished, so it is asked for again.
        const isFinal = !request.follow || container.isStopped;
        if (value.type === "ended" && isFinal) yield* this.deliverRest(value.rest, keepNew);
        return value;
      }
      const bytes = value === "quiet" ? NOTHING : keepNew(value);
      yield* this.deliver(bytes);
      // A stopped container's log is about to end, and a busy one is never quiet.
      const isLive =
        value === "quiet"
          ? !(container.isStopped && this.messages.hasToldState)
          : bytes.length > 0 && (this.messages.hasToldState || overlap.newest >= began);
      if (request.follow && isLive) {
        this.failures = 0;
        yield* this.messages.enter("live");
      }
    }
  }

  private *deliver(bytes: Buffer): Generator<Arrival> {
    if (bytes.length === 0) return;
    this.failures = 0;
    const gap = this.overlap.takeGap();
    if (gap) yield* this.messages.gap(gap);
    yield { type: "bytes", bytes };
  }

  private *deliverRest(rest: Buffer, keepNew: (lines: Buffer) => Buffer): Generator<Arrival> {
    if (!Number.isNaN(timeAt(rest, 0))) yield* this.deliver(keepNew(Buffer.concat([rest, Buffer.of(NEWLINE)])));
  }

  private async *backOff(
    state: "live" | "reconnecting",
    reason: string | undefined,
    signal: AbortSignal,
  ): AsyncGenerator<Arrival> {
    signal.throwIfAborted();
    // Until a followed source has been live, its lines and those of all others are held back to be merged.
    if (this.options.follow && !this.messages.hasToldState) yield* this.messages.enter("live");
    yield* this.messages.enter(state, reason);
    await sleep(retryDelay(this.failures++), undefined, { signal });
  }
}
