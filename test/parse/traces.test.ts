import fc from "fast-check";
import { expect, test } from "vitest";
import { clockAt, eventOf, eventsOf, klog } from "../support/logs.ts";

const trace = (when: string, ...lines: string[]) =>
  klog(when, lines.map((line) => `Trace[42]: ${line}`).join("\n"), { source: "trace.go:236" });
const placed = (items) =>
  items.map(({ name, offsetMs, durationMs, children }) => [
    name,
    offsetMs,
    durationMs,
    ...(children ? [placed(children)] : []),
  ]);

const UPDATE = trace(
  "10:15:02.100400",
  '"Update" accept:application/json, */*,audit-id:0a1b,client:::1,resource:pods,url:/api/v1/namespaces/shop/pods/cart-0,user-agent:shopctl/v2 (linux/amd64),verb:PUT (04-Mar-2025 10:15:01.200) (total time: 900ms):',
  '---"Conversion done" 50ms (10:15:01.250)',
  '["GuaranteedUpdate etcd3" key:/pods/shop/cart-0,type:*core.Pod 850ms (10:15:01.250)',
  ' ---"Txn call completed" 600ms (10:15:01.900)]',
  '---"Writing http response done" 199ms (10:15:02.100)',
  "[900.41ms] [900.41ms] END",
);

test("a step ends at its clock, and a span ends with its last step", async () => {
  const event = await eventOf(UPDATE);
  expect(placed(event.trace.children)).toEqual([
    ["Conversion done", 0, 50],
    ["GuaranteedUpdate etcd3", 50, 650, [["Txn call completed", 100, 600]]],
    ["Writing http response done", 701, 199],
  ]);
  expect(event).toMatchObject({ time: "2025-03-04T10:15:02.100400", component: "etcd", namespace: "shop" });
  expect(event.trace).toMatchObject({
    start: "2025-03-04T10:15:01.200",
    unaccountedMs: 1.41,
    fields: { accept: "application/json, */*" },
  });
  expect(event.request).toEqual({
    verb: "PUT",
    resource: "pods",
    name: "cart-0",
    url: "/api/v1/namespaces/shop/pods/cart-0",
    client: "::1",
    userAgent: "shopctl/v2 (linux/amd64)",
    auditId: "0a1b",
    durationMs: 900.41,
  });
});

test("a webhook inside a storage span is admission's time, not etcd's", async () => {
  const event = await eventOf(
    trace(
      "10:00:01.000",
      '"Update" url:/api/v1/nodes/a,verb:PUT (04-Mar-2026 10:00:00.000) (total time: 1000ms):',
      '["GuaranteedUpdate etcd3" key:/minions/a 1000ms (10:00:00.000)',
      ' ---"About to Encode" 990ms (10:00:00.990)]',
      '["Call validating webhook" webhook:guard.example.com,resource:/v1, Resource=nodes 995ms (10:00:00.005)]',
      "[1s] [1s] END",
    ),
  );
  expect(event).toMatchObject({ component: "admission", namespace: null });
  expect(event.trace.children[1]).toMatchObject({ estimated: true, fields: { resource: "/v1, Resource=nodes" } });
});

test("up to 1.25, a webhook call is a trace of its own, so a write's wait is not put down to etcd", async () => {
  const request = trace(
    "10:00:01.002",
    '"Create" url:/api/v1/namespaces/shop/pods (04-Mar-2026 10:00:00.000) (total time: 1002ms):',
    '---"Object stored in database" 1001ms (10:00:01.002)',
  );
  const call = trace(
    "10:00:01.000",
    '"Call validating webhook" webhook:guard.example.com (04-Mar-2026 10:00:00.001) (total time: 999ms):',
  );
  expect((await eventsOf(call + request)).map(({ component }) => component)).toEqual(["admission", "storage"]);
});

test("1.13 names the URL and has no END", async () => {
  const event = await eventOf(
    trace(
      "10:15:02.112400",
      '"List /api/v1/namespaces/shop/pods" (started: 2019-03-04 10:15:01.2 +0000 UTC m=+88.1) (total time: 912.4ms):',
      "[700.1ms] [700ms] Listing from storage done",
      "[912.3ms] [212.2ms] Writing http response done count:40",
    ),
  );
  expect(event).toMatchObject({
    time: "2019-03-04T10:15:02.112400",
    namespace: "shop",
    request: { verb: "LIST", durationMs: 912.4 },
  });
  expect(placed(event.trace.children)).toEqual([
    ["Listing from storage done", 0.1, 700],
    ["Writing http response done", 700.1, 212.2],
  ]);
  expect(event.trace.children[1].fields).toEqual({ count: "40" });
});

test("1.19 to 1.21 print 00 for a step's seconds", async () => {
  const event = await eventOf(
    trace(
      "13:53:58.300",
      '"List" url:/api/v1/pods (04-Mar-2021 13:53:55.530) (total time: 2770ms):',
      '---"Listing from storage done" 2133ms (13:53:00.664)',
      '---"Writing http response done" 636ms (13:53:00.300)',
    ),
  );
  expect(placed(event.trace.children)).toEqual([
    ["Listing from storage done", 1, 2133],
    ["Writing http response done", 2134, 636],
  ]);
});

test("a trace may cross midnight at New Year", async () => {
  const event = await eventOf(
    trace(
      "0101 00:00:00.400",
      '"Get" url:/api/v1/nodes/a (31-Dec-2024 23:59:59.600) (total time: 800ms):',
      '---"About to write a response" 800ms (00:00:00.400)',
    ),
  );
  expect([event.time, event.trace.start, placed(event.trace.children)]).toEqual([
    "2025-01-01T00:00:00.400000",
    "2024-12-31T23:59:59.600",
    [["About to write a response", 0, 800]],
  ]);
});

test("a JSON log's trace has clocks in the server's zone, and times in UTC", async () => {
  const msg = UPDATE.slice(UPDATE.indexOf("Trace[")).trimEnd();
  const event = await eventOf(
    `${JSON.stringify({ ts: Date.parse("2025-03-04T10:15:02.100+05:30") + 0.4, caller: "trace/trace.go:236", msg, v: 0 })}\n`,
  );
  expect(event).toMatchObject({
    format: "json",
    time: "2025-03-04T04:45:02.100400+00:00",
    trace: { start: "2025-03-04T04:45:01.200+00:00" },
  });
});

test("nesting past the limit is flattened, and loses no item", async () => {
  const spans = Array.from({ length: 5000 }, () => '["a" 900ms (10:00:00.000)');
  const event = await eventOf(
    trace("10:00:01.000", '"Deep" (04-Mar-2026 10:00:00.000) (total time: 1000ms):', ...spans),
  );
  expect(JSON.stringify(event.trace).match(/"span"/g)).toHaveLength(5000);
});

const name = fc.stringMatching(/^[A-Z][a-z]{1,8}( [a-z[\]()]{1,6}){0,2}$/);
const { items } = fc.letrec((tie) => ({
  items: fc.array(fc.record({ name, children: fc.option(tie("items"), { nil: undefined, maxDepth: 3, freq: 2 }) }), {
    maxLength: 3,
  }),
}));
const shape = (tree) => tree.map(({ name, children }) => ({ name, children: children && shape(children) }));

function printed(tree, depth = 0): string[] {
  return tree.flatMap(({ name, children }) => {
    const lines = [
      `${" ".repeat(depth)}${children ? "[" : "---"}"${name}" key:a,b (c) 5ms (${clockAt(1.5)})`,
      ...printed(children ?? [], depth + 1),
    ];
    return children ? [...lines.slice(0, -1), `${lines.at(-1)}]`] : lines;
  });
}

test("any tree is read back, intact or collapsed", () =>
  fc.assert(
    fc.asyncProperty(items, async (tree) => {
      const text = trace(
        clockAt(2),
        `"Get" (04-Mar-2026 ${clockAt(1)}) (total time: 1000ms):`,
        ...printed(tree),
        "[1s] [1s] END",
      );
      for (const form of [text, text.replace(/\s+/g, " ")])
        expect(shape((await eventOf(form)).trace.children)).toEqual(shape(tree));
    }),
    { seed: 1, numRuns: 60 },
  ));

test.each([
  ["a character after a step's clock", UPDATE.replace("(10:15:01.900)]", "(10:15:01.900))]")],
  ["a total of too many digits", UPDATE.replace("[900.41ms] [", "[900000000000000000000.41ms] [")],
])("a trace with %s keeps its own length", async (_, damaged) => {
  const event = await eventOf(damaged);
  expect(Math.round(event.request.durationMs)).toBe(900);
  expect(JSON.stringify(event.trace)).not.toContain("null");
});
