// `npm run bench`: runs the chosen suites, and prints Markdown. Progress goes to stderr.

import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { rm } from "node:fs/promises";
import { availableParallelism, cpus, machine, tmpdir, totalmem, type } from "node:os";
import { join, resolve } from "node:path";
import { Argument, Command, InvalidArgumentError, Option } from "commander";
import manifest from "../package.json" with { type: "json" };
import { plural } from "../src/util/units.ts";
import type { Bench, Result, Suite } from "./bench.ts";
import { configureLnav, HOW_TO_INSTALL_LNAV } from "./lnav.ts";
import { TIME } from "./process.ts";
import { formatSize, parseSize } from "./sizes.ts";
import { floors } from "./suites/floors.ts";
import { follow } from "./suites/follow.ts";
import { forms } from "./suites/forms.ts";
import { goals } from "./suites/goals.ts";
import { engineLines, opensearch } from "./suites/opensearch.ts";
import { printing } from "./suites/printing.ts";
import { recording } from "./suites/recording.ts";
import { scaling } from "./suites/scaling.ts";
import { screen } from "./suites/screen.ts";
import { soak } from "./suites/soak.ts";
import { isFailure, section } from "./tables.ts";

const SMALL_BYTES = 50_000;

const SUITES: Record<string, { suite: Suite; title: (bench: Bench) => string }> = {
  floors: { suite: floors, title: () => "Floors" },
  goals: { suite: goals, title: ({ large }) => `The main jobs, on ${formatSize(large)}` },
  screen: { suite: screen, title: ({ large }) => `On screen at 160×45, with ${formatSize(large)}` },
  follow: { suite: follow, title: () => "Following" },
  scaling: { suite: scaling, title: ({ medium, large }) => `From ${formatSize(medium)} to ${formatSize(large)}` },
  printing: { suite: printing, title: ({ medium }) => `Printing, from ${formatSize(medium)}` },
  forms: { suite: forms, title: ({ medium }) => `Other inputs: \`--count-by namespace\` on ${formatSize(medium)}` },
  recording: { suite: recording, title: ({ large }) => `A real log, repeated to ${formatSize(large)}` },
  opensearch: { suite: opensearch, title: (bench) => `OpenSearch, with ${plural(engineLines(bench), "line")}` },
  soak: { suite: soak, title: ({ soakSeconds }) => `Following for ${soakSeconds} s` },
};
const USUAL = ["floors", "goals", "screen", "follow", "scaling"];
const ALL = [...USUAL, "printing", "forms"];

function size(text: string): number {
  const bytes = parseSize(text);
  if (!(bytes > 0)) throw new InvalidArgumentError("Write a size like 200MB or 1GB.");
  return bytes;
}

function positive(text: string): number {
  if (!(Number(text) > 0)) throw new InvalidArgumentError("Give a number above zero.");
  return Number(text);
}

const program = new Command("npm run bench --")
  .description(
    "Times kaplore beside lnav, ripgrep and DuckDB, and checks their answers. Exits 1 if an answer is wrong.",
  )
  .addArgument(
    new Argument("[suites...]", '"all" is every suite but recording, opensearch and soak')
      .choices([...Object.keys(SUITES), "all"])
      .default(USUAL, USUAL.join(" ")),
  )
  .addOption(new Option("--size <size>", "the large input; the others are a tenth").argParser(size).default(1e9, "1GB"))
  .option("--runs <n>", "how many runs a median is taken of", positive, 3)
  .option("--soak <minutes>", "how long the soak lasts", positive, 10)
  .option("--from <file>", "a real klog file, to be repeated for the recording suite")
  .option("--work <folder>", "where the inputs are written, and kept", join(tmpdir(), "kaplore-bench"))
  .parse();

const options = program.opts();
const names = new Set<string>(program.processedArgs[0].flatMap((name: string) => (name === "all" ? ALL : name)));
if (options.from) names.add("recording");
if (names.has("recording") && !existsSync(options.from)) program.error("Name a real log with --from FILE.");
if (!existsSync(TIME)) program.error(`${TIME} measures peak memory, and is missing. Install the "time" package.`);

const work = resolve(options.work);
// A home of their own keeps the user's formats and sessions out of the figures, and the runs out of their history.
const home = join(work, "home");
const env = { PATH: process.env.PATH, HOME: home, TMPDIR: home, LANG: "C.UTF-8", TZ: "UTC" };
await rm(home, { recursive: true, force: true });
await configureLnav(home);

// This first run also has lnav unpack its formats, which no timed run should pay for.
if (spawnSync("lnav", ["-n", "-N"], { env }).error) program.error(HOW_TO_INSTALL_LNAV);
const lnavVersion = String(spawnSync("lnav", ["-V"], { env }).stdout).trim();

const bench: Bench = {
  large: options.size,
  medium: options.size / 10,
  small: SMALL_BYTES,
  runs: options.runs,
  soakSeconds: options.soak * 60,
  recording: options.from,
  work,
  env,
};

console.log(`# kaplore ${manifest.version} on Node ${process.versions.node}, beside ${lnavVersion}\n`);
console.log(`${cpus()[0].model}, ${availableParallelism()} cores, ${formatSize(totalmem())}, ${type()} ${machine()}.`);
console.log(
  `Medians of ${plural(bench.runs, "run")}, with the inputs in the page cache. Memory is the resident peak,\nand has a goal (no more than lnav's) only where the input is the large one.\n`,
);

for (const name of names) {
  const { suite, title } = SUITES[name];
  const results: Result[] = [];
  for await (const result of suite(bench)) {
    console.error(`${name}: ${result.job}${isFailure(result) ? " FAILED" : ""}`);
    results.push(result);
  }
  console.log(section(title(bench), results));
  if (results.some(isFailure)) process.exitCode = 1;
}
