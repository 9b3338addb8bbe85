// Bundles the command and its worker into dist/, with the man page. Rolldown keeps `const` at the top level, which
// lets V8 fold it into the parsers.
import { execFileSync } from "node:child_process";
import { rmSync, writeFileSync } from "node:fs";
import { build } from "rolldown";
import { inkPatches } from "./ink-patches.mjs";
import { noticesFor } from "./notices.mjs";

const bundle = (name, input, plugins = []) => ({
  input: { [name]: input },
  plugins,
  platform: "node",
  // Yoga would load the whole of Node's fetch just to read its inline WebAssembly.
  transform: { target: "node20", define: { "process.env.NODE_ENV": '"production"', fetch: "undefined" } },
  output: { dir: "dist", chunkFileNames: `${name}-[name].js`, minify: { compress: false, mangle: false } },
});

rmSync("dist", { recursive: true, force: true });
const bundles = await build([bundle("cli", "src/cli/main.ts", [inkPatches()]), bundle("worker", "src/cli/worker.ts")]);
const modules = bundles.flatMap(({ output }) => output.flatMap((chunk) => chunk.moduleIds ?? []));
writeFileSync("dist/THIRD-PARTY-NOTICES.txt", noticesFor(modules));
writeFileSync("dist/kaplore.1", execFileSync(process.execPath, ["bin/kaplore.js", "help", "--man"]));
