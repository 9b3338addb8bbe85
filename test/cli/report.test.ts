import { expect, test } from "vitest";
import { countOf, kaplore, reportOn, sample, saved } from "../support/command.ts";
import { clockAt, klog, slowRequest } from "../support/logs.ts";

const [INCIDENT, HEALTHY] = [sample("incident.log"), sample("healthy.log")];
const diffOf = (...logs: string[]) => JSON.parse(kaplore(["diff", "-o", "json", ...logs]).stdout);
const stalls = (count: number, apart: number) =>
  saved(Array.from({ length: count }, (_, index) => slowRequest(1 + index * apart, 600)).join(""));

test("each finding's query prints its evidence", () => {
  const { findings } = reportOn(INCIDENT);
  expect(findings.map(({ kind }) => kind)).toEqual(
    expect.arrayContaining(["etcd-stall", "etcd-down", "webhook-failure"]),
  );
  for (const { query, count } of findings) expect(countOf("-q", query, INCIDENT), query).toBeGreaterThanOrEqual(count);
});

test("--fail-on is a gate", () => {
  expect([HEALTHY, INCIDENT].map((log) => kaplore(["report", "--fail-on", "warning", log]).status)).toEqual([0, 1]);
  expect(kaplore(["report", INCIDENT]).status).toBe(0);
  expect([
    kaplore(["diff", "--fail-on", "warning", HEALTHY, INCIDENT]).status,
    kaplore(["diff", "--fail-on", "warning", INCIDENT, HEALTHY]).status,
  ]).toEqual([1, 0]);
});

test("log text stays text in Markdown", () => {
  const { stdout } = kaplore([
    "report",
    "-o",
    "markdown",
    saved(klog("10:00:00", "<img> *a* ``` @team | b", { letter: "E" })),
  ]);
  expect(stdout).toContain("1 error: \\<img\\> \\*a\\* \\`\\`\\` \\@team \\| b");
  expect(stdout).toMatch(/```` E0304 .* ````$/m);
});

test("ten thousand episodes are summed up in text, and listed in JSON", () => {
  const log = stalls(10_000, 3);
  const { stdout } = kaplore(["report", log]);
  expect(stdout).toContain("etcd stalled 10,000 times");
  expect(stdout.split("\n").length).toBeLessThan(50);
  expect(reportOn(log).findings[0].episodes).toHaveLength(10_000);
});

test("a log differs in nothing from itself, or from itself with other values", () => {
  expect(diffOf(INCIDENT, INCIDENT)).toEqual({ findings: [], patterns: [] });
  const log = (seed: number) =>
    saved(
      klog(clockAt(seed), `read tcp 10.0.0.${seed}:443: reset, id ${seed}f3a`, {
        letter: "E",
        source: `proxy.go:${seed}`,
      }),
    );
  expect(diffOf(log(1), log(2))).toEqual({ findings: [], patterns: [] });
});

test("more means more often, not a longer log", () => {
  expect(diffOf(stalls(20, 10), stalls(200, 10)).findings).toEqual([]);
  expect(diffOf(stalls(20, 100), stalls(200, 10)).findings).toMatchObject([
    { kind: "etcd-stall", change: "more", baseline: 20, input: 200 },
  ]);
});
