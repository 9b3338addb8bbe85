// Changes made to Ink as it is bundled. One that no longer applies fails the build.

/** Modules whose code is replaced. Ink would load its developer tools, which are not bundled, when DEV=true. */
const REPLACED = {
  "ink/build/utils.js": "export const isDev = () => false;",
  "ink/build/devtools.js": "",
};

/** These build Unicode tables as they load, which takes a sixth of the time to the first frame. Few screens need them. */
const LOADED_ON_FIRST_CALL = {
  "string-width": ["default"],
  "wrap-ansi": ["default"],
  "slice-ansi": ["default"],
  "cli-truncate": ["default"],
  "@alcalzone/ansi-tokenize": ["styledCharsFromTokens", "styledCharsToString", "tokenize"],
};

const LAZY = "\0lazy:";

const lazyModule = (path, names) =>
  names
    .map(
      (name, at) =>
        `const f${at} = (...all) => require(${JSON.stringify(path)}).${name}(...all);\nexport { f${at} as ${name} };`,
    )
    .join("\n");

/** A Rolldown plugin. */
export function inkPatches({ replaced = REPLACED, lazy = LOADED_ON_FIRST_CALL } = {}) {
  const unused = new Set([...Object.keys(replaced), ...Object.keys(lazy)]);
  const lazyCode = new Map();
  return {
    name: "ink-patches",
    async resolveId(name, importer) {
      if (!Object.hasOwn(lazy, name)) return null;
      const { id } = await this.resolve(name, importer);
      const standIn = LAZY + id;
      lazyCode.set(standIn, lazyModule(id, lazy[name]));
      unused.delete(name);
      return standIn;
    },
    load(id) {
      if (lazyCode.has(id)) return { code: lazyCode.get(id), moduleType: "js" };
      const name = Object.keys(replaced).find((each) => id.replaceAll("\\", "/").endsWith(`/node_modules/${each}`));
      unused.delete(name);
      return name === undefined ? null : replaced[name];
    },
    buildEnd(error) {
      if (!error && unused.size > 0) this.error(`These patches to Ink match nothing: ${[...unused].join(", ")}`);
    },
  };
}
