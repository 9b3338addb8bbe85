import {
  attempt,
  type Bench,
  type Comparison,
  median,
  medianUsage,
  type Result,
  repeat,
  type Suite,
} from "../bench.ts";
import { type Input, prepareInput } from "../inputs.ts";
import { kaplore } from "../process.ts";
import { lnavLastLine, ROW, total } from "../screens.ts";
import { withSession } from "../session.ts";
import { formatSize } from "../sizes.ts";
import { nodeStartMs } from "./floors.ts";
import { tour } from "./tour.ts";

const FIRST_ROWS_GOAL = 0.5;
/** On a small file, as a multiple of `node -e 0`. */
const MOST_START_UP = 6;

type Opening = { firstRowsMs: number; ms: number; peakBytes: number };

const open = (bench: Bench, command: string[], loaded: string): Promise<Opening> =>
  withSession(bench, command, async (session) => ({
    firstRowsMs: await session.shows(ROW, session.startedAt),
    ms: await session.shows(loaded, session.startedAt),
    peakBytes: await session.quit(),
  }));

async function openInTurn(bench: Bench, { path, truth }: Input): Promise<Record<"kaplore" | "lnav", Opening[]>> {
  const turns = await repeat(bench.runs, async () => [
    await open(bench, kaplore(path), total(truth)),
    await open(bench, ["lnav", path], lnavLastLine(truth)),
  ]);
  return { kaplore: turns.map(([ours]) => ours), lnav: turns.map(([, theirs]) => theirs) };
}

const firstRows = (openings: Opening[]): { ms: number } => ({ ms: median(openings.map((one) => one.firstRowsMs)) });

async function small(bench: Bench): Promise<Result[]> {
  const job = `first rows of only ${formatSize(bench.small)}`;
  const openings = await openInTurn(bench, await prepareInput(bench.work, { bytes: bench.small }));
  const ours = firstRows(openings.kaplore);
  return [
    { job, kaplore: ours, peer: firstRows(openings.lnav), timeGoal: 1 },
    { job: `${job}, over \`node -e 0\``, value: ours.ms / (await nodeStartMs(bench)), unit: "×", limit: MOST_START_UP },
  ];
}

export const screen: Suite = async function* (bench) {
  const input = await prepareInput(bench.work, { bytes: bench.large });
  let lnavPeak: number | undefined;

  yield* attempt("opening a small file", () => small(bench));

  yield* attempt("opening", async (): Promise<Comparison[]> => {
    const { kaplore, lnav } = await openInTurn(bench, input);
    lnavPeak = medianUsage(lnav).peakBytes;
    return [
      { job: "first rows", kaplore: firstRows(kaplore), peer: firstRows(lnav), timeGoal: FIRST_ROWS_GOAL },
      { job: "fully loaded", kaplore: medianUsage(kaplore), peer: medianUsage(lnav), timeGoal: 1, memoryGoal: 1 },
    ];
  });

  yield* attempt("keys", async () => {
    const tours = await repeat(bench.runs, () =>
      withSession(bench, kaplore(input.path), async (session) => {
        await session.shows(total(input.truth), 0);
        const readings = await tour(session, input.truth);
        const job = "peak memory after all these keys, against lnav's on loading";
        return [
          ...readings,
          { job, value: (await session.quit()) / 1e6, unit: "MB", limit: lnavPeak && lnavPeak / 1e6 },
        ];
      }),
    );
    return tours[0].map((reading, index) => ({ ...reading, value: median(tours.map((one) => one[index].value)) }));
  });
};
