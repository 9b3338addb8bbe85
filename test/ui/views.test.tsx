import { afterEach, expect, test, vi } from "vitest";
import { widthOf } from "../../src/ui/text/line.ts";
import { MATCH } from "../../src/ui/text/style.ts";
import { closeAll, INCIDENT, tempLog } from "../stories/support.ts";
import { show } from "./support.tsx";

afterEach(closeAll);

const MESSAGES = [
  '"Synced" pod="shop/cart-0"',
  '"Synced" pod="shop/cart-1"',
  'E "Failed to sync" pod="shop/cart-2"',
  'E "Failed to sync" pod="billing/ledger-0"',
  "W the disk is nearly full",
];

const small = async (options) => show((await tempLog(MESSAGES)).path, options);

test("the first screen names the server and its worst trouble", async () => {
  const { frame } = await show(INCIDENT);
  expect(frame()).toMatch(/^ incident.log · kube-apiserver v1\.30\.3 · .*1,012 events\n ■ etcd .*was unreachable/);
});

test("a pane's counts obey every term but its own", async () => {
  const { frame } = await small({ query: "ns:shop" });
  expect(frame()).toMatch(/○ error +1 .*○ warning +0 .*○ info +2 .*● shop +3 .*○ billing +1 /s);
  expect(frame()).toContain("3 of 5");
});

test("a pane is narrowed fuzzily", async () => {
  const user = await small();
  user.presses("tab", "tab", "tab", "/", "biling", "enter", "space");
  await user.sees(/\/ ns:billing +1 of 5/);
  expect(user.frame()).not.toMatch(/○ shop/);
});

test("context brings hidden events back, and marks the matches", async () => {
  const user = await small({ query: "severity:error" });
  expect(user.frame()).not.toContain("nearly full");
  user.presses("c");
  await user.sees(/│ 04:19.*Synced.*│▌04:19.*Failed.*│•04:19.*Failed.*│ 04:19.*nearly full/s);
});

test("a term that cannot be read is explained as it is typed", async () => {
  const user = await small();
  user.types("/took>soon");
  await user.sees("expected a duration");
});

test("the end of a long event is in reach, sideways and in the detail pane", async () => {
  const user = await show((await tempLog([`${"word ".repeat(150)}FINIS`])).path);
  expect(user.frame()).not.toContain("FINIS");
  user.presses("enter");
  await user.sees("FINIS");
  user.presses("escape", ...new Array(50).fill("right"));
  await user.sees(/▌04:19.*FINIS/);
});

test("the end of an enormous event is in reach too", async () => {
  const user = await show((await tempLog([`${"word 日本 ".repeat(220_000)}FINIS`])).path);
  user.presses("enter", "G");
  await user.sees(/F\s*I\s*N\s*I\s*S/);
});

test("requests are grouped, and a group opens its events", async () => {
  const user = await show(INCIDENT);
  user.presses("2");
  await user.sees(/▌15:31:35.000 +16.5 s.*only those slow enough to be traced/s);
  user.presses("b", "b");
  await user.sees(/▌POST configmaps +19 /);
  user.presses("enter", "1");
  await user.sees(/verb:POST resource:configmaps +19 of/);
});

test("patterns fold values away, and x hides one", async () => {
  const user = await small();
  user.presses("3");
  await user.sees("5 events in 3 patterns");
  user.presses("o");
  await user.sees(/▌ +1 +W .*nearly full/);
  user.presses("x");
  await user.sees("4 events in 2 patterns");
});

test("findings obey the query, and one can be copied", async () => {
  const user = await show(INCIDENT, { query: "component:admission" });
  user.presses("4");
  await user.sees(/▌■ +Webhook.*Next /s);
  user.presses("y");
  await user.sees("Sent to the clipboard");
  expect(user.copied).toEqual([expect.stringMatching(/^Webhook.*\nWhen .*\nNext /)]);
});

test.each([
  [40, 12],
  [70, 14],
  [80, 24],
  [100, 70],
])("every view fills %i×%i, and no more", async (columns, rows) => {
  const user = await show(INCIDENT, { size: { columns, rows } });
  for (const keys of [["s", "t"], ["i"], ["shift+tab"], ["2"], ["b"], ["3"], ["4"], ["5"], ["+"], ["?"]]) {
    user.presses(...keys);
    await expect.poll(() => user.session.isBusy).toBe(false);
    const patches = user.patches();
    expect(Math.max(...patches.map(({ y, lines }) => y + lines.length))).toBe(rows);
    expect(Math.max(...patches.flatMap(({ x, lines }) => lines.map((line) => x + widthOf(line))))).toBeLessThanOrEqual(
      columns,
    );
  }
});

test("the axis shows an error and a warning that no bar could", async () => {
  const user = await small();
  expect(user.frame().split("\n")[3]).toMatch(/▲─+×─+×─+•/);
});

test("p hides the panes, and brings them back", async () => {
  const user = await small();
  user.presses("p");
  await user.sees(/\n▌04:19/);
  user.presses("p");
  await user.sees("Severity");
});

test("a hit is highlighted in its row and in the detail pane", async () => {
  const user = await small({ query: "nearly" });
  const spans = user.patches().flatMap(({ lines }) => lines.flat());
  expect(spans.filter(({ style }) => style === MATCH).map(({ text }) => text)).toEqual(["nearly", "nearly"]);
});

test("an outdated search is cancelled", async () => {
  const { results } = (await small({ query: "nearly" })).session;
  const close = vi.spyOn(results.matches, "close");
  results.setQuery("disk");
  expect(close).toHaveBeenCalledOnce();
});

test("o lists the slowest requests by time", async () => {
  const user = await show(INCIDENT);
  user.presses("2");
  await user.sees("16.5 s");
  const ends = () => user.frame().match(/(?<=^[ ▌])[\d:.]{12}/gm);
  expect(ends()).not.toEqual(ends().toSorted());
  user.presses("o");
  await vi.waitFor(() => expect(ends()).toEqual(ends().toSorted()));
});

test("a query that just misses says what was probably meant", async () => {
  const user = await small({ query: "ns:biling" });
  await user.sees("For ns:biling, did you mean ns:billing?");
  user.presses("3");
  await user.sees(/order count.*did you mean ns:billing/s);
});
