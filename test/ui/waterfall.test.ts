import { expect, test } from "vitest";
import { waterfall } from "../../src/ui/draw/waterfall.ts";
import { textOf, widthOf } from "../../src/ui/text/line.ts";

const step = (name, offsetMs, durationMs) => ({ kind: "step", name, offsetMs, durationMs, fields: {} });
const span = (name, offsetMs, durationMs, rest) => ({ ...step(name, offsetMs, durationMs), kind: "span", ...rest });
const trace = (unaccountedMs, ...children) => ({ name: "Patch", durationMs: 1000, unaccountedMs, children });
const drawn = (of, width = 100) => waterfall(of, width).map(textOf);

test("the slowest step is the innermost of those that cover the same time", () => {
  const storage = span("GuaranteedUpdate etcd3", 0, 995, { children: [step("Txn call completed", 5, 990)] });
  const rows = drawn(trace(0, storage, step("Object stored in database", 0, 1000)));
  expect(rows.filter((row) => row.includes("← slowest"))).toEqual([
    expect.stringMatching(/│ └ Txn call completed.*99%/),
  ]);
});

test("a webhook is blamed before the storage span that waited for it", () => {
  const storage = span("GuaranteedUpdate etcd3", 0, 1000, { children: [step("About to Encode", 0, 998)] });
  const call = span("Call mutating webhook", 1, 995, { fields: { webhook: "policy.example" } });
  expect(drawn(trace(0, storage, call)).find((row) => row.includes("← slowest"))).toContain("policy.example");
});

test("bars lie where their items ran, and the rest of the time is shown as such", () => {
  const [whole, early, rest] = drawn(trace(750, step("Decoded", 0, 250)));
  expect(early.indexOf("▆")).toBe(whole.indexOf("▆"));
  expect(early.match(/▆/g).length / whole.match(/▆/g).length).toBeCloseTo(0.25, 1);
  expect(rest.lastIndexOf("░")).toBe(whole.lastIndexOf("▆"));
  expect(rest).toMatch(/not in any step.*750 ms +75% ← slowest/);
});

test("an estimate looks like one, and a webhook is named", () => {
  const call = span("Call mutating webhook", 0, 1000, { estimated: true, fields: { webhook: "policy.example" } });
  expect(drawn(trace(0, call))[1]).toMatch(/Call mutating webhook policy.example ▒+ +~1.00 s/);
});

test.each([36, 55, 200])("fits in %i columns", (width) => {
  const rows = waterfall(trace(500, step("x".repeat(300), 0, 500)), width);
  expect(Math.max(...rows.map(widthOf))).toBeLessThanOrEqual(width);
});

test("a webhook's name is not what a narrow tree cuts", () => {
  const call = span("Call validating webhook", 0, 1000, { fields: { webhook: "verify.heron.example.net" } });
  expect(drawn(trace(0, call), 54)[1]).toContain("└ verify.heron.example.net ");
});

test("a trace with no steps blames none", () => {
  expect(drawn(trace(1000))).toEqual([expect.stringMatching(/^Patch +▆+ +1.00 s *$/)]);
});

test("a narrow tree keeps its durations whole, and names the slowest step", () => {
  const long = { ...trace(0, step("Txn call completed", 0, 72_000)), durationMs: 72_000 };
  expect(drawn(long, 54)[1]).toMatch(/ 1m12s ← slowest$/);
});
