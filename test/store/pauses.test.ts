import { PassThrough } from "node:stream";
import { setImmediate as nextTurn } from "node:timers/promises";
import fc from "fast-check";
import { afterEach, expect, test, vi } from "vitest";
import { auditRecord, clockAt, eventsIn, klog, select, slowRequest, storeOn } from "../support/logs.ts";

afterEach(() => vi.useRealTimers());

const LONG_PAUSE_MS = 40_000;
const source = (name: string, read) => ({ name, location: name, modified: Date.UTC(2026, 5, 1), read });
const file = (text: string) =>
  source("file", async function* () {
    yield { type: "bytes", bytes: Buffer.from(text) };
  });

/** The events of a pipe that pauses after each piece, and of the files beside it. */
async function loaded(pieces: string[], files: string[], options) {
  const pipe = source("pipe", async function* () {
    for (const piece of pieces) {
      yield { type: "bytes", bytes: Buffer.from(piece) };
      if (pieces.length === 1) return;
      yield { type: "state", state: "live" };
      for (const pause of [100, LONG_PAUSE_MS, 100]) {
        vi.setSystemTime(Date.now() + pause);
        vi.advanceTimersToNextTimer();
        for (let turn = 0; turn < 3; turn++) await nextTurn();
      }
    }
  });
  const store = storeOn([pipe, ...files.map(file)], options);
  await store.until(() => store.ended);
  const events = eventsIn(await select(store));
  store.close();
  return { events, notes: store.notes };
}

const exported = (at: number) =>
  `${JSON.stringify({ logStreamName: "a", timestamp: Date.UTC(2026, 2, 4, 10, 0, at), message: klog(clockAt(at), "x") })}\n`;
const inPod = (name: string, text: string) => text.replace(/^(?=.)/gm, `[pod/${name}/c] `);

test.each([
  ["an event of several lines", `${klog("10:00:00", "failed:\n[-]etcd\n[-]ping")}${klog("10:00:01", "x")}`],
  ["lines before the first time", `Flag --a\nFlag --b\nFlag --c\n${klog("10:00:00", "x")}${klog("10:00:01", "y")}`],
  ["lines before the first header", `one\ntwo\n${klog("10:00:00", "x")}`],
  ["a year that comes late", klog("09:00:00", "x").repeat(2) + slowRequest(1, 600).replace("2026", "2023")],
  ["a year that comes first", `2023/03/04 09:00:00 x\n${klog("09:00:01", "x").repeat(3)}`],
  ["a zone that comes late", `${klog("18:00:00", "x").repeat(2)}time="2026-03-04T18:00:03+08:00" level=info\n`],
  ["a zone that another log gives", klog("18:00:00", "x").repeat(2) + slowRequest(8 * 3600 + 2, 600, { id: "a" })],
  ["a line stamped ahead", ["10:00:00", "15:00:00", "10:00:01", "10:00:09"].map((at) => klog(at, at)).join("")],
  ["a wrong date", ["0304", "0101", "0101", "0101", "0304"].map((day) => klog(`${day} 10:00:00`, "x")).join("")],
  ["a date ahead", ["0531", "0610", "0531", "0531"].map((day) => klog(`${day} 10:00:00`, "x")).join("")],
  ["an export, newest first", [9, 8, 7, 6, 5, 4, 3, 2, 1].map(exported).join("")],
  ["pods", inPod("b", klog("10:00:04", "x")) + inPod("a", `Flag --a\n${klog("10:00:01", "y").repeat(2)}`)],
])("without --follow, pauses in a pipe change nothing: %s", async (_, text) => {
  vi.useFakeTimers({ toFake: ["setInterval", "clearInterval", "Date"], now: Date.UTC(2026, 6, 1) });
  vi.spyOn(performance, "now").mockImplementation(() => Date.now());
  const files = [auditRecord("a", 1.4, 2.001)];
  const [alone, expected] = [await loaded([text], [], {}), await loaded([text], files, {})];
  const byLine = text.split(/(?<=\n)/);
  for (const readOnce of [false, true]) {
    expect(await loaded(byLine, [], { readOnce })).toEqual(alone);
    expect(await loaded(byLine, files, { readOnce })).toEqual(expected);
  }
  expect(await loaded(byLine, [], { readOnce: true, year: 2020 })).toEqual(await loaded([text], [], { year: 2020 }));
  await fc.assert(
    fc.asyncProperty(
      fc.uniqueArray(fc.nat(text.length), { minLength: 1, maxLength: 4 }),
      fc.boolean(),
      async (cuts, readOnce) => {
        const ends = [0, ...cuts.sort((a, b) => a - b), text.length];
        const pieces = ends.slice(1).map((end, at) => text.slice(ends[at], end));
        expect(await loaded(pieces, files, { readOnce })).toEqual(expected);
      },
    ),
    { seed: 6, numRuns: 10 },
  );
  vi.restoreAllMocks();
});

test("the screen is shown the last event of a pipe that has paused, and then the rest of it", async () => {
  const pipe = new PassThrough();
  const store = storeOn([
    source("pipe", async function* () {
      yield { type: "state", state: "live" };
      for await (const bytes of pipe) yield { type: "bytes", bytes };
    }),
  ]);
  const selection = await select(store);
  const shows = (...messages: string[]) =>
    selection.until(
      () =>
        eventsIn(selection)
          .map(({ message }) => message)
          .join() === messages.join(),
    );
  pipe.write(klog("10:00:00", "one"));
  await shows("one");
  pipe.write(`more\n${klog("10:00:01", "two")}`);
  await shows("one\nmore", "two");
  pipe.end(klog("10:00:02", "three"));
  await store.until(() => store.ended);
  expect(store.eventCount).toBe(3);
});

test("an input that fails in mid-read is a loss, and the others are read to their end", async () => {
  const broken = source("broken.log", async function* () {
    yield { type: "bytes", bytes: Buffer.from(klog("10:00:00", "before")) };
    throw new Error("the disk went away");
  });
  const store = storeOn([broken, ...Array.from({ length: 9 }, () => file(klog("10:00:01", "x")))]);
  await store.until(() => store.ended);
  expect(store).toMatchObject({
    eventCount: 10,
    losses: ["broken.log: the disk went away"],
    error: { message: "the disk went away" },
  });
});
