import fc from "fast-check";
import { expect, test } from "vitest";
import { splitPlain } from "../../src/decode/split.ts";
import { collapse, FORMS } from "./forms.ts";
import { decode, texts } from "./support.ts";

const seeded = (numRuns: number) => ({ seed: 20260304, numRuns });

const word = fc.constantFrom("etcd", "543µs", '"a b"', "揭鼓", "😀", "<nil>", "a\\u00e9", "{x}", "[y", "k=v", "1,2");
const words = fc.array(word, { minLength: 1, maxLength: 12 }).map((all) => all.join(" "));
const body = fc.oneof(
  words.map((text) => [text]),
  words.map((text) => ['"Unhandled Error" err=<', `\t${text}`, ' > logger="UnhandledError"']),
  words.map((text) => [text, "[+]ping ok", "[-]etcd failed: reason withheld"]),
  words.map((text) => [text, "goroutine 1 [running]:", "\t/a.go:1 +0x1f", "", "goroutine 2 [select]:"]),
  fc
    .nat()
    .map((id) => [
      `Trace[${id}]: "Get" url:/api (04-Mar-2026 10:15:01.200) (total time: 900ms):`,
      `Trace[${id}]: ["List etcd3" key:/pods 850ms (10:15:01.250)`,
      `Trace[${id}]:  ---"Txn call completed" 600ms (10:15:01.900)]`,
      `Trace[${id}]: [900.41ms] [900.41ms] END`,
    ]),
);
const log = fc.array(fc.tuple(fc.constantFrom(..."IWE"), body), { minLength: 2, maxLength: 30 }).map((records) =>
  records.map(([severity, lines], index) => {
    const header = `${severity}0304 10:15:${10 + index}.123456       1 server.go:9]`;
    return `${header} ${lines.join("\n")}\n`;
  }),
);
const cuts = fc.array(fc.integer({ min: 1, max: 2000 }), { minLength: 1, maxLength: 5 });
const linesOf = (events: string[]) => events.join("").slice(0, -1).split("\n");

test.each(Object.entries(FORMS))("%s, cut anywhere, gives the clean log's events", (_, form) => {
  fc.assert(
    fc.property(log, cuts, (events, sizes) => {
      const input = form(linesOf(events));
      expect(texts(input, sizes)).toEqual(events);
      expect(decode(input)).toEqual(decode(input, [7]));
    }),
    seeded(40),
  );
});

test("collapsed text gives the same events, with each trace line on its own", () => {
  const squeezed = (event: string) =>
    `${event.includes("Trace[") ? event.trim().split("\n").map(collapse).join("\n") : collapse(event)}\n`;
  fc.assert(
    fc.property(log, cuts, fc.constantFrom(1, 1, 200), (some, sizes, copies) => {
      const events = Array(copies).fill(some).flat();
      expect(texts(collapse(events.join("")), sizes)).toEqual(events.map(squeezed));
    }),
    seeded(30),
  );
});

test.each(["journalctl", "CRI", "prefix and timestamps"])("so does %s, when it is collapsed", (name) => {
  fc.assert(
    fc.property(log, cuts, fc.constantFrom(2, 2, 100), (some, sizes, copies) => {
      const events = Array(copies).fill(some).flat();
      expect(texts(collapse(FORMS[name](linesOf(events))), sizes).map(collapse)).toEqual(events.map(collapse));
    }),
    seeded(10),
  );
});

test("the wrapper may change within a file", () => {
  const names = ["plain", "timestamps", "CRI with fragments", "Docker", "journalctl", "prefix and timestamps", "stern"];
  const form = fc.constantFrom(...names);
  fc.assert(
    fc.property(log, form, form, cuts, (events, one, other, sizes) => {
      const input = FORMS[one](linesOf(events.slice(0, 1))) + FORMS[other](linesOf(events.slice(1)));
      expect(texts(input, sizes)).toEqual(events);
    }),
    seeded(150),
  );
});

test("pods whose lines interleave keep their own events", () => {
  fc.assert(
    fc.property(log, log, fc.infiniteStream(fc.boolean()), cuts, (one, other, turns, sizes) => {
      const pods = [one, other].map((events, pod) => linesOf(events).map((line) => `[pod/p${pod}/c] ${line}\n`));
      let input = "";
      while (pods[0].length + pods[1].length > 0)
        input += pods[+turns.next().value].shift() ?? pods.flatMap((lines) => lines.splice(0, 1)).join("");
      const events = decode(input, sizes);
      const of = (pod: string) => events.filter(({ origin }) => origin === pod).map(({ text }) => text);
      expect([of("p0:c"), of("p1:c")]).toEqual([one, other]);
    }),
    seeded(60),
  );
});

const scrap = fc.oneof(
  fc.uint8Array({ maxLength: 20 }).map((bytes) => Buffer.from(bytes).toString("latin1")),
  fc.constantFrom("\n", "\n", "\n", "\r", " ", "\t", "{", "[", "}", "]", '"', '{"events":[', "time,message\n"),
  fc.constantFrom("\nI0304 10:15:02.123456       1 a.go:1] ", " E0304 10:15:02.123456 1 a.go:1] ", "Trace[1]: "),
  fc.constantFrom(
    "2026-03-04T10:15:09Z stderr F ",
    "kernel: ",
    "said:\n",
    '{"level":"info","ts":1}',
    "---\n",
    "x".repeat(60),
  ),
  fc.constantFrom("2026-03-04T10:15:02Z stderr P ", "Mar 04 10:15:02 h u[1]: ", "==> a <==\n", "a-b c "),
);
const soup = fc.array(scrap, { maxLength: 60, size: "max" }).map((all) => all.join(""));

test("any bytes give the same events however they are cut", () => {
  fc.assert(
    fc.property(soup, cuts, (text, sizes) => {
      const bytes = Buffer.from(text, "latin1");
      expect(decode(bytes, [1, ...sizes.map((size) => size % 40)])).toEqual(decode(bytes));
    }),
    seeded(1500),
  );
});

test("text that is split in place has the events that the decoder gives it line by line", () => {
  let plain = 0;
  fc.assert(
    fc.property(fc.array(scrap, { maxLength: 3 }), fc.array(scrap, { maxLength: 12 }), (leadIn, scraps) => {
      const text = `${leadIn.join("")}I0304 10:15:02.123456       1 a.go:1] ${scraps.join("")}\n`;
      const split = splitPlain(text);
      if (!split) return;
      plain++;
      const bytes = Buffer.from(text, "latin1");
      const { starts, lines } = split;
      const events = Array.from(lines, (line, at) => ({
        text: bytes.toString("utf8", starts[at], starts[at + 1]),
        line,
      }));
      expect(decode(bytes, [1])).toEqual(events);
    }),
    seeded(1500),
  );
  expect(plain).toBeGreaterThan(300);
});
