// What the suites share: their settings, and the shape of their results.

export type Bench = {
  /** The sizes of the inputs, in bytes. */
  large: number;
  medium: number;
  small: number;
  runs: number;
  soakSeconds: number;
  recording?: string;
  work: string;
  /** The environment of every program under test. */
  env: Record<string, string | undefined>;
};

export type Usage = { ms: number; peakBytes?: number };

/** One job, done by both programs. The goals are ratios of kaplore's figure to the peer's. */
export type Comparison = {
  job: string;
  kaplore: Usage;
  peer?: Usage;
  timeGoal?: number;
  memoryGoal?: number;
  note?: string;
};

/** A figure of kaplore's alone, and the most that it may be. */
export type Reading = { job: string; value: number; unit: string; limit?: number };

/** A job that gave a wrong answer, or none. It gets no figures. */
export type Failure = { job: string; problem: string };

export type Result = Comparison | Reading | Failure;

export type Suite = (bench: Bench) => AsyncIterable<Result>;

export function median(values: readonly number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  return (sorted[Math.floor(middle)] + sorted[Math.ceil(middle)]) / 2;
}

export function medianUsage(usages: readonly Usage[]): Usage {
  const peaks = usages.flatMap(({ peakBytes }) => peakBytes ?? []);
  return { ms: median(usages.map(({ ms }) => ms)), peakBytes: peaks.length > 0 ? median(peaks) : undefined };
}

export async function repeat<T>(times: number, run: () => Promise<T>): Promise<T[]> {
  const results: T[] = [];
  while (results.length < times) results.push(await run());
  return results;
}

/** Turns a fault into a result, so that one broken job does not cost the rest of the run. */
export async function* attempt(job: string, measure: () => Promise<Result[]>): AsyncIterable<Result> {
  try {
    yield* await measure();
  } catch (error) {
    yield { job, problem: error instanceof Error ? error.message : String(error) };
  }
}
