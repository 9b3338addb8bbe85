// Follows a flood on screen, through rotations, and watches memory.

import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { formatCount } from "../../src/util/units.ts";
import { attempt, type Bench, type Reading, type Suite } from "../bench.ts";
import { GrowingLog } from "../growing.ts";
import { kaplore } from "../process.ts";
import { ROW } from "../screens.ts";
import { withSession } from "../session.ts";

/** Half a minute of flood, so that for most of the soak old events are being let go. */
const KEEP = "256MB";
const SAMPLES = 10;
const MOST_GROWTH = 1.1;
const MOST_LAG_MS = 1000;

/** kaplore is the one child of the `time` that the terminal started. */
async function residentMegabytes(parent: number): Promise<number> {
  const { stdout } = await promisify(execFile)("ps", ["-A", "-o", "ppid=", "-o", "rss="]);
  const kibibytes = new RegExp(`^ *${parent} +(\\d+)`, "m").exec(stdout)?.[1];
  if (!kibibytes) throw new Error("kaplore ended during the soak.");
  return (Number(kibibytes) * 1024) / 1e6;
}

async function measure(bench: Bench): Promise<Reading[]> {
  using log = new GrowingLog(bench);
  return await withSession(bench, kaplore("-f", "--keep", KEEP, log.path), async (session) => {
    await session.user.sees(ROW);
    const samples: Reading[] = [];
    while (samples.length < SAMPLES) {
      await log.flood(log.batches(bench.soakSeconds / SAMPLES));
      const seconds = Math.round((performance.now() - session.startedAt) / 1000);
      const job = `memory after ${seconds} s and ${formatCount(log.truth.lines)} lines, with \`--keep ${KEEP}\``;
      samples.push({ job, value: await residentMegabytes(session.user.pid), unit: "MB" });
    }
    log.mark("thelastevent");
    const lag = await session.shows("thelastevent", performance.now());
    const most = (some: Reading[]): number => Math.max(...some.map(({ value }) => value));
    const growth = most(samples.slice(SAMPLES / 2)) / most(samples.slice(0, SAMPLES / 2));
    return [
      { job: "the most memory in the second half, over the first", value: growth, unit: "×", limit: MOST_GROWTH },
      { job: "the last event, from its write to the screen", value: lag, unit: "ms", limit: MOST_LAG_MS },
      ...samples,
      { job: "peak memory", value: (await session.quit()) / 1e6, unit: "MB" },
    ];
  });
}

export const soak: Suite = (bench) => attempt("the soak", () => measure(bench));
