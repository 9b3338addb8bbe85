// Runs the bundles in dist/ from the bytecode that the build saved, as compiling them is a third of the start-up.
// Another release of Node finds none, and compiles them.
const { existsSync, readFileSync } = require("node:fs");
const { join } = require("node:path");
const { Script } = require("node:vm");

const DIST = join(__dirname, "..", "dist");

const bytecodePath = (name) => join(DIST, `${name}.${process.version}-${process.platform}-${process.arch}.bytecode`);

function compile(name) {
  const filename = join(DIST, name);
  const cachedData = existsSync(bytecodePath(name)) ? readFileSync(bytecodePath(name)) : undefined;
  const source = `(function (exports, require, __filename) {${readFileSync(filename, "utf8")}\n})`;
  return new Script(source, { filename, cachedData });
}

const loaded = new Map();

/** As `require`, in which `./` is dist/. */
function load(path) {
  if (!path.startsWith("./")) return require(path);
  if (!loaded.has(path)) {
    loaded.set(path, {});
    compile(path).runInThisContext()(loaded.get(path), load, join(DIST, path));
  }
  return loaded.get(path);
}

module.exports = { bytecodePath, compile, load };
