import { execSync } from "node:child_process";
import { readFileSync, utimesSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { describe, expect, test } from "vitest";
import { BIN, countOf, jsonLines, kaplore, sample, saved } from "../support/command.ts";
import { clockAt, klog, slowRequest } from "../support/logs.ts";

const INCIDENT = sample("incident.log");
const numbered = (count: number) =>
  Array.from({ length: count }, (_, index) => klog(clockAt(index), `event ${index}.`)).join("");
const numbersIn = (text: string) =>
  text
    .trimEnd()
    .split("\n")
    .map((line) => /event (\d+)/.exec(line)?.[1] ?? line)
    .join(" ");

test("with no query the log comes out as it went in", () => {
  expect(kaplore([INCIDENT]).stdout).toBe(readFileSync(INCIDENT, "utf8"));
});

test("context is printed as grep prints it", () => {
  const log = saved(numbered(12));
  expect(numbersIn(kaplore(["-q", 're:"event (1|3|9)\\."', "-C", "1", log]).stdout)).toBe("0 1 2 3 4 -- 8 9 10");
  expect(numbersIn(kaplore(["-q", 're:"event (1|9)\\."', "-C", "2", "--limit", "1", log]).stdout)).toBe("0 1 2 3");
});

test("--sort took, --limit and --count-by", () => {
  const log = saved(slowRequest(1, 600) + klog("10:00:02", "x") + slowRequest(3, 900) + slowRequest(4, 700));
  expect(jsonLines(["--sort", "took", log]).map(({ request }) => request?.durationMs)).toEqual([
    900,
    700,
    600,
    undefined,
  ]);
  expect(jsonLines(["--sort", "took", "--limit", "1", log])).toHaveLength(1);
  expect(jsonLines(["--count-by", "ns", log])).toEqual([
    { value: "shop", count: 3 },
    { value: null, count: 1 },
  ]);
  expect(kaplore(["--count-by", "namespace", log]).stdout).toBe("3  shop\n1  (none)\n");
});

test("the status is 1 when a query matches nothing", () => {
  expect(kaplore(["-q", "nowhere-at-all", "--count", INCIDENT])).toMatchObject({ status: 1, stdout: "0\n" });
});

test("a correction is said on standard error", () => {
  expect(kaplore(["-s", "webhok", "--count", INCIDENT])).toEqual({
    status: 0,
    stdout: `${countOf("-q", "webhook", INCIDENT)}\n`,
    stderr: "kaplore: webhok → webhook\n",
  });
});

test.each([
  [["/no/such.log"], /does not exist/],
  [[saved("")], /empty/],
  [[saved(Buffer.from(Array.from({ length: 4000 }, (_, index) => (index * 7) % 256)))], /binary/],
  [["-q", "took>", INCIDENT], /took>/],
  [["--since", "teatime", INCIDENT], /teatime/],
  [["--tz", "Mars/Olympus", INCIDENT], /IANA/],
  [["--count-by", "colour", INCIDENT], /namespace/],
  [["--wat"], /--wat/],
  [["diff", INCIDENT], /input/],
  [["-q", 're:"(a+)+b"', saved(klog("10:00:00", "a".repeat(80)))], /regular expression/],
])("bad input gets one line: %s", (args, cause) => {
  const { status, stdout, stderr } = kaplore(args);
  expect({ status, stdout }).toEqual({ status: 2, stdout: "" });
  expect(stderr).toMatch(/^kaplore: .*\n$/);
  expect(stderr).toMatch(cause);
});

test("control characters never reach the output", () => {
  const log = saved(klog("10:00:00", "a\x1b]0;title\x07b\u009bc", { letter: "E" }));
  for (const args of [
    [],
    ["-o", "json"],
    ["--count-by", "pattern"],
    ["report"],
    ["report", "-o", "markdown"],
    ["report", "-o", "json"],
  ]) {
    expect(kaplore([...args, log]).stdout).toMatch(/^[^\x07\x1b\x9b]+$/);
  }
  expect(jsonLines([log])[0].message).toBe("a\x1b]0;title\x07b\u009bc");
});

test("an event of a rotated file says which file its line is in", () => {
  const path = saved(klog("10:00:04", "d") + klog("10:00:05", "e"), "api.log");
  writeFileSync(`${path}.1`, klog("10:00:03", "c"));
  writeFileSync(`${path}.2`, klog("10:00:01", "a") + klog("10:00:02", "b"));
  expect(jsonLines([dirname(path)]).map(({ message, file, line }) => [message, file, line])).toEqual([
    ["a", "api.log.2", 1],
    ["b", "api.log.2", 2],
    ["c", "api.log.1", 1],
    ["d", undefined, 1],
    ["e", undefined, 2],
  ]);
});

test("times do not depend on the viewer's zone", () => {
  const [tokyo, lima] = ["Asia/Tokyo", "America/Lima"].map((TZ) =>
    jsonLines(["--since", "1m", INCIDENT], { env: { ...process.env, TZ } }),
  );
  expect(tokyo.length).toBeGreaterThan(0);
  expect(tokyo).toEqual(lima);
});

describe("a log big enough for segments, workers and the spool", () => {
  const COUNT = 120_000;
  const text =
    numbered(COUNT)
      .replaceAll("event", `${"padding ".repeat(15)}event`)
      .replace(/ \d\d:\d\d:/g, " 10:00:") + slowRequest(1, 600).replace("2026", "2021");
  const log = saved(text);
  utimesSync(log, new Date("2026-06-01"), new Date("2026-06-01"));

  test("prints whole, from a file and from a pipe", () => {
    expect(kaplore([log]).stdout === text).toBe(true);
    expect(kaplore([], { input: text }).stdout === text).toBe(true);
  });

  test("has the year of its last line on its first, and true line numbers", () => {
    for (const [args, options] of [
      [[log], {}],
      [[], { input: text }],
    ]) {
      expect(
        jsonLines(["-q", 're:"event (0|119999)\\."', ...args], options).map(({ time, line }) => [
          time.slice(0, 4),
          line,
        ]),
      ).toEqual([
        ["2021", 1],
        ["2021", COUNT],
      ]);
    }
  });

  test("keeps context across segments that have been let go", () => {
    const printed = numbersIn(kaplore(["-q", '"event 100000."', "-C", "30000"], { input: text }).stdout).split(" ");
    expect(printed.slice(0, 50_000)).toEqual(Array.from({ length: 50_000 }, (_, index) => String(70_000 + index)));
  });

  test("is decoded from the point at which it stops being plain", () => {
    const mixed = saved(text + text.replace(/^(?=.)/gm, "2021-03-04T10:00:00Z stderr F "));
    expect(kaplore([mixed]).stdout === text + text).toBe(true);
  });

  test("ends quietly when its reader does", () => {
    expect(execSync(`node '${BIN}' '${log}' 2>&1 | head -1`, { encoding: "utf8" })).toBe(
      text.slice(0, text.indexOf("\n") + 1),
    );
  });
});
