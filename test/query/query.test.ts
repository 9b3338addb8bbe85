import fc from "fast-check";
import { expect, test } from "vitest";
import { setBound, term, toggleValue, valueState } from "../../src/query/edit.ts";
import { parseQuery, QueryError } from "../../src/query/grammar.ts";
import { auditRecord, eventsIn, klog, requestLine, select, slowRequest, storeOf } from "../support/logs.ts";

const store = await storeOf(
  [
    klog("10:00:00", "Dial 10.0.0.1:443: Connection  Refused by Prometheus-operator", {
      letter: "W",
      source: "dispatcher.go:210",
    }),
    klog("10:00:01", '"allocated" service="shop/cart" note="Ünïcode percona-xtradb"', { source: "alloc.go:330" }),
    klog("10:00:02", '"allocated" service="shop/cart-api" err="service \\"x\\" gone from example.com"', {
      letter: "E",
      source: "alloc.go:330",
    }),
    slowRequest(60, 1000, { url: "/api/v1/namespaces/kube-system/leases/lock", id: "aa" }),
    requestLine(61, "WATCH", "/api/v1/pods?watch=true", "30s", 200, "aab"),
    requestLine(62, "POST", "/api/v1/namespaces/kube-public/pods", "250ms", 503),
    auditRecord("aa", 59, 63),
    klog("10:05:00", "etcd mechanic --flag 12345"),
  ].join(""),
);
const ordinals = async (query: string) =>
  Array.from((await select(store, query)).walk(), ({ ordinal }) => ordinal).join("");

test.each([
  ["", "01234567"],
  ["REFUSED", "0"],
  ['"connection refused"', "0"],
  ["üNÏ", "1"],
  ['"service \\"x\\""', "2"],
  ["10.0.0.1:443", "0"],
  ["alloc.go:330", "12"],
  ["--flag", "7"],
  ["allocated -gone", "1"],
  ['"operator I0304"', ""],
  ["severity:warning,error", "02"],
  ["severity:warn", "0"],
  ["component:service-ip", "12"],
  ["ns:kube-*", "35"],
  ["-ns:*", "047"],
  ["ns:shop,(none)", "012467"],
  ["source:alloc.go", "12"],
  ["input:a.log is:audit", "6"],
  ["verb:create", "5"],
  ["resource:leases", "3"],
  ["agent:shopctl", "345"],
  ["user:deployer", "6"],
  ["client:::1", "45"],
  ["code:5xx", "5"],
  ["code:2*", "46"],
  ["audit:aa", "36"],
  ["audit:aa*", "346"],
  ["took>1s", "46"],
  ["took>=1s -is:stream", "36"],
  ["took<=250ms", "5"],
  ["took<250ms", ""],
  ["-took>1s", "012357"],
  ["since:10:01 until:10:01:02", "345"],
  ["since:4m", "34567"],
  ['until:"2026-03-04 10:00:01"', "01"],
  ["since:2026-03-04T11:04:00+01:00", "7"],
  ["during:10:00:59.5", "346"],
  ["service=shop/cart", "1"],
  ["service=shop/*", "12"],
  ["service=*o*/*t", "1"],
  ["watch=true", "4"],
  ["watch=t*u*", "4"],
  ["verb=PUT", "3"],
  ["is:trace", "3"],
  ["is:request", "3456"],
  ['pattern:"allocated service=*"', "12"],
])("%s", async (query, expected) => expect(await ordinals(query)).toBe(expected));

test.each([
  ["promethues", ["prometheus"]],
  ["perconna", ["percona"]],
  ["etdc", ["etcd"]],
  ["refsed", ["refused"]],
  ["promeheuss", ["prometheus"]],
  ["refused", undefined],
  ["oom", undefined],
  ["panic", undefined],
  ["12346", undefined],
  ["10.0.0.2:443", undefined],
  ["zzqxjkwv", undefined],
])("the fuzzy word %s", async (word, found) => {
  const selection = await select(store, `~${word}`);
  expect(selection.corrections).toEqual(found ? [{ typed: word, found }] : []);
  expect(selection.count).toBe((await select(store, found?.[0] ?? word)).count);
});

test("any one mistake in a word is forgiven", () => {
  const word = "connection";
  const mistakes = [
    (at) => word.slice(0, at) + word.slice(at + 1),
    (at) => `${word.slice(0, at)}z${word.slice(at)}`,
    (at) => `${word.slice(0, at)}z${word.slice(at + 1)}`,
    (at) => word.slice(0, at) + word[at + 1] + word[at] + word.slice(at + 2),
  ];
  return fc.assert(
    fc.asyncProperty(fc.constantFrom(...mistakes), fc.nat(word.length - 2), async (mistake, at) => {
      expect(await ordinals(`~${mistake(at)}`)).toBe("0");
    }),
    { seed: 5, numRuns: 60 },
  );
});

test("a word that first occurs far down the log is not corrected to the typo above it", async () => {
  const filler = klog("10:00:00", `reconcilor ${"x".repeat(900)}`).repeat(3000);
  const selection = await select(await storeOf(filler + klog("10:00:01", "theReconcilers")), "~reconciler");
  expect([selection.corrections, selection.count]).toEqual([[], 1]);
});

test.each(["接続失敗", "שגיאה", "Größenfehler", "stanbul"])("%s is found far down the log", async (word) => {
  const filler = klog("10:00:00", "x".repeat(900)).repeat(3000);
  const log = await storeOf(filler + klog("10:00:01", "failed 接続失敗 שגיאה größenfehler İİİstanbul-a"));
  expect([(await select(log, `~${word}`)).count, (await select(log, word)).count]).toEqual([1, 1]);
});

test("a pair with many stars fails at once on a long value", async () => {
  const long = await storeOf(klog("10:00:00", `"saw" key="${"a".repeat(5000)}" other=${"a".repeat(5000)}`));
  for (const key of ["key", "other"]) expect((await select(long, `${key}=${"a*".repeat(12)}b`)).count).toBe(0);
});

test("ticked panes count the same by themselves as beside a term that every event passes", () => {
  const facets = ["severity", "component", "namespace", "input", "origin"];
  const ticks = [
    "severity:info",
    "-severity:error",
    "ns:shop,(none)",
    "-ns:kube-*",
    "component:http,etcd",
    "input:a.log",
  ];
  const countsOf = async (query: string) => {
    const selection = await select(store, query, { facets });
    return [selection.count, ...facets.map((field) => Object.fromEntries(selection.counts(field)))];
  };
  return fc.assert(
    fc.asyncProperty(fc.subarray(ticks), async (terms) => {
      expect(await countsOf(terms.join(" "))).toEqual(await countsOf(`${terms.join(" ")} -nowhere`));
    }),
    { seed: 12, numRuns: 60 },
  );
});

test("a pane's counts obey every term but its own", async () => {
  const selection = await select(store, "ns:shop severity:info", { facets: ["namespace", "severity"] });
  expect(eventsIn(selection)).toHaveLength(2);
  expect(Object.fromEntries(selection.counts("severity"))).toEqual({ info: 2, error: 1 });
  expect(Object.fromEntries(selection.counts("namespace"))).toEqual({
    shop: 2,
    "kube-system": 1,
    "kube-public": 1,
    null: 2,
  });
});

test.each([
  ["took>1", "unit"],
  ['re:"("', "group"],
  ["severity:loud", "info, warning"],
  ["since:25:00", "a time"],
  ["since:2026-02-30", "a time"],
  ['"open', "never closed"],
  ["ns:", "a value"],
])("%s is pointed at", (bad, reason) => {
  const read = () => parseQuery(`fine ${bad}`, { fuzzy: false });
  expect(read).toThrow(reason);
  expect(read).toThrow(expect.objectContaining({ start: 5, end: 5 + bad.length }));
});

test("any text is a query or a QueryError", () => {
  fc.assert(
    fc.property(fc.string({ unit: fc.constantFrom(...'"\\-~:=,* a1(', "ns", "re", "took>", "since") }), (text) => {
      try {
        for (const { start, end } of parseQuery(text, { fuzzy: true }).terms)
          expect(text.slice(start, end).trim()).not.toBe("");
      } catch (error) {
        expect(error).toBeInstanceOf(QueryError);
      }
    }),
    { seed: 6, numRuns: 1000 },
  );
});

test("any value from a log stays one value in a query", () => {
  fc.assert(
    fc.property(fc.string({ minLength: 1 }), (value) => {
      expect(parseQuery(term("user", value), { fuzzy: true }).terms).toMatchObject([
        { field: "user", values: [value], negated: false },
      ]);
    }),
    { seed: 7, numRuns: 500 },
  );
});

test("panes edit the query and leave the rest as typed", () => {
  const ticked = toggleValue(toggleValue('ns:a "x  y"', "namespace", null, "tick"), "severity", "info", "exclude");
  expect(ticked).toBe('ns:a,(none) "x  y" -severity:info');
  expect([valueState(ticked, "namespace", "a"), valueState(ticked, "severity", "info")]).toEqual([
    "ticked",
    "excluded",
  ]);
  expect(toggleValue("ns:a x", "namespace", "a", "exclude")).toBe("x -ns:a");
  expect(setBound("since:1m x", "since", "10:00")).toBe("since:10:00 x");
});
