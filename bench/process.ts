// Runs a command, and measures its time and peak memory.

import { exec } from "node:child_process";
import { readFile, rm } from "node:fs/promises";
import { join } from "node:path";
import { promisify } from "node:util";
import { shellWord } from "../src/util/shell.ts";
import { KAPLORE } from "../test/support/terminal.ts";
import type { Bench, Usage } from "./bench.ts";

export const TIME = "/usr/bin/time";

/** The kernel knows a process's true peak, which sampling would miss. BSD's and GNU's `time` report it differently. */
const PEAK =
  process.platform === "darwin"
    ? { flag: "-l", pattern: /(\d+)\s+maximum resident set size/, unit: 1 }
    : { flag: "-v", pattern: /Maximum resident set size \(kbytes\): (\d+)/, unit: 1024 };

/** Shell text that goes round the measured program, to feed it or to read from it. */
export type Pipes = { before?: string; after?: string };

export const kaplore = (...args: string[]): string[] => [process.execPath, KAPLORE, ...args];

const usageFile = (bench: Bench): string => join(bench.work, "usage.txt");

/** A shell command after which `lastPeak` has the program's peak memory. */
export const metered = (bench: Bench, command: readonly string[]): string =>
  [TIME, PEAK.flag, "-o", usageFile(bench), ...command].map(shellWord).join(" ");

export async function lastPeak(bench: Bench): Promise<number> {
  const peak = PEAK.pattern.exec(await readFile(usageFile(bench), "utf8"));
  if (!peak) throw new Error(`${TIME} reported no peak memory.`);
  return Number(peak[1]) * PEAK.unit;
}

export async function run(
  bench: Bench,
  command: readonly string[],
  { before = "</dev/null", after = "" }: Pipes = {},
): Promise<Usage & { output: Buffer }> {
  // A file, because a pipe would hold the program to the pace at which this process reads.
  const outputFile = join(bench.work, "output.txt");
  const script = `${before} ${metered(bench, command)} ${after} >${shellWord(outputFile)}`;
  await rm(outputFile, { force: true });
  const began = performance.now();
  await promisify(exec)(script, { env: bench.env });
  const ms = performance.now() - began;
  return { ms, peakBytes: await lastPeak(bench), output: await readFile(outputFile) };
}
