import { fstatSync, readdirSync, statfsSync } from "node:fs";
import { dirname } from "node:path";
import { afterEach, expect, test, vi } from "vitest";
import { Spool } from "../../src/store/spool.ts";
import { readText } from "../../src/store/text.ts";
import { kaplore, saved } from "../support/command.ts";
import { klog } from "../support/logs.ts";

// Filling a real disk would take a mount, and so root.
vi.mock("node:fs", async (original) => {
  const fs = await original();
  return { ...fs, statfsSync: vi.fn(fs.statfsSync) };
});
afterEach(() => vi.unstubAllEnvs());

const TOO_BIG_FOR_MEMORY = Buffer.alloc(17 * 2 ** 20, "log ");

test("the spool's files are private, have no name, and are closed once let go", () => {
  const folder = dirname(saved(""));
  vi.stubEnv("TMPDIR", folder);
  const spool = new Spool(2 ** 30);
  const text = spool.put(TOO_BIG_FOR_MEMORY);
  expect(readText(text).equals(TOO_BIG_FOR_MEMORY)).toBe(true);
  const { nlink, mode } = fstatSync(text.fd);
  expect([nlink, mode & 0o777, readdirSync(folder)]).toEqual([0, 0o600, ["apiserver.log"]]);
  spool.release(text);
  expect(() => fstatSync(text.fd)).toThrow("EBADF");
});

test("it stops short of the last gigabyte", () => {
  vi.mocked(statfsSync).mockReturnValueOnce({ bsize: 2 ** 20, blocks: 100_000, bavail: 1030 });
  expect(() => new Spool(2 ** 30).put(TOO_BIG_FOR_MEMORY)).toThrow(/nearly full; set TMPDIR/);
});

test("printing from a pipe needs no disk, and a report that does says what is wrong with it", () => {
  const options = {
    input: klog("10:00:00", "x".repeat(1000)).repeat(40_000),
    env: { ...process.env, TMPDIR: "/no/such/folder" },
  };
  expect(kaplore(["--count"], options)).toMatchObject({ status: 0, stdout: "40000\n" });
  expect(kaplore(["report"], options)).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(/^kaplore: .*stopped reading: cannot write to \/no\/such/),
  });
});
