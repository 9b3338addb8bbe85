// Three bundles. Node starts CommonJS tens of milliseconds sooner, but Ink awaits as it loads, so the screen is a module.
// Rolldown keeps `const` at the top level, which the parsers' speed depends on.
import { rmSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { build } from "rolldown";

// Ink loads its developer tools when DEV=true is in the environment, and they are not bundled.
const withoutDevtools = {
  name: "without-devtools",
  load(path) {
    if (/ink[\\/]build[\\/]utils\.js$/.test(path)) return "export const isDev = () => false";
    return /ink[\\/]build[\\/]devtools\.js$/.test(path) ? "" : null;
  },
};

// These build Unicode tables as they load, which takes a sixth of the time to the first frame. Few screens need them.
const LOADED_ON_FIRST_CALL = {
  "string-width": ["default"],
  "wrap-ansi": ["default"],
  "slice-ansi": ["default"],
  "cli-truncate": ["default"],
  "@alcalzone/ansi-tokenize": ["styledCharsFromTokens", "styledCharsToString", "tokenize"],
};
const STAND_IN = "\0on-first-call:";
const loadedOnFirstCall = {
  name: "loaded-on-first-call",
  resolveId(name, importer) {
    const isOurs = !/node_modules[\\/](?!ink|widest-line)/.test(importer);
    return Object.hasOwn(LOADED_ON_FIRST_CALL, name) && isOurs ? STAND_IN + name : null;
  },
  load(id) {
    if (!id.startsWith(STAND_IN)) return null;
    const library = id.slice(STAND_IN.length);
    const load = `require(${JSON.stringify(fileURLToPath(import.meta.resolve(library)))})`;
    const wrapper = (name, at) => `const f${at} = (...all) => ${load}.${name}(...all); export { f${at} as ${name} };`;
    return LOADED_ON_FIRST_CALL[library].map(wrapper).join("\n");
  },
};

const screenApart = {
  name: "screen-apart",
  resolveId: (path) => (path === "./screen.ts" ? { id: "./screen.js", external: true } : null),
};

function bundle(name, input, format, plugins = []) {
  const extension = format === "cjs" ? "cjs" : "js";
  return {
    input: { [name]: input },
    plugins,
    platform: "node",
    // Yoga would load the whole of Node's fetch just to read its inline WebAssembly.
    transform: { target: "node20", define: { "process.env.NODE_ENV": '"production"', fetch: "undefined" } },
    output: {
      dir: "dist",
      format,
      strict: true,
      entryFileNames: `[name].${extension}`,
      chunkFileNames: `${name}-[name].${extension}`,
      minify: { compress: false, mangle: false },
      comments: { legal: true, annotation: false, jsdoc: false },
    },
  };
}

rmSync("dist", { recursive: true, force: true });
await build([
  bundle("cli", "src/cli/main.ts", "cjs", [screenApart]),
  bundle("worker", "src/store/worker.ts", "cjs"),
  bundle("screen", "src/cli/screen.ts", "esm", [withoutDevtools, loadedOnFirstCall]),
]);
