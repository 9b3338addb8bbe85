// The peer: how to have lnav do a job, and show that it did.

import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { type Check, expectEqual, jsonLines } from "./checks.ts";
import type { Query, Truth } from "./logs/truth.ts";

export const HOW_TO_INSTALL_LNAV =
  "lnav is not on PATH. Install it with: micromamba create -p ~/lnav -c conda-forge lnav; PATH=~/lnav/bin:$PATH";

/** `note` says how the job differs from kaplore's. */
export type LnavJob = { args: string[]; check: Check; note?: string };

/** By default lnav keeps only the last 40 MB of a pipe, which would spare it most of the work. */
const CONFIG = { tuning: { piper: { "max-size": 1e12 } } };

export async function configureLnav(home: string): Promise<void> {
  await mkdir(join(home, ".lnav"), { recursive: true });
  await writeFile(join(home, ".lnav", "config.json"), JSON.stringify(CONFIG));
}

export const commands = (...list: string[]): string[] => list.flatMap((command) => ["-c", command]);

/** Runs `setUp`, then SQL that gives one number. */
export const answers = (sql: string, wanted: (truth: Truth) => number, setUp: string[] = []): LnavJob => ({
  args: ["-q", ...commands(...setUp, `;${sql}`, ":write-jsonlines-to -")],
  check: (output, { truth }) => expectEqual("lnav's answer", Object.values(jsonLines(output)[0])[0], wanted(truth)),
});

// Both of these counts are at hand once lnav has done its work, so asking for them costs it nothing.
export const LINES_INDEXED = "SELECT sum(lines) FROM lnav_file";
const LINES_SHOWN = "SELECT inner_height FROM lnav_views WHERE name = 'log'";

export const indexesAfter = (...setUp: string[]): LnavJob => answers(LINES_INDEXED, ({ lines }) => lines, setUp);

export const indexes = indexesAfter();

export const filters = (query: Query, command: string): LnavJob =>
  answers(LINES_SHOWN, (truth) => truth.matchedLines[query], [command]);

export const onlyIndexes: LnavJob = { ...indexes, note: "lnav only indexes" };

/** lnav takes Docker's and JSON logs for another program's JSON, and spreads each record over lines of its own making. */
export const indexesSomehow = answers("SELECT count(*) FROM lnav_file WHERE lines > 0", () => 1);
