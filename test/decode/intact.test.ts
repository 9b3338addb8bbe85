// The decoder's guesses leave an intact log as it is.
import { describe, expect, test } from "vitest";
import { splitPlain } from "../../src/decode/split.ts";
import { decode, texts } from "./support.ts";

const klog = (clock: string, message: string, pid = "      1") => `E0304 ${clock}.000000 ${pid} a.go:1] ${message}\n`;
const NEXT = klog("10:15:09", "next");

function expectIntact(...events: string[]) {
  const expected = events.map((text) => ({ text, line: expect.any(Number) }));
  for (const sizes of [undefined, [5]]) expect(decode(events.join(""), sizes)).toEqual(expected);
}

describe("a message keeps what it quotes", () => {
  test.each([
    "Mar 03 09:00:00 node7 policy[44]: rule 12 failed",
    "items[3]: invalid value",
    "2025-01-01T00:00:00.123456789Z stack follows",
    "2025-01-01T00:00:00Z stderr F stack follows",
    "[pod/cart-0/cart] starting",
    '{"log":"starting\\n","stream":"stderr","time":"2025-01-01T00:00:00Z"}',
    "\n==> details <==",
    "-- Reboot --",
    "+ cart-0 › cart",
    "\nthe body, after a blank line",
  ])("%j", (line) => expectIntact(klog("10:15:02", `failed\n${line}`), NEXT));

  test.each([
    "Mar 03 09:00:00 node7 systemd[1]: Stopped kubelet",
    `Mar 03 09:00:00 node7 kubelet[8]: ${klog("09:00:00", "failed").trim()}`,
    `    ${klog("09:00:00", "failed").trim()}`,
  ])("%j, if it announces it", (line) => expectIntact(klog("10:15:02", `the node said:\n${line}`), NEXT));

  test.each(['time="2026-03-04T10:15:00Z" level=warning msg="obsolete"\n', klog("10:15:00", "obsolete")])(
    "but a wrapped log that follows %j is no quotation",
    (first) => {
      const events = decode(`${first}api-1  | 2026/03/04 10:15:01 Running command:\napi-1  | ${NEXT}`);
      expect(events.at(-1)).toMatchObject({ text: NEXT, origin: "api-1" });
    },
  );

  test("but the kernel's line after a pasted record is an event", () => {
    expect(decode(`${NEXT}Mar 04 10:15:10 cp1 kernel: Out of memory\n`)[1]).toMatchObject({ origin: "cp1/kernel" });
  });
});

describe("a line that quotes records is not collapsed text", () => {
  const dates = " 2026/03/04 10:16:01 retry;".repeat(200);
  const headers = ` ${klog("10:14:00", "earlier", "7").trim()}`.repeat(200);

  test.each([
    ["klog", klog("10:15:02", `said${dates}${headers}`)],
    ["klog with a long process id", klog("10:15:02", `said${dates}${headers}`, "1234567")],
    ["JSON", `{"level":"warn","ts":1,"msg":"said${dates}${headers}"}\n`],
    ["JSON of many pages", `{"level":"warn","ts":1,"msg":"said${headers.repeat(20)}"}\n`],
    ["logrus", `time="2026-03-04T10:15:02Z" level=info msg="said${headers}"\n`],
    ["Go's log", `2026/03/04 10:15:02 said${dates}\n`],
  ])("%s", (_, line) => expectIntact(line, NEXT, line));
});

test("lines that were cut off at a width are not joined", () => {
  const cut = (message: string) => `${klog("10:15:02", message.repeat(30)).slice(0, 100)}\n`;
  expectIntact(
    ...["disk", "no", "quota", "lease", "time", "etcd"].flatMap((word) => [
      `${cut("a b ")}${word} failed\n`,
      cut("c d "),
    ]),
  );
});

describe("a log is not turned round", () => {
  const messages = (times: string[], wrap: (time: string) => string) =>
    texts(times.map((time, index) => `${wrap(time)}${index}\n`).join("")).join("");

  test("when it crosses New Year", () => {
    expect(messages(["Dec 31 23:59:59", "Jan 01 00:00:01"], (time) => `${time} cp1 systemd[1]: `)).toBe("0\n1\n");
  });

  test.each([[["10:00:05", "09:00:00"]], [["10:00:05", "10:00:06", "09:00:00", "08:59:59"]]])(
    "when its clock reads %j",
    (times) => {
      const expected = times.map((_, index) => `${index}\n`).join("");
      expect(messages(times, (time) => `2026-03-04T${time}Z stderr F `)).toBe(expected);
    },
  );

  test.each([
    ["short", (second: number) => `Mar 04 10:15:0${second}`],
    ["short-monotonic", (second: number) => `[   1${second}.000000]`],
  ])("but journalctl --reverse -o %s is, with each message's lines in order", (_, time) => {
    const entry = (second: number) =>
      `${time(second)} cp1 k3s[8]: ${klog(`10:15:0${second}`, "a")}${" ".repeat(`${time(second)} cp1 k3s[8]: `.length + 8)}b\n`;
    expect(texts([3, 2, 1].map(entry).join(""))).toEqual([1, 2, 3].map((second) => klog(`10:15:0${second}`, "a\n\tb")));
  });
});

test("a wrapped line that was written later is an event, and one written at once continues the record", () => {
  const cri = (clock: string, text: string) => `2026-03-04T${clock}Z stderr F ${text}`;
  const three = [cri("10:15:09.000", NEXT), cri("10:15:09.001", "[-]etcd failed\n"), cri("10:15:12.000", "Stopping\n")];
  expect(texts(three.join("").repeat(20))).toEqual(
    Array(20)
      .fill([`${NEXT}[-]etcd failed\n`, "Stopping\n"])
      .flat(),
  );
});

test.each([2, 5000])("each of %i JSON records on one line is an event", (count) => {
  const record = '{"level":"info","ts":1,"msg":"a}{\\"b\\"} {"}';
  for (const line of [record.repeat(count), Array(count).fill(record).join(" ")]) {
    expect(texts(`${NEXT}${line}\n`)).toEqual([NEXT, ...Array(count).fill(`${record}\n`)]);
    expect(splitPlain(`${NEXT}${line}\n`)).toBeUndefined();
  }
});
