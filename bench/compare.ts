// Runs a command-line case: kaplore and its peer in turn, with every answer checked.

import { attempt, type Bench, type Comparison, medianUsage, type Result, repeat, type Usage } from "./bench.ts";
import type { Check } from "./checks.ts";
import { type InputSpec, prepareInput } from "./inputs.ts";
import type { LnavJob } from "./lnav.ts";
import type { PeerJob } from "./peers.ts";
import { kaplore, type Pipes, run } from "./process.ts";

/** How a program is given its input: by arguments, or through a pipe. */
export type Feed = (path: string) => Pipes & { inputs: string[] };

export type Case = {
  job: string;
  input: InputSpec;
  feed?: Feed;
  /** kaplore's arguments, less the input. */
  args: string[];
  check: Check;
  /** What lnav or another peer does, or why lnav cannot. */
  peer: (LnavJob & { feed?: Feed }) | PeerJob | { cannot: string };
  /** The default is to be no slower than the peer. */
  timeGoal?: number;
  memoryGoal?: number;
};

const byName: Feed = (path) => ({ inputs: [path] });

export async function compare(bench: Bench, benchCase: Case): Promise<Comparison> {
  const { job, feed = byName, args, check, peer, timeGoal = 1, memoryGoal } = benchCase;
  const input = await prepareInput(bench.work, benchCase.input);

  async function measure(command: string[], how: Feed, verify: Check): Promise<Usage> {
    const { inputs, ...pipes } = how(input.path);
    const { output, ...usage } = await run(bench, [...command, ...inputs], pipes);
    verify(output, input);
    return usage;
  }
  const ours = (): Promise<Usage> => measure(kaplore(...args), feed, check);

  if ("cannot" in peer) return { job, kaplore: medianUsage(await repeat(bench.runs, ours)), note: peer.cannot };
  const theirs = (): Promise<Usage> =>
    "command" in peer
      ? measure(peer.command(input.path), () => ({ inputs: [] }), peer.check)
      : measure(["lnav", "-n", ...peer.args], peer.feed ?? feed, peer.check);
  const turns = await repeat(bench.runs, async () => ({ kaplore: await ours(), peer: await theirs() }));
  return {
    job,
    kaplore: medianUsage(turns.map((turn) => turn.kaplore)),
    peer: medianUsage(turns.map((turn) => turn.peer)),
    timeGoal,
    memoryGoal,
    note: "command" in peer ? `against ${peer.name}` : peer.note,
  };
}

export async function* compareAll(bench: Bench, cases: readonly Case[]): AsyncIterable<Result> {
  for (const benchCase of cases) yield* attempt(benchCase.job, async () => [await compare(bench, benchCase)]);
}
