// Whatever is shown can be found by typing it.
import fc from "fast-check";
import { expect, test } from "vitest";
import { inQuotes, term } from "../../src/query/edit.ts";
import { auditRecord, eventOf, klog, requestLine, select, storeOf } from "../support/logs.ts";

const countIn = async (log: string, query: string) =>
  (await select(await storeOf(log + klog("11:00:00", "-")), query)).count;
const asciiOnly = (json: string) =>
  json.replace(/[&<>'\x80-\uffff]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);
const zap = (fields) => `${JSON.stringify({ level: "info", ts: "2026-03-04T10:00:00Z", msg: "saw", ...fields })}\n`;

test("a value is found as text, as a field and as a pair, in either case, however JSON escaped it", () =>
  fc.assert(
    fc.asyncProperty(
      fc.string({ unit: fc.constantFrom(..."ab&<'\"\\/ \u00a0éÉσЖ接😀(="), minLength: 1, maxLength: 6 }),
      fc.boolean(),
      async (middle, isEscaped) => {
        const username = `q${middle}z`;
        const record = auditRecord("a", 1, 2, { user: { username } });
        const typed = username.toUpperCase().replaceAll("\u00a0", " ");
        const log = isEscaped ? asciiOnly(record) : record;
        for (const query of [inQuotes(typed), term("user", typed), `user.username=${inQuotes(typed)}`]) {
          expect([query, await countIn(log, query)]).toEqual([query, 1]);
        }
      },
    ),
    { seed: 12, numRuns: 120 },
  ));

const listed = asciiOnly(auditRecord("a", 1, 2, { verb: "list", requestURI: "/api/v1/pods?limit=500&watch=false" }));

test.each([
  [klog("10:00:00", 'timeout: method=GET URI="/api/v1/pods?a=1" audit-ID="x"'), 'URI="/api/v1/pods?a=1"'],
  [klog("10:00:00", 'timeout: method=GET URI="/api/v1/pods?a=1" audit-ID="x"'), "uri=/api/*/pods?a=1"],
  [klog("10:00:00", '"failed" err="one\\ntwo"'), '"one two"'],
  [klog("10:00:00", '"failed" err="one\\ntwo"'), 'err="one\\ntwo"'],
  [klog("10:00:00", "ΟΔΥΣΣΕΑΣ"), "οδυσσεας"],
  [klog("10:00:00", "οδυσσεας"), "ΟΔΥΣΣΕΑΣ"],
  [klog("10:00:00", '"saw" city="МОСКВА"'), "city=москва"],
  [klog("10:00:00", "ring\x07ing"), "ring^Ging"],
  [listed, "limit=500&watch=false"],
  [listed, "watch=false"],
  [listed, 're:"500&watch"'],
  [listed, '"verb":"list"'],
  [listed, '"list /api/v1/pods"'],
  [listed, "sourceIPs=10.0.0.7"],
  [auditRecord("a", 1, 2), "shop/cart"],
  [zap({ pod: { name: "cart", namespace: "shop" } }), "shop/cart"],
  [zap({ spent: "1.5s" }), "spent>1s"],
])("%s is found by %s", async (log, query) => expect(await countIn(log, query)).toBe(1));

test("a long run of backslashes is searched at once", async () => {
  expect(await countIn(klog("10:00:00", `a${"\\".repeat(500_000)}`), inQuotes("a\\ b"))).toBe(0);
});

test("an audit id with many stars fails at once", async () => {
  expect(await countIn(auditRecord("a".repeat(5000), 1, 2), `audit:${"a*".repeat(12)}b`)).toBe(0);
});

test.each([
  ["verb:PATCH", 2],
  ["verb:APPLY", 1],
  ["verb:delete", 2],
  ["verb:deletecollection", 1],
])("%s finds %i", async (query, count) => {
  const requests = [
    ["PATCH", "/api/v1/nodes/a"],
    ["APPLY", "/api/v1/nodes/a"],
    ["DELETE", "/api/v1/nodes/a"],
    ["DELETE", "/api/v1/nodes"],
  ];
  expect(await countIn(requests.map(([verb, url]) => requestLine(1, verb, url, "1ms", 200)).join(""), query)).toBe(
    count,
  );
});

test.each([
  ["watch=True", "WATCH"],
  ["watch=1&limit=1", "WATCH"],
  ["watch=False", "LIST"],
  ["watch=0&limit=1", "LIST"],
  ["watchful=true", "LIST"],
])("a GET with %s is a %s", async (parameters, verb) => {
  expect((await eventOf(requestLine(1, "GET", `/api/v1/pods?${parameters}`, "1ms", 200))).request.verb).toBe(verb);
});

test("a request line is read by its keys, in any order, and never from inside a value", () => {
  const pairs = [
    'verb="POST"',
    'URI="/api/v1/pods"',
    'latency="2ms"',
    'userAgent="a resp=500 srcIP=\\"x\\" audit-ID="',
    'contentType="application/json"',
    'audit-ID="id"',
    'srcIP="10.0.0.7:1"',
    "resp=201",
  ];
  return fc.assert(
    fc.asyncProperty(fc.shuffledSubarray(pairs, { minLength: pairs.length }), async (shuffled) => {
      const { request } = await eventOf(klog("10:00:00", `"HTTP" ${shuffled.join(" ")}`));
      expect(request).toMatchObject({ verb: "POST", durationMs: 2, auditId: "id", client: "10.0.0.7", code: 201 });
    }),
    { seed: 15, numRuns: 40 },
  );
});
