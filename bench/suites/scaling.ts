import { formatDuration } from "../../src/util/units.ts";
import { attempt, type Suite, type Usage } from "../bench.ts";
import { compare } from "../compare.ts";
import { formatSize } from "../sizes.ts";
import { MAIN_JOBS } from "./goals.ts";

/** For ten times the input. */
const MOST_GROWTH = { ms: 11, peakBytes: 3 };

export const scaling: Suite = async function* (bench) {
  for (const benchCase of MAIN_JOBS) {
    const { job } = benchCase;
    const usageAt = async (bytes: number): Promise<Usage> =>
      (await compare(bench, { ...benchCase, input: { ...benchCase.input, bytes }, peer: { cannot: "" } })).kaplore;
    yield* attempt(job, async () => {
      const [before, after] = [await usageAt(bench.medium), await usageAt(bench.large)];
      const growth = (what: string, key: keyof Usage, show: (value: number) => string) => {
        const [from, to] = [Number(before[key]), Number(after[key])];
        return {
          job: `${job}, ${what}: ${show(from)} to ${show(to)}`,
          value: to / from,
          unit: "×",
          limit: MOST_GROWTH[key],
        };
      };
      return [growth("time", "ms", formatDuration), growth("memory", "peakBytes", formatSize)];
    });
  }
};
