// Changes made to Ink as it is bundled. One that no longer applies fails the build.

const NOTHING = "export default () => null;";

/**
 * Modules whose code is replaced. Ink would load its developer tools, which are not bundled, when DEV=true. The rest
 * serve a terminal, and here Ink only lays out: loading them would delay the first frame.
 */
const REPLACED = {
  "ink/build/utils.js": "export const isDev = () => false;",
  "ink/build/devtools.js": "",
  "ink/build/components/ErrorOverview.js": NOTHING,
  "ink/build/render-border.js": NOTHING,
  "ink/build/render-background.js": NOTHING,
  "terminal-size/index.js": "export default () => ({ columns: 1, rows: 1 });",
  "signal-exit/index.js": "export default () => () => {};",
};

/** Importing the module evaluates all of the object's getters, which open standard input among other things. */
const PROCESS = "\0process";

/** A Rolldown plugin. */
export function inkPatches() {
  const unused = new Set(Object.keys(REPLACED));
  return {
    name: "ink-patches",
    resolveId: (name, _, { kind }) => (name === "node:process" && kind === "import-statement" ? PROCESS : null),
    load(id) {
      if (id === PROCESS) return "export default process; export const { cwd, env, platform } = process;";
      const name = Object.keys(REPLACED).find((each) => id.replaceAll("\\", "/").endsWith(`/node_modules/${each}`));
      unused.delete(name);
      return name === undefined ? null : REPLACED[name];
    },
    buildEnd(error) {
      if (!error && unused.size > 0) this.error(`These patches to Ink match nothing: ${[...unused].join(", ")}`);
    },
  };
}
