// Libraries that few runs need, and that are slow to compile or build Unicode tables as they load. Each is bundled
// apart, and is loaded when one of its functions is first called.

const FUNCTIONS = {
  "string-width": ["default"],
  "wrap-ansi": ["default"],
  "slice-ansi": ["default"],
  "cli-truncate": ["default"],
  "@alcalzone/ansi-tokenize": ["styledCharsFromTokens", "styledCharsToString", "tokenize"],
  yaml: ["parse"],
};

const STAND_IN = "\0lazy:";

const bundleOf = (library) => `lib-${library.split("/").at(-1)}`;

/** Rolldown's `input` for their bundles, which are CommonJS so that they can be loaded in mid-call. */
export const LAZY_INPUTS = Object.fromEntries(Object.keys(FUNCTIONS).map((library) => [bundleOf(library), library]));

const standInFor = (library) => `
  import { createRequire } from "node:module";
  let loaded;
  const load = () => (loaded ??= createRequire(import.meta.url)("./${bundleOf(library)}.cjs"));
  ${FUNCTIONS[library].map((name, at) => `const f${at} = (...all) => load().${name}(...all); export { f${at} as ${name} };`).join("\n")}`;

/** A Rolldown plugin. With `mustUseAll`, a library that nothing imports any longer fails the build. */
export function lazyLibraries({ mustUseAll }) {
  const unused = new Set(Object.keys(FUNCTIONS));
  return {
    name: "lazy-libraries",
    resolveId(name) {
      unused.delete(name);
      return Object.hasOwn(FUNCTIONS, name) ? STAND_IN + name : null;
    },
    load: (id) => (id.startsWith(STAND_IN) ? { code: standInFor(id.slice(STAND_IN.length)), moduleType: "js" } : null),
    buildEnd(error) {
      if (!error && mustUseAll && unused.size > 0) this.error(`Nothing imports ${[...unused].join(", ")}`);
    },
  };
}
