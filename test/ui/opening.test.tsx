// The first moments of the screen.
import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { isNarrow } from "../../src/output/cells.ts";
import { INCIDENT } from "../stories/support.ts";
import { show } from "./support.tsx";

const NEVER = new Promise(() => {});
const FIRST_ROW = /\n[^\n]*5 Story[^\n]*\n[^\n]*│▌/;

test("a diagnosis that is ready in time opens the list on its evidence", async () => {
  const user = await show(INCIDENT);
  await user.session.openOnHeadline(NEVER);
  expect(user.frame()).toMatch(/▌.*connection refused/);
  expect(user.frame()).not.toMatch(FIRST_ROW);
});

test("one that comes too late leaves the cursor alone", async () => {
  const user = await show(INCIDENT);
  await user.session.openOnHeadline(Promise.resolve());
  expect(user.frame()).toMatch(FIRST_ROW);
});

test("so does any key", async () => {
  const user = await show(INCIDENT);
  user.session.press({ name: "k" });
  await user.session.openOnHeadline(NEVER);
  expect(user.frame()).toMatch(FIRST_ROW);
});

test("and so does a query", async () => {
  const user = await show(INCIDENT, { query: "severity:info" });
  await user.session.openOnHeadline(NEVER);
  expect(user.frame()).toMatch(FIRST_ROW);
});

test("the screen's own glyphs need no Unicode tables, which are slow to load", () => {
  const files = readdirSync("src/ui", { recursive: true }).filter((name) => /\.tsx?$/.test(name));
  const glyphs = new Set(files.flatMap((name) => [...readFileSync(`src/ui/${name}`, "utf8")]));
  expect([...glyphs].filter((glyph) => !isNarrow(glyph))).toEqual(["\n"]);
});
