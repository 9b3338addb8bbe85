import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { cri } from "./rotations.ts";
import { folder, follow, line, lines, read } from "./watch.ts";

const TEXT = `${lines(1, 20_000)}naïve 😀\n`;
const utf16 = Buffer.from(`\ufeff${TEXT}`, "utf16le");
const packed = gzipSync(TEXT);
const saved = (content) => folder({ "api.log": content })("api.log");
const texts = ({ logs }) => Object.fromEntries(logs.map((log) => [log.name, log.text()]));

function fifo() {
  const path = folder()("pipe");
  execFileSync("mkfifo", [path]);
  return path;
}

function piped(content) {
  const path = fifo();
  fs.promises.writeFile(path, content).catch(() => {});
  return path;
}

test.each([
  ["a byte-order mark", `\ufeff${TEXT}`],
  ["UTF-16", utf16],
  ["big-endian UTF-16", Buffer.from(utf16).swap16()],
  ["a hole", Buffer.concat([Buffer.alloc(3_000_000), Buffer.from(TEXT)])],
  ["gzip", packed],
  ["gzip in two members", Buffer.concat([gzipSync(TEXT.slice(0, 999)), gzipSync(TEXT.slice(999))])],
  ["gzip padded with zeros", Buffer.concat([packed, Buffer.alloc(99_999)])],
  ["gzip of UTF-16", gzipSync(utf16)],
])("%s gives the clean text, from a file or a pipe", async (_, content) => {
  const { logs } = await read([saved(content), piped(content)]);
  for (const log of logs) expect([log.text() === TEXT, log.path, log.notes]).toEqual([true, undefined, []]);
  expect(logs).toHaveLength(2);
});

test("a plain file may be indexed where it lies", async () => {
  const path = saved(TEXT);
  const size = Buffer.byteLength(TEXT);
  expect((await read([path])).log).toMatchObject({ path, states: ["ended"], progress: { read: size, total: size } });
});

const short = gzipSync(lines(1, 500));
test.each([
  ["cut short", short.subarray(0, -8)],
  ["damaged", Buffer.concat([short.subarray(0, -8), Buffer.alloc(8, 1)])],
  ["damaged", Buffer.concat([short, Buffer.from("Connection closed.\n")])],
])("a gzip file that is %s gives all that it can, and says so", async (trouble, content) => {
  const { logs } = await read([saved(content), piped(content)]);
  const expected = [lines(1, 500), [expect.stringContaining(trouble)]];
  expect(logs.map((log) => [log.text(), log.notes])).toEqual([expected, expected]);
});

test.each([
  ["is empty", ""],
  ["is empty", gzipSync("")],
  ["is a binary file", Buffer.from(Array.from({ length: 999 }, (_, n) => (n * 37) % 256))],
  ["is a binary file", Buffer.alloc(9999)],
  ["unzip", "PK\x03\x04"],
  ["zstd -dc", Buffer.from("28b52ffd00", "hex")],
  ["tar -xf", gzipSync(`${"api.log".padEnd(257, "\0")}ustar  \0`)],
  ["before its first line", packed.subarray(0, 11)],
])("a file is refused with %j", async (message, content) => {
  await expect(read([saved(content)])).rejects.toThrow(message);
});

test("a missing file is an error, and an empty one among others a note", async () => {
  const at = folder({ "a.log": line(1), "b.log": "" });
  await expect(read([at("a.log"), at("c.log")])).rejects.toThrow(`${at("c.log")} does not exist`);
  expect((await read([at("a.log"), at("b.log")])).notes).toEqual([`${at("b.log")} is empty`]);
});

test("a directory gives its logs once each, with short names, and names the rest", async () => {
  const at = folder({ "a/api.log": line(1), "b/api.log": line(2), out: line(3), "pod.yaml": "a: 1", "x.json": "{}" });
  fs.symlinkSync(at("out"), at("twin.log"));
  fs.symlinkSync(at(), at("a/loop"));
  const opened = await read([at()]);
  expect(texts(opened)).toEqual({ "a/api.log": line(1), "b/api.log": line(2), out: line(3) });
  expect(opened.notes).toEqual(["pod.yaml", "x.json"].map((name) => `skipped: ${at(name)} is not a log`));
});

test.each([
  [["0.log.20260304-091502.gz", "0.log.20260304-101502", "0.log", "2.log", "10.log"]],
  [["api.log.10.gz", "api.log.2.gz", "api.log.1", "api.log"]],
  [["api.log-20251231.gz", "api.log-20260101", "api.log"]],
  [["audit-2026-03-04T09-15-02.123.log.gz", "audit-2026-03-04T10-15-02.123.log", "audit.log"]],
])("%j is one log, in that order", async (names) => {
  const content = (name, n) => (name.endsWith(".gz") ? gzipSync(cri(line(n))) : cri(line(n)));
  const at = folder(Object.fromEntries(names.map((name, n) => [name, content(name, n)])));
  const last = names.length - 1;
  for (const specs of [[at()], names.toSorted().map((name) => at(name))]) {
    expect(Object.values(texts(await read(specs)))).toEqual([cri(lines(0, last))]);
  }
  expect((await read([at()], { tail: 2 })).log.text()).toBe(cri(lines(last - 1, last)));
  expect((await read([at()], { tail: 99 })).log.text()).toBe(cri(lines(0, last)));
});

test("numbered logs of several servers stay apart", async () => {
  const at = folder({ "1.log": line(1), "2.log": line(2), "cp.1": line(3), "cp.2": line(4) });
  expect((await read([at()])).logs).toHaveLength(4);
});

test("klog's file of warnings is read only if the file of everything lacks them", async () => {
  const warning = line(2).replace("I", "W");
  const name = (severity) => `api.cp1.root.log.${severity}.20260304-101502.7`;
  const logsOf = async (info) =>
    Object.values(texts(await read([folder({ [name("INFO")]: info, [name("WARNING")]: warning })()])));
  expect(await logsOf(line(1) + warning)).toEqual([line(1) + warning]);
  expect(await logsOf(line(1))).toEqual([line(1), warning]);
});

test("--tail cuts gzip and pipes too", async () => {
  const { logs } = await read([saved(short), piped(lines(1, 500))], { tail: 2 });
  expect(logs.map((log) => log.text())).toEqual([lines(499, 500), lines(499, 500)]);
});

test("a pipe is live until its writer leaves", async () => {
  const path = fifo();
  const { log } = await follow([path]);
  const writer = fs.openSync(path, "w");
  fs.writeSync(writer, line(1));
  await log.shows(line(1));
  fs.closeSync(writer);
  await log.done;
  expect(log.states).toEqual(["live", "ended"]);
});
