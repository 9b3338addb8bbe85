// Runs the built command as a script would.
import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { afterAll } from "vitest";

export const BIN = fileURLToPath(new URL("../../bin/kaplore.js", import.meta.url));
export const sample = (name: string) => fileURLToPath(new URL(`../../samples/${name}`, import.meta.url));

const folder = mkdtempSync(join(tmpdir(), "kaplore-test-"));
afterAll(() => rmSync(folder, { recursive: true, force: true }));

export function saved(content: string | Buffer, name = "apiserver.log") {
  const path = join(mkdtempSync(join(folder, "log-")), name);
  writeFileSync(path, content);
  return path;
}

export function kaplore(args: string[], options = {}) {
  const { status, stdout, stderr } = spawnSync(process.execPath, [BIN, ...args], {
    encoding: "utf8",
    maxBuffer: 2 ** 30,
    ...options,
  });
  return { status, stdout, stderr };
}

/** What a command that must run to its end prints. Status 1 is an answer (no match, or --fail-on), not a failure. */
function printed(args: string[], options = {}) {
  const { status, stdout, stderr } = kaplore(args, options);
  // Node's own status for an uncaught exception is 1 as well, so its stack trace is looked for.
  if ((status === 0 || status === 1) && !/^\s+at .+:\d+/m.test(stderr)) return stdout;
  throw new Error(`kaplore ${args.join(" ")} ended with status ${status}:\n${stderr}`);
}

export const jsonLines = (args: string[], options = {}) =>
  printed(["-o", "json", ...args], options)
    .split("\n")
    .filter(Boolean)
    .map((line) => JSON.parse(line));

export const countOf = (...args: string[]) => JSON.parse(printed(["--count", ...args]));

export const reportOn = (...args: string[]) => JSON.parse(printed(["report", "-o", "json", ...args]));
