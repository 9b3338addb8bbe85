import { expect, test } from "vitest";
import { foldPatterns } from "../../src/analysis/patterns.ts";
import { tallyRequests } from "../../src/analysis/requests.ts";
import { readEvent } from "../../src/store/read-event.ts";
import { auditRecord, clockAt, klog, requestLine, select, slowRequest, storeOf } from "../support/logs.ts";

const tableOf = async (logs, grouping) => tallyRequests(await select(await storeOf(logs)), grouping).result();

test("a trace, a request line and audit records with one id are one request", async () => {
  const server =
    slowRequest(10, 900, { id: "a" }) +
    requestLine(10, "PUT", "/api/v1/namespaces/shop/pods/cart", "901ms", 200, "a") +
    requestLine(11, "GET", "/healthz", "1ms", 200, "b");
  const audit = auditRecord("a", 9.1, 9.1, { stage: "RequestReceived" }) + auditRecord("a", 9.1, 10);
  const single = await tableOf([server, audit], "single");
  expect(single).toMatchObject({ count: 2, tracedOnly: false });
  expect(readEvent(single.slowest[0]).event.trace).toBeDefined();
  expect((await tableOf([server, audit], "user")).groups).toMatchObject([
    { label: "deployer", count: 1, max: 900, waits: [{ component: "etcd", share: 1 }] },
    { label: "(none)", count: 1 },
  ]);
  expect(await tableOf(slowRequest(10, 900), "single")).toMatchObject({ count: 1, tracedOnly: true });
});

test("thousands of requests are joined, each with its own trace", async () => {
  const both = (_, index: number) =>
    slowRequest(index, 600 + index, { id: `r${index}` }) +
    requestLine(index, "PUT", "/api/v1/pods", `${601 + index}ms`, 200, index % 3 ? `r${index}` : `other${index}`);
  const { count, slowest } = await tableOf(Array.from({ length: 3000 }, both).join(""), "single");
  expect(count).toBe(4000);
  expect(readEvent(slowest[0]).event).toMatchObject({ request: { auditId: "r2999" }, trace: { durationMs: 3599 } });
});

test("percentiles leave out watches, and a group's query selects its requests", async () => {
  const lines = Array.from({ length: 200 }, (_, index) =>
    requestLine(index, "LIST", "/api/v1/pods", `${200 - index}ms`, 200, `r${index}`),
  );
  const log = lines.join("") + requestLine(300, "WATCH", "/api/v1/pods?watch=true", "5m", 200);
  const { groups } = await tableOf(log, "resource");
  expect(groups).toMatchObject([{ label: "LIST pods", count: 200, p50: 100, p99: 198, max: 200 }]);
  expect((await select(await storeOf(log), groups[0].query)).count).toBe(200);
});

test("events that differ only in their values are one pattern, whose query selects just them", async () => {
  const names = ["pods", "jobs", "leases", "roles"];
  const store = await storeOf(
    names
      .flatMap((name, index) => [
        klog(clockAt(index), `Caches are synced for ${name}`, { source: "cache.go:1" }),
        klog(clockAt(index), `${name} could not be listed`, { source: "list.go:1" }),
        klog(
          clockAt(index),
          `"Failed" pod="a/${name}" err="dial tcp 10.0.0.${index}:443: ${index ? "refused" : "timeout"}"`,
          { letter: "E", source: "dial.go:1" },
        ),
        klog(clockAt(index), `Starting ${name}`, { source: `${name}.go:1` }),
      ])
      .join(""),
  );
  const patterns = await foldPatterns(await select(store)).result();
  expect(patterns.map(({ count, template }) => `${count} ${template}`)).toEqual([
    "4 Caches are synced for *",
    "4 * could not be listed",
    "3 Failed pod=…: dial tcp …: refused",
    "1 Failed pod=…: dial tcp …: timeout",
    ...names.map((name) => `1 Starting ${name}`),
  ]);
  for (const { query, count, volume } of patterns) {
    expect([(await select(store, query)).count, volume.reduce((a, b) => a + b)]).toEqual([count, count]);
  }
});
