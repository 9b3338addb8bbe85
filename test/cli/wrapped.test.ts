import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { Decoder } from "../../src/decode/decoder.ts";
import { decode } from "../decode/support.ts";
import { jsonLines, kaplore, sample, saved } from "../support/command.ts";
import { klog } from "../support/logs.ts";

const LOG = readFileSync(sample("incident.log"), "utf8");
const folded = (text: string, width: number) => text.replace(new RegExp(`(.{${width}})(?=.)`, "gu"), "$1\n");
const eventsIn = (content: string | Buffer) =>
  jsonLines([saved(content)]).map(({ input: _, line: __, ...event }) => event);

test.each([
  ["by fold", folded(LOG, 120)],
  ["by a terminal, which drops the spaces at a break", folded(LOG, 120).replace(/ $/gm, "")],
  ["by PowerShell", Buffer.from(`\ufeff${folded(LOG, 120).replaceAll("\n", "\r\n")}`, "utf16le")],
])("lines that were broken %s are joined again", (_, content) => {
  const spaced = (events) => events.map((event) => ({ ...event, message: event.message.replace(/\s+/g, " ") }));
  expect(spaced(eventsIn(content))).toEqual(spaced(eventsIn(LOG)));
  expect(kaplore(["--count", saved(content)]).stderr).toContain("broken at 120 columns");
});

test("an event's line is counted in the file as it is", () => {
  const text = folded(LOG, 120);
  const last = jsonLines([saved(text)]).findLast(({ format }) => format === "klog");
  expect(text.split("\n")[last.line - 1]).toContain(`${last.time.slice(11, 26)} `);
});

test("the events do not depend on how the bytes arrive", () => {
  const text = folded(LOG.slice(0, 40_000), 120);
  expect(decode(text, [97])).toEqual(decode(text));
});

test("so are those of JSON, and those that were measured in bytes", () => {
  const record = (_, n: number) =>
    `{"ts":${1772e9 + n},"caller":"a.go:1","msg":"${`took ${n}µs ${n.toString(36)} `.repeat(20)}","v":0}\n`;
  const text = Array.from({ length: 300 }, record).join("");
  const inBytes = Buffer.from(folded(Buffer.from(text).toString("latin1"), 100), "latin1");
  expect(kaplore([saved(inBytes)]).stdout).toBe(text);
});

test("a slow pipe is judged as it grows, and a pause breaks no line", () => {
  const bytes = Buffer.from(folded(LOG, 120));
  const decoder = new Decoder({ note() {} });
  const blocks = [];
  for (let at = 0; at < bytes.length; at += 601)
    blocks.push(...decoder.write(bytes.subarray(at, at + 601)), ...decoder.idle(100));
  const text = Buffer.concat([...blocks, ...decoder.end()].map((block) => block.bytes)).toString();
  expect(text.slice(-200_000)).toBe(LOG.slice(-200_000));
});

test("so are those of a file large enough to be read in place", () => {
  const large = LOG.repeat(Math.ceil(3e6 / LOG.length));
  const [whole, broken] = [large, folded(large, 120)].map((text) => kaplore(["--count-by", "namespace", saved(text)]));
  expect(broken.stdout).toBe(whole.stdout);
});

test("breaks between words are named, and nothing is lost", () => {
  const text = LOG.replace(/(?=.{121})(.{1,120}) /g, "$1\n").replace(/(.{120})(?=.)/g, "$1\n");
  const { stdout, stderr } = kaplore([saved(text)]);
  expect(stderr).toContain("broken between words at 120 columns");
  expect(stdout.replace(/\s/g, "")).toBe(LOG.replace(/\s/g, ""));
});

test("a message of several lines that is the log's widest is left as it is", () => {
  const text = klog("10:00:00", "informer-sync check failed: readyz\n[-]informer-sync failed").repeat(50);
  expect(kaplore([saved(text)])).toMatchObject({ stdout: text, stderr: "" });
});
