import { rmSync } from "node:fs";
import { fileURLToPath } from "node:url";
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

// These build Unicode tables as they load, which takes a sixth of the time to the first frame. Few screens need them.
const LOADED_ON_FIRST_CALL = {
  "string-width": ["default"],
  "wrap-ansi": ["default"],
  "slice-ansi": ["default"],
  "cli-truncate": ["default"],
  "@alcalzone/ansi-tokenize": ["styledCharsFromTokens", "styledCharsToString", "tokenize"],
};
const loadedOnFirstCall = {
  name: "loaded-on-first-call",
  setup(bundler) {
    bundler.onResolve({ filter: new RegExp(`^(${Object.keys(LOADED_ON_FIRST_CALL).join("|")})$`) }, (request) =>
      request.kind === "import-statement" && !/node_modules[\\/](?!ink|widest-line)/.test(request.importer)
        ? { path: request.path, namespace: "on-first-call" }
        : undefined,
    );
    bundler.onLoad({ filter: /./, namespace: "on-first-call" }, ({ path }) => {
      const load = `require(${JSON.stringify(fileURLToPath(import.meta.resolve(path)))})`;
      const wrapper = (name, at) => `const f${at} = (...all) => ${load}.${name}(...all); export { f${at} as ${name} };`;
      return { resolveDir: ".", contents: LOADED_ON_FIRST_CALL[path].map(wrapper).join("\n") };
    });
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
  plugins: [withoutDevtools, loadedOnFirstCall],
  minifyWhitespace: true,
  minifySyntax: true,
  logLevel: "warning",
});
