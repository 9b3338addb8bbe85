import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { fileURLToPath } from "node:url";
import { constants, gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { cri } from "./rotations.ts";
import { folder, follow, line, lines, read } from "./watch.ts";

const TEXT = `${lines(1, 20_000)}naïve 😀\n`;
const utf16 = Buffer.from(`\ufeff${TEXT}`, "utf16le");
const packed = gzipSync(TEXT);
const [START, REST] = [lines(1, 9), TEXT.slice(lines(1, 9).length)];
const WITH_MAGIC = `${START}\x1f\x8b\x08 rubbish\n${START}`;
const THIS_FILE = fs.readFileSync(fileURLToPath(import.meta.url), "utf8");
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
  ["gzip with the file's name", execFileSync("gzip", ["-c", fileURLToPath(import.meta.url)]), THIS_FILE],
  ["gzip twice over", gzipSync(packed)],
  ["gzip and then text", Buffer.concat([gzipSync(START), Buffer.from(REST)])],
  ["text and then gzip", Buffer.concat([Buffer.from(START), gzipSync(REST)])],
  ["half a line and then gzip", Buffer.concat([Buffer.from(START.trimEnd()), gzipSync(REST)])],
  ["text with gzip's magic in it", Buffer.from(WITH_MAGIC, "latin1"), Buffer.from(WITH_MAGIC, "latin1").toString()],
  ...["xz", "zstd", "bzip2"].map((program) => [program, execFileSync(program, { input: TEXT })]),
])("%s gives the clean text, from a file or a pipe", async (_, content, text = TEXT) => {
  const { logs } = await read([saved(content), piped(content)]);
  for (const log of logs) expect([log.text() === text, log.notes, log.losses]).toEqual([true, [], []]);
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
  ["damaged", Buffer.concat([short, Buffer.alloc(99, 1)])],
  ["damaged", Buffer.concat([gzipSync(lines(1, 500), { finishFlush: constants.Z_FULL_FLUSH }), Buffer.alloc(99, 255)])],
  ["cut or damaged xz", execFileSync("xz", { input: lines(1, 500) }).subarray(0, -8)],
])("a compressed file that is %s gives all that it can, and a loss", async (trouble, content) => {
  const { logs } = await read([saved(content), piped(content)]);
  const expected = [lines(1, 500), [expect.stringContaining(trouble)]];
  expect(logs.map((log) => [log.text(), log.losses])).toEqual([expected, expected]);
});

test.each([
  ["is empty", ""],
  ["is empty", gzipSync("")],
  ["is a binary file", Buffer.from(Array.from({ length: 999 }, (_, n) => (n * 37) % 256))],
  ["is a binary file", Buffer.alloc(9999)],
  ["damaged zip archive", "PK\x03\x04"],
  ["damaged tar archive", gzipSync(`${"api.log".padEnd(257, "\0")}ustar  \0`)],
  ["7z x", Buffer.from("7z\xbc\xaf", "latin1")],
  ["times over", gzipSync(gzipSync(gzipSync(gzipSync(short))))],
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
  expect(opened.notes).toEqual(["skipped, as not logs: pod.yaml, x.json"]);
});

test.each([
  [["0.log.20260304-091502.gz", "0.log.20260304-101502", "0.log", "2.log", "10.log"]],
  [["api.log.10.gz", "api.log.2.gz", "api.log.1", "api.log"]],
  [["api.2.log.gz", "api.1.log", "api.log"]],
  [["api-20260101.log", "api.log"]],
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

test("hidden files, and the kubelet's half-made gzip, are passed over in silence", async () => {
  const half = "0.log.20260304-101502.tmp";
  const at = folder({ ".old.log": line(1), "0.log": line(2), [half]: packed.subarray(0, 11) });
  const opened = await read([at(), at(half)]);
  expect([texts(opened), opened.notes, opened.losses]).toEqual([{ "0.log": line(2) }, [], []]);
});

test("a pod's uid is left out of a name that needs its folder", async () => {
  const paths = ["a", "b"].map((pod) => `ns_${pod}_${"0".repeat(32)}/api/0.log`);
  const at = folder({ [paths[0]]: line(1), [paths[1]]: line(2) });
  expect(Object.keys(texts(await read(paths.map((path) => at(path)))))).toEqual(["ns_a/api/0.log", "ns_b/api/0.log"]);
});

test("numbered logs of several servers stay apart", async () => {
  const at = folder({
    "1.log": line(1),
    "2.log": line(2),
    "cp.1": line(3),
    "cp.2": line(4),
    "cp.1.log": line(5),
    "cp.2.log": line(6),
  });
  expect((await read([at()])).logs).toHaveLength(6);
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
