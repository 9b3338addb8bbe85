import { expect, test } from "vitest";
import { auditRecord, eventsIn, eventsOf, klog, select, slowRequest, storeOf } from "../support/logs.ts";

const timesOf = async (lines: string[], options = {}) =>
  (await eventsOf(lines.join(""), "", options)).map(({ time }) => time?.replace(".000000", "") ?? null);
const on = (...whens: string[]) => whens.map((when) => klog(when, "x"));

test("with nothing else to go by, the year is the latest in which the file could have been written", async () => {
  expect(await timesOf(on("0304 10:00:00"))).toEqual(["2026-03-04T10:00:00"]);
  expect(await timesOf(on("0904 10:00:00"))).toEqual(["2025-09-04T10:00:00"]);
  expect(await timesOf(on("0229 10:00:00"))).toEqual(["2024-02-29T10:00:00"]);
});

test("a log may cross New Year, even a little out of order", async () => {
  const log = on("1231 23:59:59", "0101 00:00:00", "1231 23:59:59", "0101 00:00:01");
  const years = async (options) => (await timesOf(log, options)).map((time) => time.slice(0, 4)).join(" ");
  expect(await years({})).toBe("2025 2026 2025 2026");
  expect(await years({ year: 2019 })).toBe("2019 2020 2019 2020");
});

test("a trace far down the file gives the year to every segment before it", async () => {
  const early = klog("0304 09:00:00", "x".repeat(1000)).repeat(3000);
  const times = await timesOf([early, slowRequest(1, 600).replace("2026", "2021")]);
  expect(new Set(times.map((time) => time.slice(0, 10)))).toEqual(new Set(["2021-03-04"]));
});

test("--tz gives each time its offset, and the hour that repeats runs on", async () => {
  const log = on("1026 02:10:00", "1026 02:55:00", "1026 02:05:00", "1026 03:00:00");
  expect(await timesOf(log, { tz: "Europe/Paris", year: 2025 })).toEqual([
    "2025-10-26T02:10:00+02:00",
    "2025-10-26T02:55:00+02:00",
    "2025-10-26T02:05:00+01:00",
    "2025-10-26T03:00:00+01:00",
  ]);
});

test("a wrapper gives the year and the zone, and klog keeps its own clock", async () => {
  expect(await timesOf([`2022-12-31T18:45:00.2Z stderr F ${klog("0101 00:15:00", "x")}`])).toEqual([
    "2023-01-01T00:15:00+05:30",
  ]);
});

test("an event with no time takes its neighbour's, and a log with none has none", async () => {
  expect(await timesOf(["Flag --a has been deprecated\n", ...on("0304 10:00:00")])).toEqual([
    "2026-03-04T10:00:00",
    "2026-03-04T10:00:00",
  ]);
  expect(await timesOf(["one\n", "two\n"])).toEqual([null, null]);
});

test("an audit log gives its zone to the server's log, by a request that both have", async () => {
  const server = slowRequest(5.5 * 3600 + 2, 600, { id: "a" }) + klog("15:30:04", "x");
  const events = await eventsOf([server, auditRecord("a", 1.4, 2.001) + auditRecord("b", 5, 5)]);
  expect(events.map(({ time }) => time.slice(11).replace(/\.\d+/, ""))).toEqual([
    "15:30:02+05:30",
    "10:00:02+00:00",
    "15:30:04+05:30",
    "10:00:05+00:00",
  ]);
});

test("traces with no audit id give the zone by their timing", async () => {
  const requests = [2, 9].map((end) => [
    slowRequest(5.5 * 3600 + end, 600, { id: "" }),
    auditRecord(`a${end}`, end - 0.601, end + 0.001),
  ]);
  const store = await storeOf([0, 1].map((side) => requests.map((both) => both[side]).join("")));
  expect(eventsIn(await select(store)).map(({ time }) => time.slice(11, 19) + time.slice(-6))).toEqual([
    "15:30:02+05:30",
    "10:00:02+00:00",
    "15:30:09+05:30",
    "10:00:09+00:00",
  ]);
  expect(store.notes).toEqual([]);
});

test("logs with no request in common ask for --tz, unless they begin or end together", async () => {
  const notesAt = async (clock: string, options = {}) =>
    (await storeOf([klog(clock, "x"), auditRecord("a", 1, 2)], options)).notes;
  expect(await notesAt("15:30:00")).toEqual([expect.stringMatching(/zone of a\.log.*--tz/)]);
  expect(await notesAt("15:30:00", { tz: "Asia/Kolkata" })).toEqual([]);
  expect(await notesAt("10:00:00")).toEqual([]);
});
