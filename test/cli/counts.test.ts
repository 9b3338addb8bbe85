import { expect, test } from "vitest";
import { countOf, jsonLines, sample } from "../support/command.ts";

test.each([["host"], ["program,severity"]])("counts by %s wait for a bundle's instances, and add up", (by) => {
  const matching = ["-q", "symptom:etcd-stall", sample("cluster")];
  const rows = jsonLines(["--count-by", by, ...matching]);
  expect(rows.length).toBeGreaterThan(1);
  expect(rows.reduce((total, { count }) => total + count, 0)).toBe(countOf(...matching));
});
