import { expect, test } from "vitest";
import { columnWidths, tableLines } from "../../src/output/table.ts";

test("wide characters keep the columns, and figures are set to the right", () => {
  const rows = [
    ["user", "count", "took"],
    ["日本語", "1,200", "1 min 2 s"],
    ["bob", "7", "-"],
  ];
  expect(tableLines(rows)).toEqual([
    "user    count       took",
    "日本語  1,200  1 min 2 s",
    "bob         7          -",
  ]);
});

test("the widest text gives way, and a figure never does", () => {
  const rows = [
    ["a", "b", "c"],
    ["1,234,567,890", "x".repeat(50), "short"],
  ];
  expect(tableLines(rows, { width: 30 })[1]).toBe("1,234,567,890  xxxxxxx…  short");
});

test("a cell can neither leave its row nor drive the terminal", () => {
  expect(tableLines([["a"], ["x\ny\x1b[2J"]])[1]).toBe("x y^[[2J");
});

test("no column is cut below its least width", () => {
  const columns = [
    { wanted: 40, least: 30 },
    { wanted: Number.POSITIVE_INFINITY, least: 0 },
  ];
  expect(columnWidths(columns, 42)).toEqual([30, 10]);
});
