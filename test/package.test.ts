// What is built and shipped.
import { execFileSync, spawnSync } from "node:child_process";
import { cpSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { build } from "rolldown";
import { expect, test } from "vitest";
import { inkPatches } from "../scripts/ink-patches.mjs";
import { lazyLibraries } from "../scripts/lazy-libraries.mjs";
import { noticesFor } from "../scripts/notices.mjs";
import { BIN, sample, saved } from "./support/command.ts";

const ROOT = dirname(dirname(BIN));
const NOTICES = "dist/THIRD-PARTY-NOTICES.txt";

/** A copy of what is installed, without the scripts that would build it again. */
function installed() {
  const { scripts, ...manifest } = JSON.parse(readFileSync(join(ROOT, "package.json"), "utf8"));
  const copy = dirname(saved(JSON.stringify(manifest), "package.json"));
  for (const folder of ["bin", "dist"]) cpSync(join(ROOT, folder), join(copy, folder), { recursive: true });
  return copy;
}

test("the package holds the licences of the libraries that it bundles, and of theirs", () => {
  const notices = readFileSync(join(ROOT, NOTICES), "utf8").split(/^== /m).slice(1);
  const names = notices.map((notice) => notice.split(" ", 1)[0]);
  // One each that is imported directly, scoped, loaded lazily, a dependency's own, and without a licence file.
  expect(names).toEqual(
    expect.arrayContaining(["commander", "@date-fns/tz", "string-width", "react-reconciler", "yoga-layout"]),
  );
  expect(notices.filter((notice) => !/copyright/i.test(notice))).toEqual([]);
  const [{ files }] = JSON.parse(
    execFileSync("npm", ["pack", "--dry-run", "--json"], { cwd: installed(), encoding: "utf8" }),
  );
  expect(files.map(({ path }) => path)).toContain(NOTICES);
});

test.each([
  ["GPL-3.0", "cannot be bundled"],
  ["MIT", "no licence file"],
])("a library under %s with no notice fails the build", (license, message) => {
  const folder = join(dirname(saved("")), "node_modules", "odd");
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, "package.json"), JSON.stringify({ name: "odd", version: "1.0.0", license }));
  expect(() => noticesFor([join(folder, "index.js")])).toThrow(message);
});

test("a patch to Ink that matches nothing fails the build", async () => {
  const building = build({ input: saved("export {};", "main.js"), plugins: [inkPatches()], write: false });
  await expect(building).rejects.toThrow(/match nothing: ink\/build\/utils\.js/);
});

test("a library that is loaded lazily, but that nothing imports, fails the build", async () => {
  const plugins = [lazyLibraries({ mustUseAll: true })];
  await expect(build({ input: saved("export {};", "main.js"), plugins, write: false })).rejects.toThrow(/string-width/);
});

test("an installation finds the libraries that are bundled apart", () => {
  const event = "kind: Event\n  metadata: {name: x}\n  involvedObject: {name: cart}\n  message: Pulled\n";
  const args = [join(installed(), "bin/kaplore.js"), saved(`apiVersion: v1\nitems:\n- ${event}`, "events.yaml")];
  expect(JSON.parse(spawnSync(process.execPath, args, { encoding: "utf8" }).stdout)).toMatchObject({ msg: "Pulled" });
});

test("an installation whose worker is missing says so", () => {
  const copy = installed();
  const args = [join(copy, "bin/kaplore.js"), "-q", 're:"fail(ed|ing)"', "--count", sample("incident.log")];
  const run = () => spawnSync(process.execPath, args, { encoding: "utf8" });
  expect(run().stdout).toMatch(/^[1-9]\d*\n$/);
  rmSync(join(copy, "dist/worker.cjs"));
  expect(run()).toMatchObject({
    status: 2,
    stdout: "",
    stderr: expect.stringMatching(/^kaplore: cannot start a worker/),
  });
});
