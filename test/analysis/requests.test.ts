import { expect, test } from "vitest";
import { listRequests } from "../../src/analysis/requests.ts";
import { topRequests } from "../../src/analysis/top.ts";
import { readEvent } from "../../src/store/read-event.ts";
import { auditRecord, requestLine, select, slowRequest, storeOf } from "../support/logs.ts";

const listOf = async (logs) => listRequests(await select(await storeOf(logs))).result();

async function rowsOf(logs, { query = "", order = undefined, ...options } = {}) {
  const table = await topRequests(await select(await storeOf(logs), query), options).result();
  return Array.from(table.ordered(order), table.row);
}

const by = (username: string, more = {}) => ({ user: { username }, ...more });
const received = { stage: "RequestReceived", responseStatus: undefined };
const watch = { verb: "watch", requestURI: "/api/v1/pods?watch=true" };

const server =
  slowRequest(10, 900, { id: "a" }) +
  requestLine(10, "PUT", "/api/v1/namespaces/shop/pods/cart", "901ms", 200, "a") +
  requestLine(11, "GET", "/healthz", "1ms", 500, "b");
const audit = auditRecord("a", 9.1, 9.1, received) + auditRecord("a", 9.1, 10);

test("a trace, a request line and audit records with one id are one request", async () => {
  const list = await listOf([server, audit]);
  expect(list).toMatchObject({ count: 2, tracedOnly: false });
  expect(readEvent(list.slowest[0].trace).event.trace).toBeDefined();
  expect(Array.from(list.walk(), ({ record }) => readEvent(record).event.request)).toMatchObject([
    { user: "deployer", code: 200 },
    { code: 500 },
  ]);
  expect(await rowsOf([server, audit], { withWaits: true })).toMatchObject([
    { values: ["deployer"], count: 1, errors: 0, maxMs: 900, waits: [{ component: "etcd", share: 1 }] },
    { values: [null, "shopctl"], count: 1, errors: 1, query: "is:request user:(none) agent:shopctl" },
  ]);
  expect(await listOf(slowRequest(10, 900))).toMatchObject({ count: 1, tracedOnly: true });
});

test.each([
  ["is:trace", [["deployer"]]],
  ["NOT code:200", [["shopctl"]]],
  ["-user:deployer", [["shopctl"]]],
  ["code:(none)", []],
])("under %s a request is still described by its fullest record", async (query, values) => {
  expect((await rowsOf([server, audit], { query })).map((row) => row.values)).toEqual(values);
});

test("a request counts whatever stage it reached, and once if a second server logs it", async () => {
  const first =
    auditRecord("open", 1, 1, { ...watch, stage: "ResponseStarted" }) +
    auditRecord("closed", 1, 1, { ...watch, stage: "ResponseStarted" }) +
    auditRecord("hung", 2, 2, received) +
    auditRecord("proxied", 3, 3.5) +
    auditRecord("closed", 1, 300, watch);
  const rows = await rowsOf([first, auditRecord("proxied", 4, 4.4)]);
  expect(rows).toMatchObject([{ count: 4, peakPerSecond: 2, maxMs: 500, totalMs: 500 }]);
});

test("a client that sends one id again and again cannot hide its requests", async () => {
  const log = [1, 2, 3].map((at) => auditRecord("same", at, at, received) + auditRecord("same", at, at + 0.1)).join("");
  expect(await rowsOf(log)).toMatchObject([{ count: 3 }]);
});

test("thousands of requests are joined, each with its own trace", async () => {
  const both = (_, index: number) =>
    slowRequest(index, 600 + index, { id: `r${index}` }) +
    requestLine(index, "PUT", "/api/v1/pods", `${601 + index}ms`, 200, index % 3 ? `r${index}` : `other${index}`);
  const { count, slowest } = await listOf(Array.from({ length: 3000 }, both).join(""));
  expect(count).toBe(4000);
  expect(readEvent(slowest[0].trace).event).toMatchObject({
    request: { auditId: "r2999" },
    trace: { durationMs: 3599 },
  });
});

test("watches count, but not towards latency, and a group's query selects just its requests", async () => {
  const lines = Array.from({ length: 200 }, (_, index) =>
    requestLine(index, "PATCH", "/api/v1/pods/a", `${200 - index}ms`, 200, `r${index}`),
  );
  const log =
    lines.join("") +
    requestLine(300, "WATCH", "/api/v1/pods?watch=true", "5m", 200) +
    requestLine(301, "APPLY", "/api/v1/pods/a", "1ms", 200, "y");
  const rows = await rowsOf(log, { by: ["verb", "resource"] });
  expect(rows).toMatchObject([
    { values: ["PATCH", "pods"], count: 200, p50Ms: 100, p99Ms: 198, maxMs: 200 },
    { values: ["APPLY", "pods"], count: 1 },
    { values: ["WATCH", "pods"], count: 1, p99Ms: null },
  ]);
  for (const { query, count } of rows) expect((await select(await storeOf(log), query)).count).toBe(count);
});

test("buckets go by arrival and come in order, unless another is asked for", async () => {
  const log =
    auditRecord("a", 59, 61, by("slow")) +
    auditRecord("b", 62, 62.1, by("busy")) +
    auditRecord("c", 63, 63.1, by("busy"));
  const named = async (order) =>
    (await rowsOf(log, { everyMs: 60_000, order })).map(
      ({ time, values }) => `${new Date(time).getUTCMinutes()} ${values}`,
    );
  expect(await named(undefined)).toEqual(["0 slow", "1 busy"]);
  expect(await named("count")).toEqual(["1 busy", "0 slow"]);
});

test("groups that span many segments have exact figures", async () => {
  const padding = { note: "x".repeat(700) };
  const record = (_, at: number) =>
    auditRecord(`r${at}`, at / 10, at / 10 + (at + 1) / 1000, by(`u${at % 3}`, padding));
  const [row] = await rowsOf(Array.from({ length: 3000 }, record).join(""), { order: "max" });
  expect(row).toMatchObject({ values: ["u2"], count: 1000, p50Ms: 1500, p99Ms: 2970, maxMs: 3000, peakPerSecond: 4 });
  expect(row.volume(8).reduce((a, b) => a + b)).toBe(1000);
});
