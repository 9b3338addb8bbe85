// Rolldown keeps `const` at the top level, which lets V8 fold it into the parsers, and CommonJS starts sooner.
import { readdirSync, rmSync, writeFileSync } from "node:fs";
import { setFlagsFromString } from "node:v8";
import { build } from "rolldown";
import { bytecodePath, compile } from "../bin/load.js";
import { inkPlugins } from "./ink-plugins.mjs";

const bundle = (name, input) => ({
  input: { [name]: input },
  plugins: inkPlugins,
  platform: "node",
  // Yoga would load the whole of Node's fetch just to read its inline WebAssembly.
  transform: { target: "node20", define: { "process.env.NODE_ENV": '"production"', fetch: "undefined" } },
  output: {
    dir: "dist",
    format: "cjs",
    strict: true,
    dynamicImportInCjs: false,
    entryFileNames: "[name].cjs",
    chunkFileNames: "[name].cjs",
    minify: { compress: false, mangle: false },
  },
});

rmSync("dist", { recursive: true, force: true });
await build([bundle("cli", "src/cli/main.ts"), bundle("worker", "src/cli/worker.ts")]);

for (const name of readdirSync("dist")) {
  // Every function is compiled now, and not at its first call. V8 accepts bytecode only under the flags it was saved with.
  setFlagsFromString("--no-lazy");
  const script = compile(name);
  setFlagsFromString("--lazy");
  writeFileSync(bytecodePath(name), script.createCachedData());
}
