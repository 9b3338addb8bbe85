import { writeFile } from "node:fs/promises";
import { afterEach, expect, test } from "vitest";
import { KEYMAP } from "../../src/ui/state/keymap.ts";
import { PLAIN } from "../../src/ui/text/style.ts";
import { closeAll, INCIDENT, open, tempLog } from "../stories/support.ts";
import { show } from "./support.tsx";

afterEach(closeAll);

const size = { columns: 80, rows: 24 };

test("findings spend their width on titles, and say when", async () => {
  const user = await show(INCIDENT, { size });
  user.presses("4");
  await user.sees("■   Webhook sidecar.cinder.example.net failed closed: 15 requests rejected");
  expect(user.frame()).toMatch(/─ critical · etcd-down .*─\n.*\n When +15:31:/);
});

test("a finding that is still going on has a glyph, not a word", async () => {
  const user = await show((await tempLog(["fine", "E the disk is full", "E the disk is full"])).path, { size });
  user.presses("4");
  await user.sees(/▌○→ +2 errors.*: the disk is full.*still going on/s);
});

test("many episodes do not push the advice out of sight", async () => {
  const { path } = await tempLog([]);
  const line = (minute) =>
    `E0226 04:${minute}:00.000000 1 authentication.go:74] "Unable to authenticate the request" err="invalid bearer token"\n`;
  await writeFile(path, [10, 20, 30, 40, 50].map(line).join(""));
  const user = await show(path, { size });
  user.presses("4");
  await user.sees(/When +04:10:00–04:50:00, in 5 episodes\n Next /);
});

test("4 leads from a finding's events back to all the findings, unless the query was edited", async () => {
  const user = await show(INCIDENT, { size });
  user.presses("4", "j", "enter");
  await user.sees("/ symptom:");
  user.presses("4");
  await user.sees(/findings in this log.*row 2\//s);
  user.presses("enter", "/", " severity:warning", "enter", "4");
  await user.sees("among the events that match");
});

test("the headline's hint gives way before its title does", async () => {
  const { frame } = await show(INCIDENT, { size: { columns: 96, rows: 24 } });
  expect(frame()).toMatch(/was refused +\+\d+: press 4/);
});

test.each([
  [24, "▆"],
  [45, "▄"],
])("at %i rows the timeline stays clear of the headline", async (rows, tallest) => {
  const { frame } = await show(INCIDENT, { size: { columns: 80, rows } });
  expect([...frame().split("\n")[2]].sort().at(-1)).toBe(tallest);
});

test("what was in flight gets the whole width, and its axis has a scale", async () => {
  const user = await show(INCIDENT, { size });
  user.presses("2");
  await user.sees("16.5 s");
  user.presses("i");
  await user.sees(/\n +In flight at .* \+[\d.]+ s ─/);
  expect(user.frame()).not.toContain("Tab panes");
});

test("the hint says what Enter will do, and / is explained just once", async () => {
  const user = await show(INCIDENT, { size });
  expect(user.frame().match(/\/ search/g)).toHaveLength(1);
  expect(user.frame()).toContain("Enter read");
  user.presses("s");
  await user.sees("Enter expand");
  user.presses("enter");
  await user.sees("Enter fold");
});

test("a file that is no log is not called healthy", async () => {
  const { path } = await tempLog([]);
  await writeFile(path, "milk\neggs\n");
  expect((await show(path, { size })).frame()).toContain("Is this a Kubernetes log?");
});

test("a few inputs are named in the title", async () => {
  const logs = await Promise.all(["cp1.log", "cp2.log"].map((name) => tempLog([name], name)));
  const user = await open(
    logs.map(({ path }) => path),
    size,
  );
  expect(user.lines()[0]).toContain("cp1.log, cp2.log");
});

test("many corrections give way to the count", async () => {
  const user = await show(INCIDENT, { size });
  user.presses("/", "conection refsued webhok", "enter");
  await user.sees(/conection → connection.*… · \d+ of [\d,]+/);
});

test("a notice that is still going on is not red", async () => {
  const log = await tempLog(["fine", "E the disk is full", "E the disk is full"]);
  const user = await show(log.path, { size: { columns: 120, rows: 24 } });
  user.presses("4");
  await user.sees("ongoing");
  const spans = user.patches().flatMap(({ lines }) => lines.flat());
  expect(spans.filter(({ text }) => /^ongoing|^still going/.test(text)).map(({ style }) => style)).toEqual([
    PLAIN,
    PLAIN,
  ]);
});

test("two pages of help hold every key, with no text cut", async () => {
  const user = await show(INCIDENT, { size });
  user.presses("?");
  await user.sees("Half a page");
  const first = user.frame();
  user.presses("pagedown");
  await user.sees("Queries");
  for (const { help } of Object.values(KEYMAP).flat()) expect(first + user.frame()).toContain(help);
});
