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

const datesOf = async (lines: string[], options = {}) =>
  (await timesOf(lines, options)).map((time) => time.slice(0, 10)).join(" ");

test.each([
  [["1115", "0301"], "2025-11-15 2026-03-01"],
  [["0115", "1101"], "2025-01-15 2025-11-01"],
  [["0110", "1220"], "2025-01-10 2025-12-20"],
  [["0901", "0401", "1001", "0201"], "2024-09-01 2025-04-01 2025-10-01 2026-02-01"],
  [["0320", "0305"], "2026-03-20 2026-03-05"],
  [["0420", "0101", "0101", "0420"], "2026-04-20 2026-01-01 2026-01-01 2026-04-20"],
])("a sparse log runs forwards, but a wrong date is no new year: %s", async (days, dates) => {
  expect(await datesOf(on(...days.map((day) => `${day} 10:00:00`)))).toBe(dates);
});

test("a pod that follows another in a file is of the same year", async () => {
  const log = ["a 0110", "a 0520", "b 0111", "b 0521"].map(
    (each) => `[pod/${each[0]}/c] ${klog(`${each.slice(2)} 10:00:00`, "x")}`,
  );
  expect(await datesOf(log)).toBe("2026-01-10 2026-01-11 2026-05-20 2026-05-21");
});

test.each([
  ["02:30:00", "02:20:00"],
  ["02:40:00", "02:35:00"],
])("a sparse log runs on through the repeated hour, from %s to %s", async (first, second) => {
  const times = await timesOf(on(`1026 ${first}`, `1026 ${second}`), { tz: "Europe/Paris", year: 2025 });
  expect(times).toEqual([`2025-10-26T${first}+02:00`, `2025-10-26T${second}+01:00`]);
});

const logrus = (time: string) => `time="${time}" level=info msg="x"\n`;
const zap = (time: string) => `{"level":"info","ts":"${time}","msg":"x"}\n`;
const journal = (clock: string, unit: string, line: string) => `Mar 04 ${clock} cp1 ${unit}[1]: ${line}`;

test("a stated zone holds for the lines before and after it, across segments", async () => {
  const filler = klog("10:00:00", "x".repeat(1000)).repeat(1500);
  const times = await timesOf([filler, zap("2026-03-04T10:00:00+08:00"), filler]);
  expect(new Set(times)).toEqual(new Set(["2026-03-04T10:00:00+08:00"]));
});

test("between two stated zones, a line takes the one that keeps it in order", async () => {
  const log = [logrus("2025-10-26T02:50:00+02:00"), ...on("1026 02:55:00", "1026 02:10:00")];
  expect((await timesOf([...log, logrus("2025-10-26T02:20:00+01:00")])).slice(1, 3)).toEqual([
    "2025-10-26T02:55:00+02:00",
    "2025-10-26T02:10:00+01:00",
  ]);
});

test("a journal's programs may be in other zones than the journal", async () => {
  const systemd = journal("18:00:01", "systemd", "Started\n");
  expect(
    await timesOf([
      journal("18:00:00", "kubelet", klog("18:00:00", "x")),
      systemd,
      journal("18:00:02", "etcd", zap("2026-03-04T10:00:02Z")),
      journal("18:00:03", "api", klog("10:00:03", "x")),
    ]),
  ).toEqual(["18:00:00+08:00", "18:00:01+08:00", "10:00:02+00:00", "10:00:03+00:00"].map((at) => `2026-03-04T${at}`));
  expect(await timesOf([systemd, journal("18:00:03", "api", klog("10:00:03", "x"))])).toEqual([
    "2026-03-04T10:00:01",
    "2026-03-04T10:00:03",
  ]);
});

const mergedTimes = async (logs: string[], options = {}) => {
  const store = await storeOf(logs, options);
  return { notes: store.notes, times: eventsIn(await select(store)).map(({ time }) => time.replace(/\.\d+/, "")) };
};

test("a log with no year takes that of the logs beside it", async () => {
  const { times } = await mergedTimes([klog("10:00:03", "x"), auditRecord("a", 1, 2) + auditRecord("b", 4, 4)], {
    modified: Date.UTC(2022, 5, 1),
  });
  expect(times).toEqual(["2026-03-04T10:00:02+00:00", "2026-03-04T10:00:03", "2026-03-04T10:00:04+00:00"]);
});

test("a zone that one log proves holds for those that begin or end with it", async () => {
  const etcd = "2026-03-04 18:00:03.000000 I | etcdserver: x\n";
  const proofs = [
    slowRequest(8 * 3600 + 2, 600, { id: "a" }),
    klog("18:00:02", "at 2026-03-04 18:00:02.1 +0800 CST m=+1.2"),
  ];
  for (const server of proofs) {
    const { times, notes } = await mergedTimes([etcd, server, auditRecord("a", 1.4, 2.001)]);
    expect(times.map((time) => time.slice(11))).toEqual(["18:00:02+08:00", "10:00:02+00:00", "18:00:03+08:00"]);
    expect(notes).toEqual([]);
  }
});

test("logs that begin and end together, a zone apart, are merged so, with a note", async () => {
  const audit = auditRecord("a", 0, 0) + auditRecord("b", 600, 600);
  const { times, notes } = await mergedTimes([on("05:00:01", "05:09:59").join(""), audit]);
  expect(times.map((time) => time.slice(11, 16))).toEqual(["10:00", "05:00", "05:09", "10:10"]);
  expect(notes).toEqual([expect.stringMatching(/a\.log.*UTC-05:00.*--tz/)]);
  expect((await mergedTimes([on("05:00:01", "05:30:00").join(""), audit])).times[0]).toBe("2026-03-04T05:00:01");
});

test("records in UTC among a server's own lines show its zone, and do not impose theirs", async () => {
  expect(await timesOf([...on("18:00:00"), auditRecord("a", 1, 1), ...on("18:00:02", "19:00:00")])).toEqual(
    ["18:00:00+08:00", "10:00:01+00:00", "18:00:02+08:00", "19:00:00+08:00"].map((at) => `2026-03-04T${at}`),
  );
});

test("a line that is stamped days ahead does not move the log to another year", async () => {
  const dates = await datesOf(on("0531 10:00:00", "0610 10:00:00", "0531 10:00:01"));
  expect(dates).toBe("2026-05-31 2026-06-10 2026-05-31");
});

test("logs that are apart by no real zone are not moved", async () => {
  const audit = auditRecord("a", 0, 0) + auditRecord("b", 600, 600);
  expect((await mergedTimes([on("10:45:01", "10:54:59").join(""), audit])).times[2]).toBe("2026-03-04T10:45:01");
});

test("a log that nothing places takes the zone of the other logs that state none", async () => {
  const { times, notes } = await mergedTimes([
    klog("23:00:00", "x"),
    klog("18:00:00", "x") + zap("2026-03-04T18:00:01+08:00"),
  ]);
  expect(times[2]).toBe("2026-03-04T23:00:00+08:00");
  expect(notes).toEqual([expect.stringContaining("UTC+08:00")]);
});

test("one request of the same timing does not prove a zone", async () => {
  const { notes } = await mergedTimes([slowRequest(5.5 * 3600 + 2, 600, { id: "" }), auditRecord("a", 1.399, 2.001)]);
  expect(notes).toEqual([expect.stringContaining("merged as UTC:")]);
});

test("a line that its wrapper stamped late keeps the zone of those before it", async () => {
  const log = ["15:00:00", "15:03:00"].map((utc) => `2026-03-04T${utc}Z stderr F ${klog("10:00:00", "x")}`);
  expect(await timesOf(log)).toEqual(["2026-03-04T10:00:00-05:00", "2026-03-04T10:00:00-05:00"]);
});

test("records state their times west of Greenwich, and in seconds since 1970", async () => {
  const store = await storeOf(`${zap("2026-03-04T05:00:00-05:00")}{"level":"info","ts":1772618401.5,"msg":"x"}\n`);
  expect(store.timeRange()).toEqual({ start: Date.UTC(2026, 2, 4, 10), end: Date.UTC(2026, 2, 4, 10, 0, 1, 500) });
});
