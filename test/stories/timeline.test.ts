import { afterEach, expect, test } from "vitest";
import { closeAll, logOf, open, SMALL } from "./support.ts";

afterEach(closeAll);

const MINUTE = 60_000;
const START = Date.UTC(2026, 2, 4, 6);

/** One event every `step` minutes, from 06:00 UTC on 4 March. */
const everyFew = (step, count) =>
  logOf(
    Array.from({ length: count }, (_, n) =>
      JSON.stringify({ ts: START + n * step * MINUTE, v: 0, caller: "a.go:1", msg: `tick ${n}` }),
    ),
  );

const axisOf = (user) => user.lines().find((line) => /^ \d\d:\d\d:\d\d .*[─┴┬].* \d\d:\d\d:\d\d$/.test(line)) ?? "";
const showsAxis = (user, from, to) =>
  user.until(() => new RegExp(`^ ${from} .* ${to}$`).test(axisOf(user)), `${from} to ${to}`);

test("the timeline has ticks, zooms round the cursor, and comes back out", async () => {
  const user = await open([(await everyFew(10, 97)).path], SMALL);
  await showsAxis(user, "06:00:00", "22:00:00");
  expect(axisOf(user)).toMatch(/┴12:00─+┴18:00/);
  user.types("@14:20\r++");
  await showsAxis(user, "13:45:00", "14:45:00");
  await user.sees("1 h of 16 h");
  user.types("---");
  await user.sees("shows the whole log");
  await showsAxis(user, "06:00:00", "22:00:00");
});

test("the timeline follows the query's range, whatever the zoom was", async () => {
  const user = await open([(await everyFew(10, 97)).path]);
  user.types("+/since:10:00 until:10:30\r");
  await showsAxis(user, "10:00:00", "10:30:00");
  await user.sees(/10:05 +10:10 +10:15/);
});

test("when following, the timeline shows the last minutes, or else the cursor's", async () => {
  const user = await open(["-f", (await everyFew(10, 97)).path], SMALL);
  await showsAxis(user, "21:55:00", "22:00:00");
  user.presses("g");
  await showsAxis(user, "06:00:00", "06:05:00");
});

test("a log of many days has dates on its rows, its axis and its findings", async () => {
  const failure = (day) =>
    `E03${day} 04:10:00.000000 1 authentication.go:74] "Unable to authenticate the request" err="invalid bearer token"`;
  const user = await open([(await logOf(["04", "16"].map(failure))).path], SMALL);
  await user.sees(/ 4 Mar 04:10:00 E.*\n.*16 Mar 04:10:00 E/);
  expect(user.lines()[2]).toMatch(/^ +4 Mar .* 16 Mar$/);
  expect(axisOf(user)).toMatch(/┴\d+ Mar/);
  user.presses("4");
  await user.sees(/When +4 Mar 04:10:00.*16 Mar 04:10:00/);
});

test("the zone is named, and every row is by its clock", async () => {
  const india = await logOf(["2026-03-04T10:15:01.000+05:30 stderr F I0304 10:15:01.000000 1 a.go:1] east"], "a.log");
  const london = await logOf(["2026-03-04T04:45:02.000Z stderr F I0304 04:45:02.000000 1 a.go:1] west"], "b.log");
  const user = await open([india.path, london.path], SMALL);
  await user.sees("UTC+05:30");
  await user.sees(/10:15:01.*east *\n.*10:15:02.*west/);
});
