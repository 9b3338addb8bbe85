import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { countOf, kaplore, reportOn, sample, saved } from "../support/command.ts";
import { auditRecord, clockAt, klog, slowRequest } from "../support/logs.ts";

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
  expect(diffOf(INCIDENT, INCIDENT)).toEqual({ findings: [], patterns: [], unread: [] });
  const log = (seed: number) =>
    saved(
      klog(clockAt(seed), `read tcp 10.0.0.${seed}:443: reset, id ${seed}f3a`, {
        letter: "E",
        source: `proxy.go:${seed}`,
      }),
    );
  expect(diffOf(log(1), log(2))).toEqual({ findings: [], patterns: [], unread: [] });
});

test("more means more often, not a longer log", () => {
  expect(diffOf(stalls(20, 10), stalls(200, 10)).findings).toEqual([]);
  expect(diffOf(stalls(20, 100), stalls(200, 10)).findings).toMatchObject([
    { kind: "etcd-stall", change: "more", baseline: 20, input: 200 },
  ]);
});

test("a bundle is one story, told from its root", () => {
  const { instances, findings, timeline, summary } = reportOn(sample("cluster"));
  expect(instances).toHaveLength(7);
  expect(instances).toContainEqual({ program: "etcd", host: "cp3", version: "3.5.16" });
  expect(findings[0]).toMatchObject({
    id: "f1",
    kind: "etcd-slow-disk",
    subject: "cp1",
    severity: "critical",
    count: 14,
  });
  const loud = findings.slice(1).filter(({ severity }) => severity !== "notice");
  expect(loud.map(({ kind, causedBy }) => `${kind} ${causedBy}`).sort()).toEqual(
    ["etcd-stall", "leader-lost", "leader-lost", "not-ready", "timeout"].map((kind) => `${kind} f1`),
  );
  expect(timeline.find(({ finding }) => finding)).toMatchObject({ program: "etcd", host: "cp1", finding: "f1" });
  expect(summary).toMatch(/^etcd's disk on cp1 was slow/);
});

test("a log that was not read whole is not vouched for", () => {
  const whole = gzipSync(Array.from({ length: 5000 }, (_, at) => klog(clockAt(at), `all is well ${at}`)).join(""));
  const cut = saved(whole.subarray(0, whole.length / 2), "api.log.gz");
  expect(kaplore(["report", "--fail-on", "critical", saved(whole, "api.log.gz")]).status).toBe(0);
  const { status, stdout } = kaplore(["report", "--fail-on", "critical", cut]);
  expect(status).toBe(2);
  expect(stdout).toMatch(/Not every input was read whole.*cut short/s);
  expect(stdout).not.toContain("Nothing went wrong");
});

test.each(["text", "markdown", "json"])("secrets are masked as %s, also where a title is cut", (format) => {
  const long = `cannot connect ${"because ".repeat(5)}to postgres://k3s:S3CRET${"x".repeat(20)}@db:5432/${"y ".repeat(90)}`;
  const secret = auditRecord("a", 1, 2, { responseStatus: { code: 500 }, requestObject: { data: { key: "S3CRET" } } });
  const log = saved(klog("10:00:00", long, { letter: "E" }) + secret);
  for (const command of [["report"], ["diff", HEALTHY]]) {
    const { stdout } = kaplore([...command, log, "-o", format]);
    expect(stdout).toContain("cannot connect");
    expect(stdout).not.toContain("S3CRET");
  }
});

test("commands in advice are code in Markdown", () => {
  expect(kaplore(["report", "-o", "markdown", INCIDENT]).stdout).toContain("`etcdctl endpoint status --cluster`");
});

test("diff leaves out the lines of a restart, and tells causes apart", () => {
  const at = (seconds: number, message: string, source = "server", letter = "I") =>
    klog(clockAt(seconds), message, { source: `${source}.go:1`, letter });
  const failed = (reason: string) =>
    at(100, `Failed calling webhook, failing open guard.example.com: ${reason}`, "dispatcher", "W");
  const restart =
    at(200, "Stopped listening on [::]:6443") +
    at(201, "Shutting down a thing") +
    at(205, "Version: v1.30.3") +
    at(205.5, "Loaded some plug-ins") +
    at(206, "Serving securely on [::]:6443");
  const [start, end] = [at(0, "steady"), at(900, "steady")];
  const { findings, patterns } = diffOf(
    saved(start + failed("EOF") + end),
    saved(start + failed("no such host") + restart + end),
  );
  expect(findings.map(({ change, kind, cause }) => `${change} ${kind} ${cause}`)).toEqual([
    "new webhook-failure dns",
    "new restart graceful",
    "gone webhook-failure reset",
  ]);
  expect(patterns.filter(({ pattern }) => !pattern.includes("webhook"))).toEqual([]);
});
