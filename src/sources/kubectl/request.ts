// One request for a container's log, as whole lines.

import { NEWLINE } from "../../util/latin1.ts";
import { countLines } from "../files/tail.ts";
import { NOTHING } from "../files/text.ts";
import { staysSilent } from "../opener.ts";
import type { Cluster } from "./cluster.ts";
import { timeAt } from "./overlap.ts";
import type { ContainerSnapshot } from "./pod.ts";

/** `since` is in milliseconds since 1970, and wins over `tail`. */
export type LogRequest = { previous?: boolean; follow?: boolean; since?: number; tail?: number };

export type LogOutcome =
  /** `rest` is a last line that has no newline. */
  | { type: "ended"; rest: Buffer }
  /** A followed log said nothing for a long time. Some kubelets fall silent after a rotation. */
  | { type: "silent" }
  /** The API server has no such log, or will not give it. */
  | { type: "refused"; reason: string }
  /** The kubelet could not read the log, or could not go on. */
  | { type: "unreadable"; reason: string }
  /** The connection failed, and another may succeed. */
  | { type: "broken"; reason: string };

/** `quiet` says once that a followed log has delivered its history. */
export type LogPiece = Buffer | "quiet";

const QUIET_MS = 300;
/** kubectl gives no sign of having connected, so an empty log is taken to be quiet after this long. */
const CONNECT_MS = 1500;
const REFUSAL = /\((BadRequest|NotFound|Forbidden)\)/;

function logArguments({ pod, name }: ContainerSnapshot, { previous, follow, since, tail }: LogRequest): string[] {
  const args = ["logs", `--namespace=${pod.metadata.namespace}`, `--container=${name}`, "--timestamps"];
  if (previous) args.push("--previous");
  if (follow) args.push("--follow");
  if (since !== undefined) args.push(`--since-time=${new Date(since).toISOString()}`);
  // One line at least, since its time is the only way to resume.
  else if (tail !== undefined) args.push(`--tail=${Math.max(1, tail)}`);
  return [...args, "--", pod.metadata.name];
}

/** The kubelet has sent its 200 before it opens the log, so it puts an error in the body, with no time or newline. */
function outcomeOf(failure: string | undefined, rest: Buffer): LogOutcome {
  if (failure) return { type: REFUSAL.test(failure) ? "refused" : "broken", reason: failure };
  const isKubelets = /^\D/.test(rest.toString("latin1", 0, 1));
  return isKubelets ? { type: "unreadable", reason: `the kubelet says: ${rest}` } : { type: "ended", rest };
}

export async function* requestLog(
  cluster: Cluster,
  container: ContainerSnapshot,
  request: LogRequest,
  signal: AbortSignal,
): AsyncGenerator<LogPiece, LogOutcome> {
  const run = cluster.run(logArguments(container, request), signal);
  const pieces = run.output[Symbol.asyncIterator]();
  let rest = [NOTHING];
  let awaitsQuiet = request.follow;
  try {
    for (let quietMs = CONNECT_MS; ; quietMs = QUIET_MS) {
      const next = pieces.next();
      if (awaitsQuiet && (await staysSilent(next, quietMs))) {
        awaitsQuiet = false;
        yield "quiet";
      }
      if (await run.timesOut(next))
        return request.follow ? { type: "silent" } : { type: "broken", reason: "no answer" };
      const { done, value } = await next;
      if (done) return outcomeOf(await run.failure, Buffer.concat(rest));
      const end = value.lastIndexOf(NEWLINE) + 1;
      if (end > 0) yield Buffer.concat([...rest, value.subarray(0, end)]);
      if (end > 0) rest = [];
      rest.push(value.subarray(end));
    }
  } finally {
    run.stop();
  }
}

/** How many lines the current run has, counting no further than `most`. */
export async function countLogLines(
  cluster: Cluster,
  container: ContainerSnapshot,
  most: number,
  signal: AbortSignal,
): Promise<number> {
  let count = 0;
  for await (const piece of requestLog(cluster, container, { tail: most }, signal)) {
    if (piece !== "quiet") count += countLines(piece);
  }
  return count;
}

/** The time of the current run's last line, or NaN. */
export async function lastLineTime(
  cluster: Cluster,
  container: ContainerSnapshot,
  signal: AbortSignal,
): Promise<number> {
  let time = Number.NaN;
  for await (const piece of requestLog(cluster, container, { tail: 1 }, signal)) {
    if (piece !== "quiet") time = timeAt(piece, 0);
  }
  return time;
}
