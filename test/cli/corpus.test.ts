// Logs of real clusters, which are not part of the project. KAPLORE_CORPUS names the folder that holds them.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { countOf, jsonLines, kaplore, reportOn, saved } from "../support/command.ts";

const corpus = process.env.KAPLORE_CORPUS ?? "";
const v128 = (name: string) => join(corpus, "v1.28", `${name}.log`);
const tally = (events, ...severities: string[]) =>
  severities.map((severity) => events.filter((event) => event.severity === severity).length);

describe.skipIf(!existsSync(corpus))("the corpus, through the command", () => {
  test.each([
    ["feb26-collapsed", [332, 48, 18], [102, 26, 1306], 80, [22, 28], { "webhook.cert-manager.io closed": 1 }],
    ["apr07-collapsed", [222, 49, 19], [6, 0, 608], 12, [3, 4], { "topology.webhook.gateway.envoyproxy.io open": 2 }],
    [
      "may13-collapsed",
      [370, 49, 21],
      [40, 6, 1625],
      56,
      [9, 11],
      { "topology.webhook.gateway.envoyproxy.io open": 2 },
    ],
    ["sep08-collapsed", [356, 49, 24], [11, 3, 2098], 35, [3, 4], { "topology.webhook.gateway.envoyproxy.io open": 2 }],
    [
      "jul08",
      [220, 51, 19],
      [4, 0, 953],
      11,
      [3, 4],
      { "topology.webhook.gateway.envoyproxy.io open": 2, "webhook.cert-manager.io closed": 2 },
    ],
  ])("%s", (name, severities, traces, inOpenstack, [fewest, most], webhooks) => {
    const events = jsonLines([v128(name)]);
    const durations = events.flatMap(({ trace }) => trace?.durationMs ?? []);
    expect(
      tally(
        events.filter(({ format }) => format === "klog"),
        "info",
        "warning",
        "error",
      ),
    ).toEqual(severities);
    expect(events.filter(({ format }) => format === "go")).toHaveLength(Number(name.startsWith("may13")));
    expect([durations.length, countOf("-q", "took>=1s", v128(name)), Math.floor(Math.max(...durations))]).toEqual(
      traces,
    );
    expect(countOf("-q", "ns:openstack", v128(name))).toBe(inOpenstack);
    expect(events.every(({ time }) => time.startsWith("2026-"))).toBe(true);

    const { findings } = reportOn(v128(name));
    const failures = findings
      .filter(({ kind }) => kind === "webhook-failure")
      .map(({ subject, policy, count }) => [`${subject} ${policy}`, count]);
    expect(Object.fromEntries(failures)).toEqual({
      ...webhooks,
      "prometheusrulemutate.monitoring.coreos.com open": 16,
    });
    expect(findings.find(({ kind }) => kind === "etcd-stall").episodes.length).toSatisfy(
      (count) => count >= fewest && count <= most,
    );
  });

  test("a collapsed log has the events and trees of its intact twin", () => {
    const meaning = (log) =>
      jsonLines([log]).map(({ input, line, message, ...rest }) => ({ ...rest, message: message.replace(/\s+/g, " ") }));
    expect(meaning(saved(readFileSync(v128("jul08"), "utf8").replace(/\s+/g, " ")))).toEqual(meaning(v128("jul08")));
  });

  test("each recording has the counts that were taken when it was made", () => {
    for (const name of readdirSync(join(corpus, "recorded"))) {
      const { counts } = JSON.parse(readFileSync(join(corpus, "recorded", name, "truth.json"), "utf8"));
      const events = jsonLines([join(corpus, "recorded", name, "apiserver.log.gz")]).filter(
        ({ format }) => format === "klog" || format === "json",
      );
      const [info, warning, error] = tally(events, "info", "warning", "error");
      // JSON logging writes warnings as information, and was counted so.
      const levels = name.endsWith("-json") ? [info + warning, 0] : [info, warning];
      const found = [...levels, error, events.filter(({ trace }) => trace).length];
      expect(found, name).toEqual([counts.info, counts.warning, counts.error, counts.traces]);
    }
  });

  test("the public logs' faults are found, and their noise is not", () => {
    const findingsIn = (name) => reportOn(join(corpus, "public", `apiserver-${name}.log`)).findings;
    expect(findingsIn("1.20")).toEqual([]);
    expect(findingsIn("1.23-journald")).toContainEqual(
      expect.objectContaining({ kind: "failed-start", count: 5, title: expect.stringContaining("permission denied") }),
    );
    const findings = findingsIn("1.34-timestamps");
    expect(findings[0]).toMatchObject({ kind: "conversion-failure", count: 108, address: "127.0.0.1:9345" });
    expect(findings.filter(({ kind }) => kind === "etcd-down" || kind === "timeout")).toEqual([]);
  });

  test("apr07 against feb26", () => {
    const { findings } = JSON.parse(
      kaplore(["diff", "-o", "json", v128("apr07-collapsed"), v128("feb26-collapsed")]).stdout,
    );
    expect(findings.map(({ change, kind, subject }) => `${change} ${kind} ${subject?.slice(0, 23) ?? ""}`)).toEqual([
      "new webhook-failure webhook.cert-manager.io",
      "more etcd-stall ",
      "gone webhook-failure topology.webhook.gatewa",
    ]);
  });
});
