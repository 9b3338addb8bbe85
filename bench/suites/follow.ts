import { spawn } from "node:child_process";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { formatCount } from "../../src/util/units.ts";
import { attempt, type Bench, median, type Result, repeat, type Suite } from "../bench.ts";
import { expectEqual } from "../checks.ts";
import { FLOOD_LINES_PER_SECOND, GrowingLog } from "../growing.ts";
import { countLines } from "../logs/truth.ts";
import { kaplore } from "../process.ts";
import { HELP, ROW, total } from "../screens.ts";
import { PATIENCE_MS, withSession } from "../session.ts";

const FLOOD = `at ${formatCount(FLOOD_LINES_PER_SECOND)} lines a second`;
const FLOOD_SECONDS = 5;
const MARKS = 9;
const KEYS = 10;
const MOST = { eventMs: 300, keyMs: 200, lagMs: 1000, framesPerSecond: 10, kilobytesPerSecond: 60 };

/** The median time from writing a lone event until `arrives` has seen it. */
async function latency(log: GrowingLog, arrives: (word: string) => Promise<unknown>): Promise<number> {
  const times: number[] = [];
  for (let mark = 0; mark < MARKS; mark++) {
    // Uneven pauses, so that the writes do not fall in step with a follower's polling.
    await sleep(150 + mark * 23);
    const writtenAt = performance.now();
    log.mark(`marker${mark}`);
    await arrives(`marker${mark}`);
    times.push(performance.now() - writtenAt);
  }
  return median(times);
}

async function latencyOnScreen(bench: Bench, command: string[]): Promise<number> {
  using log = new GrowingLog(bench);
  return await withSession(bench, [...command, log.path], async ({ user }) => {
    await user.sees(ROW);
    return latency(log, user.sees);
  });
}

async function floodOnScreen(bench: Bench): Promise<Result[]> {
  using log = new GrowingLog(bench);
  return await withSession(bench, kaplore("-f", log.path), async (session) => {
    const { user } = session;
    await user.sees(total(log.truth));
    const [watched, keyed] = [[...log.batches(FLOOD_SECONDS)], [...log.batches(FLOOD_SECONDS)]];

    const before = { bytes: user.bytes(), frames: session.frames, at: performance.now() };
    await log.flood(watched);
    const seconds = (performance.now() - before.at) / 1000;
    const frames = (session.frames - before.frames) / seconds;
    const kilobytes = (user.bytes() - before.bytes) / 1000 / seconds;

    const pressHelp = async (): Promise<number> => {
      await sleep((FLOOD_SECONDS * 1000) / KEYS / 2);
      const ms = await session.answers("?", HELP);
      user.presses("?");
      await user.noLongerSees(HELP);
      return ms;
    };
    const catchUp = async (): Promise<number> => {
      await log.flood(keyed);
      return session.shows(total(log.truth), performance.now());
    };
    const [keyTimes, lag] = await Promise.all([repeat(KEYS, pressHelp), catchUp()]);
    return [
      { job: `${FLOOD}: frames`, value: frames, unit: "a second", limit: MOST.framesPerSecond },
      { job: `${FLOOD}: to the terminal`, value: kilobytes, unit: "kB a second", limit: MOST.kilobytesPerSecond },
      { job: `${FLOOD}: the slowest of ${KEYS} keys`, value: Math.max(...keyTimes), unit: "ms", limit: MOST.keyMs },
      { job: `${FLOOD}: from the last write to the full count`, value: lag, unit: "ms", limit: MOST.lagMs },
    ];
  });
}

async function printed(bench: Bench): Promise<Result[]> {
  using log = new GrowingLog(bench);
  const [program, ...args] = kaplore("-f", "-o", "json", log.path);
  const child = spawn(program, args, { env: bench.env, stdio: ["ignore", "pipe", "inherit"] });
  let events = 0;
  child.stdout.on("data", (chunk: Buffer) => {
    events += countLines(chunk);
  });
  const allPrinted = async (): Promise<void> => {
    const signal = AbortSignal.timeout(PATIENCE_MS);
    while (events < log.truth.events && !signal.aborted) await once(child.stdout, "data", { signal }).catch(() => {});
    expectEqual("the number of events printed", events, log.truth.events);
  };
  try {
    await allPrinted();
    const eventMs = await latency(log, allPrinted);
    await log.flood([...log.batches(FLOOD_SECONDS)]);
    const lastWriteAt = performance.now();
    await allPrinted();
    const lag = performance.now() - lastWriteAt;
    return [
      { job: "`-f -o json`: a lone event", value: eventMs, unit: "ms", limit: MOST.eventMs },
      { job: `\`-f -o json\` ${FLOOD}: from the last write to its event`, value: lag, unit: "ms", limit: MOST.lagMs },
    ];
  } finally {
    child.kill();
  }
}

export const follow: Suite = async function* (bench) {
  const job = "a lone event, from its write to the screen";
  yield* attempt(job, async () => {
    const ms = await latencyOnScreen(bench, kaplore("-f"));
    return [
      { job, value: ms, unit: "ms", limit: MOST.eventMs },
      { job, kaplore: { ms }, peer: { ms: await latencyOnScreen(bench, ["lnav"]) }, timeGoal: 1 },
    ];
  });
  yield* attempt(FLOOD, () => floodOnScreen(bench));
  yield* attempt("`-f -o json`", () => printed(bench));
};
