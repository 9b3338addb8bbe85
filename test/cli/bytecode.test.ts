import { execFileSync } from "node:child_process";
import { cpSync, readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { BIN, kaplore, sample, saved } from "../support/command.ts";

const ROOT = dirname(dirname(BIN));
const node = (...args: string[]) => execFileSync(process.execPath, args, { encoding: "utf8" });

test("Node accepts the bytecode that the build saved", () => {
  const bundles = readdirSync(join(ROOT, "dist")).filter((name) => name.endsWith(".cjs"));
  const script =
    "process.argv.slice(2).map((name) => require(process.argv[1]).compile(name).cachedDataRejected).join()";
  expect(node("-p", script, join(ROOT, "bin/load.js"), ...bundles).trim()).toBe(bundles.map(() => false).join());
});

test("another release of Node, which finds none, gives the same answer on both threads", () => {
  const copy = dirname(saved(""));
  for (const folder of ["bin", "dist"]) {
    cpSync(join(ROOT, folder), join(copy, folder), { recursive: true, filter: (path) => !path.endsWith(".bytecode") });
  }
  const args = ["-q", 're:"fail(ed|ing)"', "--count-by", "component", sample("incident.log")];
  expect(node(join(copy, "bin/kaplore.js"), ...args)).toBe(kaplore(args).stdout);
});
