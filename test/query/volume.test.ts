import { expect, test } from "vitest";
import { clockAt, klog, select, storeOf } from "../support/logs.ts";

// One event every 10 ms for 100 s, in about ten segments. The 7,000th is an error.
const event = (_, index: number) => klog(clockAt(index / 100), "x".repeat(950), { letter: index === 7000 ? "E" : "I" });
const store = await storeOf(Array.from({ length: 10_000 }, event).join(""));
const { start } = store.timeRange();
const selection = await select(store, "", { facets: ["severity"] });

test.each([2, 5, 40])("a timeline of %i bins has every event, and the error where it happened", (bins) => {
  const { info, error } = selection.histogram(start, start + 100_000, bins);
  expect(info.reduce((all, count) => all + count)).toBe(9999);
  expect(error.indexOf(1)).toBe(Math.floor(0.7 * bins));
  for (const count of info) expect(Math.abs(count - 10_000 / bins)).toBeLessThanOrEqual(2);
});
