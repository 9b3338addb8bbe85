// `npm install --global GIT_URL` prepares a temporary clone with --global still in force. That leaves out
// the build tools, and leaves a link to the clone where the package is about to be unpacked.
import { execSync } from "node:child_process";
import { existsSync, mkdirSync, realpathSync, unlinkSync } from "node:fs";
import { join } from "node:path";

const { env } = process;
if (env._PACOTE_NO_PREPARE_ && env.npm_config_global) {
  const destination = join(env.npm_config_global_prefix, "lib", "node_modules", "kaplore");
  if (existsSync(destination) && realpathSync(destination) === realpathSync(".")) {
    unlinkSync(destination);
    mkdirSync(destination);
  }
}
if (!existsSync("node_modules/rolldown")) {
  // Standard output is kept clean for `npm pack`, which prints the tarball's name there.
  execSync("npm ci --global=false --include=dev --ignore-scripts", {
    stdio: ["ignore", process.stderr, process.stderr],
  });
}
await import("./build.mjs");
