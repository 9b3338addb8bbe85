import { expect, test } from "vitest";
import { parseQuery } from "../../src/query/grammar.ts";
import { Selection } from "../../src/query/selection.ts";
import { requestLine, storeOf } from "../support/logs.ts";

const apply = (second, took) =>
  `{"level":"warn","ts":"2026-03-04T10:00:${second}Z","msg":"apply request took too long","took":"${took}"}\n`;

test.each([
  ["etcd's lines", apply(10, "120ms") + apply(11, "2.1s")],
  [
    "requests, but not watches",
    requestLine(10, "WATCH", "/api/v1/pods?watch=true", "5m0s", 200, "a") +
      requestLine(11, "GET", "/x", "2s", 200, "b"),
  ],
])("a jump to what is slow stops at %s", async (_, log) => {
  const selection = new Selection(await storeOf([log]), parseQuery("", { fuzzy: false }), { facets: ["severity"] });
  await selection.until(() => selection.settled);
  expect(Array.from(selection.walk({ where: "slow" }), ({ ordinal }) => ordinal)).toEqual([1]);
});
