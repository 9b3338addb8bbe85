import { expect, test } from "vitest";
import { parseMoment, readMoment, resolveMoments } from "../../src/query/moment.ts";
import { klog, storeOf } from "../support/logs.ts";

test.each([
  ["10:00", "11:00", "04T10:00 04T11:00"],
  ["09:00", "10:00", "04T09:00 04T10:00"],
  ["11:00", "12:00", "03T11:00 03T12:00"],
  ["23:00", "01:00", "03T23:00 04T01:00"],
  ["10:00", "10:00", "04T10:00 04T10:00"],
  ["2026-03-03 08:00", "09:00", "03T08:00 03T09:00"],
  ["08:00", "2026-03-03 09:00", "03T08:00 03T09:00"],
  ["2h", "09:00", "04T08:20 04T09:00"],
])("the range from %s to %s", async (since, until, expected) => {
  const store = await storeOf(klog("0303 00:00:00", "x") + klog("0304 10:20:00", "x"));
  const bounds = [
    { kind: "since", moment: parseMoment(since) },
    { kind: "until", moment: parseMoment(until) },
  ];
  const times = resolveMoments(bounds, store);
  expect(bounds.map(({ moment }) => store.formatTime(times.get(moment)).slice(8, 16)).join(" ")).toBe(expected);
});

test("a line that is stamped hours ahead is not the log's end", async () => {
  const store = await storeOf(["10:00:00", "15:00:00", "10:00:30"].map((at) => klog(at, "x")).join(""));
  expect(store.formatTime(readMoment("10s", store))).toContain("T10:00:20");
});

test("a time of day that the log does not reach is the nearest one", async () => {
  const store = await storeOf(klog("09:00:00", "x") + klog("09:30:00", "x"));
  const dayOf = (clock: string) => store.formatTime(readMoment(clock, store)).slice(8, 10);
  expect(["08:00", "10:00", "23:00"].map(dayOf)).toEqual(["04", "04", "03"]);
});
