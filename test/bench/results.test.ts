import { expect, test } from "vitest";
import { attempt } from "../../bench/bench.ts";
import { namespaces } from "../../bench/checks.ts";
import { emptyTruth } from "../../bench/logs/truth.ts";
import { section } from "../../bench/tables.ts";

test("the worst gap comes first, whether of time or of memory", () => {
  const peer = { ms: 1000, peakBytes: 100e6 };
  const goals = { peer, timeGoal: 0.5, memoryGoal: 1 };

  const table = section("Jobs", [
    { job: "good", kaplore: { ms: 400, peakBytes: 90e6 }, ...goals },
    { job: "slow", kaplore: { ms: 600, peakBytes: 90e6 }, ...goals },
    { job: "big", kaplore: { ms: 400, peakBytes: 200e6 }, ...goals },
  ]);

  expect(table.trimEnd().split("\n").slice(-3)).toEqual([
    "| big | 400 ms | 1.00 s | 0.40 × | 0.50 × | 200 MB | 100 MB | 2.00 × | **no** (memory) |  |",
    "| slow | 600 ms | 1.00 s | 0.60 × | 0.50 × | 90 MB | 100 MB | 0.90 × | **no** (time) |  |",
    "| good | 400 ms | 1.00 s | 0.40 × | 0.50 × | 90 MB | 100 MB | 0.90 × | yes |  |",
  ]);
});

test("a wrong answer is a failure, and gets no figures", async () => {
  const input = { path: "", truth: { ...emptyTruth(), events: 5, namespaces: { shop: 3 } } };
  const output = Buffer.from('{"value":"shop","count":2}\n{"value":null,"count":3}\n');
  const measure = async () => {
    namespaces(output, input);
    return [{ job: "index", value: 1, unit: "ms" }];
  };

  const results = [];
  for await (const result of attempt("index", measure)) results.push(result);

  expect(results).toEqual([{ job: "index", problem: "the count of shop is 2, but should be 3" }]);
});
