// Bundles the command and its worker into dist/, with the man page. Rolldown keeps `const` at the top level, which
// lets V8 fold it into the parsers.
import { execFileSync } from "node:child_process";
import { rmSync, writeFileSync } from "node:fs";
import { build } from "rolldown";
import { inkPatches } from "./ink-patches.mjs";
import { LAZY_INPUTS, lazyLibraries } from "./lazy-libraries.mjs";
import { noticesFor } from "./notices.mjs";

const bundle = (input, plugins, output) => ({
  input,
  plugins,
  platform: "node",
  // Yoga would load the whole of Node's fetch just to read its inline WebAssembly.
  transform: { target: "node20", define: { "process.env.NODE_ENV": '"production"', fetch: "undefined" } },
  output: { dir: "dist", minify: { compress: false, mangle: false }, comments: false, ...output },
});

// Left alone, what every run needs would be fifty small files, and Node is slow to load each. A group also takes all
// that its modules import.
const GROUPS = [
  { name: "options", test: /src.cli.(?:options|output|status)\.ts/ },
  { name: "core", test: /src.(?:cli.open|sources.files.local|query.(?:selection|totals|meanings)|output.cells)\.ts/ },
];

rmSync("dist", { recursive: true, force: true });
const bundles = await build([
  bundle({ cli: "src/cli/main.ts" }, [inkPatches(), lazyLibraries({ mustUseAll: true })], {
    chunkFileNames: "cli-[name].js",
    codeSplitting: { groups: GROUPS },
  }),
  bundle({ worker: "src/cli/worker.ts" }, [lazyLibraries({ mustUseAll: false })], {
    // Node starts a thread sooner on CommonJS.
    format: "cjs",
    entryFileNames: "[name].cjs",
    chunkFileNames: "worker-[name].cjs",
  }),
  bundle(LAZY_INPUTS, [], {
    format: "cjs",
    exports: "named",
    entryFileNames: "[name].cjs",
    chunkFileNames: "lib-shared-[name].cjs",
  }),
]);
const modules = bundles.flatMap(({ output }) => output.flatMap((chunk) => chunk.moduleIds ?? []));
writeFileSync("dist/THIRD-PARTY-NOTICES.txt", noticesFor(modules));
writeFileSync("dist/kaplore.1", execFileSync(process.execPath, ["bin/kaplore.js", "help", "--man"]));
