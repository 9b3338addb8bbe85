import { formatCount } from "../../src/util/units.ts";
import { type Bench, medianUsage, repeat, type Suite } from "../bench.ts";
import { prepareInput } from "../inputs.ts";
import { run } from "../process.ts";
import { formatSize } from "../sizes.ts";

/** These runs are short and noisy, and other figures are judged against them. */
const RUNS = 7;

const timeOf = async (bench: Bench, command: string[]): Promise<number> =>
  medianUsage(await repeat(RUNS, () => run(bench, command))).ms;

export const nodeStartMs = (bench: Bench): Promise<number> => timeOf(bench, [process.execPath, "-e", "0"]);

export const floors: Suite = async function* (bench) {
  const { path, truth } = await prepareInput(bench.work, { bytes: bench.large });
  const job = `\`wc -l\` on ${formatSize(bench.large)} (${formatCount(truth.events)} events)`;
  yield { job, value: await timeOf(bench, ["wc", "-l", path]), unit: "ms" };
  yield { job: "`node -e 0`", value: await nodeStartMs(bench), unit: "ms" };
};
