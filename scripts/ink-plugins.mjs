// What it takes to bundle Ink as CommonJS, and to have it load quickly.
import { fileURLToPath } from "node:url";

const pathOf = (library) => JSON.stringify(fileURLToPath(import.meta.resolve(library)));

// Ink loads its developer tools when DEV=true is in the environment, and they are not bundled.
const withoutDevtools = {
  name: "without-devtools",
  transform: (code, path) =>
    /ink[\\/]build[\\/](?:reconciler|ink)\.js$/.test(path)
      ? code.replaceAll("isDev()", "false").replace(/await (?=import\('\.\/devtools|loadPackageJson)/g, "")
      : null,
  load: (path) => (/ink[\\/]build[\\/]devtools\.js$/.test(path) ? "" : null),
};

// Yoga awaits its WebAssembly as it loads, which CommonJS cannot. The screen waits for it instead.
const STAND_INS = {
  "yoga-layout": `import { loadYoga } from ${pathOf("yoga-layout/load")};
    const Yoga = {};
    export const loaded = loadYoga().then((real) => Object.assign(Yoga, real));
    export default Yoga;`,
  "../ui/explore.ts": `import { loaded } from "yoga-layout";
    import * as screen from ${pathOf("../src/ui/explore.ts")};
    export const explore = (options) => loaded.then(() => screen.explore(options));`,
};

// These build Unicode tables as they load, which takes a sixth of the time to the first frame. Few screens need them.
const LOADED_ON_FIRST_CALL = {
  "string-width": ["default"],
  "wrap-ansi": ["default"],
  "slice-ansi": ["default"],
  "cli-truncate": ["default"],
  "@alcalzone/ansi-tokenize": ["styledCharsFromTokens", "styledCharsToString", "tokenize"],
};
for (const [library, names] of Object.entries(LOADED_ON_FIRST_CALL)) {
  const wrapper = (name, at) =>
    `const f${at} = (...all) => require(${pathOf(library)}).${name}(...all); export { f${at} as ${name} };`;
  STAND_INS[library] = names.map(wrapper).join("\n");
}

const PREFIX = "\0stand-in:";
const standIns = {
  name: "stand-ins",
  resolveId: (name, importer) =>
    Object.hasOwn(STAND_INS, name) && !/node_modules[\\/](?!ink|widest-line)/.test(importer) ? PREFIX + name : null,
  load: (id) => (id.startsWith(PREFIX) ? { code: STAND_INS[id.slice(PREFIX.length)], moduleType: "js" } : null),
};

export const inkPlugins = [withoutDevtools, standIns];
