import fc from "fast-check";
import { expect, test } from "vitest";
import { compareEvents, rankOf, walkFromTime } from "../../src/store/order.ts";
import { readEvent } from "../../src/store/read-event.ts";
import { clockAt, eventsIn, eventsOf, klog, select, storeOf } from "../support/logs.ts";

const messagesOf = async (logs: string | string[]) => (await eventsOf(logs)).map(({ message }) => message).join(" ");
/** `a3` is written at second 3. */
const line = (name: string) => klog(clockAt(Number(name.slice(1))), name);
const log = (names: string, prefix = (_: string) => "") =>
  names
    .split(" ")
    .map((name) => prefix(name[0]) + line(name))
    .join("");
const pod = (name: string) => `[pod/${name}/c] `;

test.each([
  ["b2 b4 a1 a3", "a1 b2 a3 b4"],
  ["a1 b50 a2 b51 a60", "a1 a2 b50 b51 a60"],
  ["b5 b2 b6 a1 a7", "a1 b5 b2 b6 a7"],
  ["a1 b2.5 a2 b3", "a1 b2.5 a2 b3"],
])("the pods of one file are merged by time, each in its own order: %s", async (written, shown) => {
  expect(await messagesOf(log(written, pod))).toBe(shown);
});

test("a pod's first line, which has no time, stays with that pod", async () => {
  expect(await messagesOf(`${log("b2 b4", pod)}${pod("a")}Flag --x\n${log("a1 a3", pod)}`)).toBe(
    "Flag --x a1 b2 a3 b4",
  );
});

test("a journal keeps its order, unless a unit was appended to it", async () => {
  const unit = (name: string) => `Mar 04 10:00:00 cp1 ${name}[1]: `;
  expect(await messagesOf(log("a9 b2 a11 b4", unit))).toBe("a9 b2 a11 b4");
  expect(await messagesOf(log("a1 a200 b2 b300", unit))).toBe("a1 b2 a200 b300");
});

test("a line that is stamped hours ahead does not hold back its input", async () => {
  expect(await messagesOf([log("a1 a20000 a3 a5"), log("b2 b4 b6")])).toBe("a1 a20000 b2 a3 b4 a5 b6");
  expect(await messagesOf([log("a500 a600 a1 a601"), log("b550")])).toBe("a500 b550 a600 a1 a601");
  expect(await messagesOf([log("a20000 a1 a3"), log("b2 b4")])).toBe("a20000 a1 b2 a3 b4");
  expect(await messagesOf([log("a1 a20000 a20001"), log("b2 b4")])).toBe("a1 b2 b4 a20000 a20001");
});

test("pods that span segments are merged too", async () => {
  const seconds = Array.from({ length: 1500 }, (_, index) => index);
  const of = (name: string, first: number) =>
    seconds.map((at) => pod(name) + klog(clockAt(2 * at + first), `${2 * at + first} ${"x".repeat(1000)}`)).join("");
  const store = await storeOf(of("b", 1) + of("a", 0));
  expect(store.segments.length).toBeGreaterThan(2);
  const selection = await select(store);
  const positions = [...selection.walk()];
  expect(eventsIn(selection).map(({ message }) => Number.parseInt(message, 10))).toEqual(positions.map((_, at) => at));
  expect(rankOf(store.inputs, positions[2001], (_, from, to) => to - from)).toBe(2001);
});

test("lanes give one order: from any event, in both directions, by rank and by comparison", () =>
  fc.assert(
    fc.asyncProperty(
      fc.array(fc.array(fc.tuple(fc.constantFrom(..."abc"), fc.nat(200)), { minLength: 1, maxLength: 9 }), {
        minLength: 1,
        maxLength: 2,
      }),
      async (inputs) => {
        const logs = inputs.map((lines, input) =>
          lines.map(([name, time], index) => pod(name) + klog(clockAt(time), `${input}${name}${index}`)).join(""),
        );
        const store = await storeOf(logs);
        const selection = await select(store);
        const messages = (walk) => eventsIn(selection, walk).map(({ message }) => message);
        const [all, positions] = [messages({}), [...selection.walk()]];
        expect(all.length).toBe(inputs.flat().length);
        const byPod = (a: string, b: string) => a.slice(0, 2).localeCompare(b.slice(0, 2));
        expect(all.toSorted(byPod)).toEqual(all.toSorted());
        expect(positions.toReversed().sort(compareEvents)).toEqual(positions);
        positions.forEach((from, rank) => {
          expect(rankOf(store.inputs, from, (_, start, end) => end - start)).toBe(rank);
          expect(messages({ from })).toEqual(all.slice(rank));
          expect(messages({ from, backward: true })).toEqual(all.slice(0, rank + 1).reverse());
        });
      },
    ),
    { seed: 5, numRuns: 60 },
  ));

test("a walk from a time begins in every lane", async () => {
  const store = await storeOf(log("b2 b4 b6 a1 a3 a5", pod));
  const walk = walkFromTime(store.inputs, (_, index) => index, Date.UTC(2026, 2, 4, 10, 0, 3));
  expect(Array.from(walk, (ref) => readEvent(ref).event.message)).toEqual(["a3", "b4", "a5", "b6"]);
});

test("only a file with origins may have to be read to its end before it is printed", async () => {
  const mayBeReordered = async (text: string) => (await storeOf(text)).inputs[0].mayBeReordered;
  expect([await mayBeReordered(log("a1 a2")), await mayBeReordered(log("a1 a2", pod))]).toEqual([false, true]);
});

test("pods whose clock steps back stay in the order of their file", async () => {
  const written = `${"a900 b900 ".repeat(10)}b930 a1 b2`;
  expect(await messagesOf(log(written, pod))).toBe(written);
});
