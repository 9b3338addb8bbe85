import fc from "fast-check";
import { expect, test } from "vitest";
import { exactly, joinQueries, setBound, toggleValue, valueState } from "../../src/query/edit.ts";
import { parseQuery } from "../../src/query/grammar.ts";
import { nearMissText } from "../../src/query/near-misses.ts";
import { auditRecord, eventsIn, klog, requestLine, select, slowRequest, storeOf } from "../support/logs.ts";

const store = await storeOf(
  [
    klog("10:00:00", "plum (ripe) or pear, no such host: gone", { letter: "E" }),
    klog("10:00:01", '"fig" pod="orchard/picker" tries=3'),
    slowRequest(2, 1500),
    requestLine(3, "GET", "/api/v1/namespaces/orchard/pods/plum", "2ms", 404),
    requestLine(4, "WATCH", "/api/v1/pods?watch=true", "30s", 200),
    auditRecord("a", 5, 5.1, { user: { username: "bob@example.com" }, responseStatus: { code: 403 } }),
    auditRecord("b", 6, 8, { verb: "get", objectRef: { name: "cart" }, responseStatus: { code: 500 } }),
  ].join(""),
);
const events = eventsIn(await select(store));
const linesOf = async (query: string, options = {}) =>
  eventsIn(await select(store, query, options)).map(({ line }) => line);

/** Each term, with a test of a printed event that shares no code with the engine. */
const TERMS = {
  plum: (event) => JSON.stringify(event).includes("plum"),
  '"or pear"': (event) => event.message.includes("or pear"),
  "re:^[IE]0304.*(fig|pear)": (event) => /fig|pear/.test(event.message),
  "severity:error": (event) => event.severity === "error",
  "severity:info,warning": (event) => event.severity !== "error",
  "ns:shop": (event) => event.namespace === "shop",
  "ns:(none)": (event) => event.namespace === null,
  "verb:GET": (event) => event.request?.verb === "GET",
  "name:cart": (event) => event.request?.name === "cart",
  "code>=404": (event) => event.request?.code >= 404,
  "code!=403": (event) => event.request?.code > 0 && event.request.code !== 403,
  "code=403": (event) => event.request?.code === 403,
  "took>1s": (event) => event.request?.durationMs > 1000,
  "is:audit": (event) => event.format === "audit",
  "is:write": (event) => event.request?.verb === "PUT",
  "audit:a,(none)": (event) => [undefined, "a"].includes(event.request?.auditId),
  "tries>2": (event) => event.fields.tries > 2,
  "objectRef.name=cart": (event) => event.fields.objectRef?.name === "cart",
  "since:10:00:03": (event) => event.time.slice(11, 19) >= "10:00:03",
};

/** Brackets are written only where they are needed, or at random. `binding` is 0 for OR, 1 for AND, and else 2. */
const bracketed = ({ text, binding }, least: number) => (binding < least ? `(${text})` : text);
const { tree } = fc.letrec((tie) => ({
  tree: fc.oneof({ maxDepth: 4 }, tie("term"), tie("not"), tie("and"), tie("or"), tie("group")),
  term: fc.tuple(fc.constantFrom(...Object.keys(TERMS)), fc.boolean()).map(([text, minus]) => ({
    text: minus ? `-${text}` : text,
    binding: 2,
    passes: (event) => TERMS[text](event) !== minus,
  })),
  not: tie("tree").map((a) => ({ text: `NOT ${bracketed(a, 2)}`, binding: 2, passes: (event) => !a.passes(event) })),
  and: fc.tuple(tie("tree"), fc.constantFrom(" ", " AND "), tie("tree")).map(([a, word, b]) => ({
    text: bracketed(a, 1) + word + bracketed(b, 1),
    binding: 1,
    passes: (event) => a.passes(event) && b.passes(event),
  })),
  or: fc.tuple(tie("tree"), tie("tree")).map(([a, b]) => ({
    text: `${a.text} OR ${b.text}`,
    binding: 0,
    passes: (event) => a.passes(event) || b.passes(event),
  })),
  group: fc.oneof(tie("and"), tie("or")).map((a) => ({ ...a, text: `( ${a.text})`, binding: 2 })),
}));
const linesPassing = (passes) => events.filter(passes).map(({ line }) => line);

test("any query finds what a naive evaluator does", () =>
  fc.assert(
    fc.asyncProperty(tree, async ({ text, passes }) => {
      // A user's expression needs a worker, which is slow to start for each case.
      fc.pre(!text.includes("re:") || text.length < 60);
      const selection = await select(store, text, { facets: ["severity", "namespace", "verb"] });
      expect(eventsIn(selection).map(({ line }) => line)).toEqual(linesPassing(passes));
      expect(selection.count).toBe(linesPassing(passes).length);
    }),
    { seed: 13, numRuns: 400 },
  ));

test("joining two queries, or making one exact, keeps what each means", () =>
  fc.assert(
    fc.asyncProperty(tree, tree, async (a, b) => {
      const expected = linesPassing((event) => a.passes(event) && b.passes(event));
      expect(await linesOf(joinQueries(exactly(a.text), b.text))).toEqual(expected);
    }),
    { seed: 14, numRuns: 150 },
  ));

test.each([
  ["(ripe)", [1]],
  ["(plum)", []],
  ["plum (ripe) or pear", [1]],
  ["ripe) or", [1]],
  ["(ripe or", [1]],
  ["(plum or", []],
  ["host: gone", [1]],
  ["(total time: 1500ms):", [3]],
  ["(severity:error)", [1, 9]],
  ["-(plum pear) -is:request", [2]],
  ["NOT(plum OR is:request)", [2]],
  ['"OR" pear', [1]],
])("the brackets and words of %s", async (query, lines) => expect(await linesOf(query)).toEqual(lines));

test.each([
  ["a OR", 2, "after it"],
  ["AND a", 0, "before it"],
  ["a OR OR b", 2, "column 3"],
  ["x (a OR b", 2, "never closed"],
  ["a OR b) c", 6, "closes nothing"],
  ["a OR ()", 5, "nothing between"],
  ["a OR code>x", 5, "whole number"],
  ["(a OR is:x*)", 6, "expected trace"],
  [`${"NOT ".repeat(5000)}a`, 404, "nested"],
])("a broken query points at its fault: %#", (query, start, reason) => {
  expect(() => parseQuery(query, { fuzzy: false })).toThrow(
    expect.objectContaining({ start, message: expect.stringContaining(reason) }),
  );
});

test("panes edit only the clauses that every match must pass", async () => {
  expect(toggleValue("plum OR ns:shop", "namespace", "x", "tick")).toBe("(plum OR ns:shop) ns:x");
  expect(toggleValue("a AND NOT ns:x AND b", "namespace", "x", "exclude")).toBe("a b");
  expect(toggleValue("(a OR b) took>", "agent", "x)", "tick")).toBe('(a OR b) agent:"x)" took>');
  expect(valueState("plum OR ns:shop", "namespace", "shop")).toBeUndefined();
  expect(setBound("since:1m OR a", "since", "10:00")).toBe("(since:1m OR a) since:10:00");
  const selection = await select(store, "(ns:shop OR ns:x) code>=400", { facets: ["namespace", "code"] });
  expect(Object.fromEntries(selection.counts("namespace"))).toEqual({ shop: 2, orchard: 1 });
});

test("fuzzy words and highlights work inside OR, but not under NOT", async () => {
  const selection = await select(store, "(~pickre OR pear) NOT (ripe orchard)");
  expect(selection.count).toBe(2);
  expect(selection.highlights("ripe pear picker")).toEqual([
    [5, 9],
    [10, 16],
  ]);
  expect(parseQuery("a NOT (b -c)", { fuzzy: true }).terms.map(({ kind }) => kind)).toEqual(["fuzzy", "text", "fuzzy"]);
});

test.each([
  ["usr:bob", "for usr:bob, did you mean user:bob?"],
  ["user:bob", "for user:bob, did you mean user:bob@example.com?"],
  ["ns:shpo OR verb:LIST", "for ns:shpo, did you mean ns:shop?"],
  ["status>=400", "for status>=400, did you mean code>=400?"],
  ["user=deployer", "for user=deployer, did you mean user:deployer?"],
  ["ns!=shop", "for ns!=shop, did you mean -ns:shop?"],
  ["code:403 || code:404", "for ||, did you mean OR?"],
  ["code:403 code:404", "for code:403 code:404, did you mean code:403 OR code:404?"],
  ["user: deployer", "for user: deployer, did you mean user:deployer?"],
  ["code:402", ""],
  ["user:deployer plum", ""],
  ["10.0.0.1:443", ""],
])("the near miss %s", async (query, text) => {
  expect((await select(store, query)).findNearMisses().map(nearMissText).join()).toBe(text);
});
