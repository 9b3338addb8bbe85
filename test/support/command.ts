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

export const jsonLines = (args: string[], options = {}) =>
  kaplore(["-o", "json", ...args], options)
    .stdout.split("\n")
    .filter(Boolean)
    .map((line) => JSON.parse(line));

export const countOf = (...args: string[]) => Number(kaplore(["--count", ...args]).stdout);

export const reportOn = (...args: string[]) => JSON.parse(kaplore(["report", "-o", "json", ...args]).stdout);
