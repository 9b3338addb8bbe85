// Changes made to Ink as it is bundled. One that no longer applies fails the build.

/** Modules whose code is replaced. Ink would load its developer tools, which are not bundled, when DEV=true. */
const REPLACED = {
  "ink/build/utils.js": "export const isDev = () => false;",
  "ink/build/devtools.js": "",
};

/** A Rolldown plugin. */
export function inkPatches() {
  const unused = new Set(Object.keys(REPLACED));
  return {
    name: "ink-patches",
    load(id) {
      const name = Object.keys(REPLACED).find((each) => id.replaceAll("\\", "/").endsWith(`/node_modules/${each}`));
      unused.delete(name);
      return name === undefined ? null : REPLACED[name];
    },
    buildEnd(error) {
      if (!error && unused.size > 0) this.error(`These patches to Ink match nothing: ${[...unused].join(", ")}`);
    },
  };
}
