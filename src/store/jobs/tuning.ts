// With every core busy on jobs, the time that V8 spends compiling and collecting is taken from the jobs themselves.

const FLAGS = [
  // The code is as quick without so much inlining and copying of loops, and a report on 100 MB takes a fifth less.
  "--max-inlined-bytecode-size-cumulative=300",
  "--no-turbo-loop-peeling",
  // Objects that last for one job would be taken for lasting ones, and keep that job's text in the old generation.
  "--no-allocation-site-pretenuring",
];
/** V8 prints a complaint about a flag that it no longer has. */
const NEWEST_KNOWN_V8 = 14;

/** It holds for the whole process. Node starts a thread more slowly afterwards, so the workers should be up first. */
export function tuneForJobs(): void {
  if (Number.parseInt(process.versions.v8, 10) > NEWEST_KNOWN_V8) return;
  // A small log has no workers, and is spared the loading of this module.
  const v8 = process.getBuiltinModule("node:v8");
  for (const flag of FLAGS) v8.setFlagsFromString(flag);
}
