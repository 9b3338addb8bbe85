import { closeSync, openSync, readFileSync } from "node:fs";
import { PassThrough } from "node:stream";
import fc from "fast-check";
import { expect, test } from "vitest";
import { parseQuery } from "../../src/query/grammar.ts";
import { INDEX_JOB } from "../../src/store/jobs/index-job.ts";
import { saveMatches } from "../../src/ui/export.ts";
import { saved } from "../support/command.ts";
import { clockAt, eventsIn, klog, requestLine, select, slowRequest, storeOf, storeOn } from "../support/logs.ts";

const EVENTS = [
  slowRequest(3, 700),
  requestLine(4, "GET", "/api/v1/namespaces/é/pods", "5µs", 200),
  klog("10:00:05", '"x" pod="mail/a" err=<\n\tone\n >'),
  klog("10:00:06", "plain"),
];

test("a file cut into stretches at any bytes gives each event once", () => {
  fc.assert(
    fc.property(
      fc.array(fc.constantFrom(...EVENTS), { minLength: 1, maxLength: 12 }),
      fc.array(fc.nat(3000), { maxLength: 6 }),
      (events, cuts) => {
        const bytes = Buffer.from(events.join(""));
        const file = { fd: openSync(saved(bytes), "r"), offset: 0, length: bytes.length };
        const ends = [0, ...cuts.sort((a, b) => a - b), 1e6];
        const found = ends.slice(1).flatMap((to, place) => {
          const { text, starts } = INDEX_JOB.run({
            columns: [],
            probes: [],
            programs: [null],
            range: { file, from: ends[place], to },
          }).plain;
          return Array.from(starts, (start, index) =>
            bytes.toString("utf8", text.offset + start, text.offset + (starts[index + 1] ?? text.length)),
          );
        });
        closeSync(file.fd);
        expect(found).toEqual(events);
      },
    ),
    { seed: 3, numRuns: 150 },
  );
});

test("inputs are merged by time, each in its own order, the same from any event and in both directions", () =>
  fc.assert(
    fc.asyncProperty(
      fc.array(fc.array(fc.nat(20), { minLength: 1, maxLength: 8 }), { minLength: 2, maxLength: 3 }),
      async (inputs) => {
        const logs = inputs.map((times, input) =>
          times.map((time, index) => klog(clockAt(time), `${input} ${index}`)).join(""),
        );
        const expected = inputs
          .flatMap((times, input) =>
            times.map((_, index) => ({
              message: `${input} ${index}`,
              reached: Math.max(...times.slice(0, index + 1)),
            })),
          )
          .sort((a, b) => a.reached - b.reached)
          .map(({ message }) => message);
        const selection = await select(await storeOf(logs));
        const messages = (walk) => eventsIn(selection, walk).map(({ message }) => message);
        [...selection.walk()].forEach((from, rank) => {
          expect(selection.rank(from)).toBe(rank);
          expect(messages({ from })).toEqual(expected.slice(rank));
          expect(messages({ from, backward: true })).toEqual(expected.slice(0, rank + 1).reverse());
        });
        expect(messages({})).toEqual(expected);
      },
    ),
    { seed: 4, numRuns: 40 },
  ));

function liveStore(options = {}) {
  const pipe = new PassThrough();
  async function* read() {
    yield { type: "state", state: "live" };
    for await (const bytes of pipe) yield { type: "bytes", bytes };
  }
  return { pipe, store: storeOn([{ name: "live", location: "live", read }], { follow: true, ...options }) };
}

test("a live selection takes in new events, and a late line joins its event", async () => {
  const { pipe, store } = liveStore();
  const selection = await select(store, "refused");
  pipe.write(klog("10:00:00", "dial failed"));
  await store.until(() => store.eventCount === 1);
  pipe.write(`\tconnection refused\n${klog("10:00:01", "refused again")}`);
  await selection.until(() => selection.count === 2);
  expect(eventsIn(selection).map(({ message }) => message)).toEqual([
    "dial failed\n\tconnection refused",
    "refused again",
  ]);
  expect([store.eventCount, store.segments.length]).toEqual([2, 1]);
  store.close();
});

test("past --keep the oldest events go, and the counts follow", async () => {
  const { pipe, store } = liveStore({ keepBytes: 2 ** 21 });
  const selection = await select(store);
  for (let index = 0; index < 5000; index++) pipe.write(klog("10:00:00", `${index} ${"x".repeat(1000)}`));
  pipe.end();
  await store.until(() => store.ended);
  await selection.until(() => selection.settled);
  expect(store.heldBytes).toBeLessThanOrEqual(2 ** 21);
  expect([selection.count, selection.counts("component").get("lifecycle")]).toEqual([
    5000 - store.droppedCount,
    5000 - store.droppedCount,
  ]);
  expect(eventsIn(selection).map(({ message }) => Number.parseInt(message, 10))).toEqual(
    Array.from({ length: selection.count }, (_, index) => store.droppedCount + index),
  );
  store.close();
});

test("an allowance smaller than a segment still keeps half of itself", async () => {
  const { pipe, store } = liveStore({ keepBytes: 200_000 });
  pipe.write(klog("10:00:00", "x".repeat(1000)).repeat(300));
  await store.until(() => store.eventCount + store.droppedCount === 300);
  expect(store.heldBytes).toBeGreaterThanOrEqual(100_000);
  store.close();
});

test("saving while the oldest events go skips none that is kept, and counts those that are not", async () => {
  const { pipe, store } = liveStore({ keepBytes: 2 ** 30 });
  pipe.write(Array.from({ length: 12_000 }, (_, index) => klog("10:00:00", `${index} ${"x".repeat(1000)}`)).join(""));
  await store.until(() => store.eventCount === 12_000 && store.loaded);
  const path = `${saved("")}.jsonl`;
  const { run } = store.pool;
  let batches = 0;
  store.pool.run = (type, ...rest) => {
    // The first segment goes while it is being saved, and the second when the saving is well past it.
    if (type.name === "json" && (++batches === 1 || batches === 20)) store.dropFirst(store.inputs[0]);
    return run.call(store.pool, type, ...rest);
  };
  store.pool.expect = () => {};
  const { saved: count, missed } = await saveMatches(store, parseQuery("", { fuzzy: false }), path);
  const numbers = readFileSync(path, "utf8")
    .trimEnd()
    .split("\n")
    .map((line) => Number.parseInt(JSON.parse(line).message, 10));
  expect([count, count + missed]).toEqual([numbers.length, 12_000]);
  expect(
    numbers.flatMap((number, at) => (at && number !== numbers[at - 1] + 1 ? number - numbers[at - 1] - 1 : [])),
  ).toEqual([missed]);
  store.close();
});

test("a correction stays put as live lines arrive, and the word as typed still matches", async () => {
  const { pipe, store } = liveStore();
  pipe.write(klog("10:00:00", "leases"));
  const selection = await select(store, "~leased");
  pipe.write(klog("10:00:01", "leased") + klog("10:00:02", "leaded") + klog("10:00:03", "leases"));
  await selection.until(() => store.eventCount === 4 && selection.settled);
  expect(eventsIn(selection).map(({ message }) => message)).toEqual(["leases", "leased", "leases"]);
  store.close();
});
