import { rmSync } from "node:fs";
import { build } from "esbuild";

// Ink loads its developer tools when DEV=true is in the environment, and they are not bundled.
const withoutDevtools = {
  name: "without-devtools",
  setup(bundler) {
    bundler.onLoad({ filter: /ink[\\/]build[\\/]utils\.js$/ }, () => ({
      contents: "export const isDev = () => false",
    }));
    bundler.onLoad({ filter: /ink[\\/]build[\\/]devtools\.js$/ }, () => ({ contents: "" }));
  },
};

rmSync("dist", { recursive: true, force: true });
await build({
  entryPoints: { cli: "src/cli/main.ts", worker: "src/store/worker.ts" },
  outdir: "dist",
  bundle: true,
  splitting: true,
  format: "esm",
  platform: "node",
  target: "node20",
  banner: {
    js: 'import { createRequire as requireFrom } from "node:module"; const require = requireFrom(import.meta.url);',
  },
  // Yoga would load the whole of Node's fetch just to read its inline WebAssembly.
  define: { "process.env.NODE_ENV": '"production"', fetch: "undefined" },
  plugins: [withoutDevtools],
  logLevel: "warning",
});
