import { execFileSync } from "node:child_process";
import { renameSync } from "node:fs";
import { basename, dirname } from "node:path";
import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { Decoder } from "../../src/decode/decoder.ts";
import { joinBlocks } from "../../src/decode/join-blocks.ts";
import { openSources } from "../../src/sources/open.ts";
import { Instances } from "../../src/store/instances.ts";
import { Feeder } from "../../src/store/load/feeder.ts";
import { Gatherer } from "../../src/store/load/ranges.ts";
import { Turns } from "../../src/store/load/turns.ts";
import { eventBytes, readLines } from "../../src/store/segment.ts";
import { decodeBlocks, eventsOf } from "../decode/support.ts";
import { saved } from "../support/command.ts";
import { storeOn } from "../support/logs.ts";

// With these, a few lines reach what takes a real log thousands.
vi.mock("../../src/decode/limits.ts", async (original) => ({
  ...(await original()),
  PATIENCE_LINES: 3,
  GIVE_UP_LINES: 12,
}));

const header = (message: string) => `I0304 10:15:02.123456       1 server.go:9] ${message}`;
const TRACE = [
  header('Trace[7]: "Get" url:/api (04-Mar-2026 10:15:01.200) (total time: 900ms):'),
  'Trace[7]: ---"Txn call completed" 600ms (10:15:01.900)',
  "Trace[7]: [900.41ms] [900.41ms] END",
];
const RECORDS = [
  [header("plain 揭鼓")],
  TRACE,
  [header('"Unhandled Error" err=<'), "\tone", "\ttwo", ' > logger="UnhandledError"'],
  [header("healthz failed"), "[+]ping ok", "[-]etcd failed: reason withheld"],
  ['{"level":"info","ts":"2026-03-04T10:15:02Z","msg":"json"}'],
];
const ODDITIES = [
  ["no header"],
  ["no header", "nor here"],
  ["\tindented"],
  TRACE.slice(0, 2),
  TRACE.slice(1),
  [header("panic"), "goroutine 1 [running]:", "", "goroutine 2 [select]:"],
  [header("double"), "", "spaced", ""],
  [header("the server said:"), `2026-03-04T10:15:02Z stderr F ${header("quoted")}`],
  [`\x1b[32m${header("coloured")}\x1b[0m`],
  [[1, 2, 3, 4].map((index) => `I0304 10:15:0${index}.123456 1 a.go:1] collapsed`).join(" ")],
  ["[3.0K blob data]"],
  ["-- Reboot --"],
  [`==> section <==`],
  [""],
];

const iso = (second: number) => new Date(Date.UTC(2026, 2, 4, 10, 15, second)).toISOString().replace("Z", "000000Z");
const halves = (line: string, isCut: boolean) =>
  isCut && line.length > 9 ? [line.slice(0, 9), line.slice(9)] : [line];
const streamOf = (source: number) => (source % 2 ? "stdout" : "stderr");
const UNITS = ["kubelet[1]", "containerd[2]", "systemd[1]", "sshd[4]"];

/** Each writes one line of a source as one or more lines of the file. */
const WRAPPERS = {
  bare: (line) => [line],
  CRI: (line, source, second, isCut) =>
    halves(line, isCut).map(
      (part, at, all) => `${iso(second)} ${streamOf(source)} ${at < all.length - 1 ? "P" : "F"} ${part}`,
    ),
  Docker: (line, source, second, isCut) =>
    halves(`${line}\n`, isCut).map((log) => JSON.stringify({ log, stream: streamOf(source), time: iso(second) })),
  journald: (line, source, second) => [`Mar 04 ${iso(second).slice(11, 19)} cp1 ${UNITS[source]}: ${line}`],
  "prefix and timestamps": (line, source, second) => [`[pod/p-${source}/c] ${iso(second)} ${line}`],
  stern: (line, source) => [`pod-${source} app ${line}`],
};

const write = fc.record({
  lines: fc.oneof({ weight: 12, arbitrary: fc.constantFrom(...RECORDS) }, fc.constantFrom(...ODDITIES)),
  source: fc.constantFrom(0, 0, 0, 1, 2, 3),
  wait: fc.constantFrom(0, 1, 3),
  isCut: fc.constantFrom(false, false, false, true),
  /** From this line on, it waits for the next write. */
  lateFrom: fc.constantFrom(9, 9, 9, 9, 9, 1, 2),
  otherWrapper: fc.option(fc.constantFrom(...Object.values(WRAPPERS)), { freq: 2 }),
  changesWrapper: fc.constantFrom(...Array(40).fill(false), true),
});

/** Ranges are decoded apart only after the decoder has judged the width of lines, and which way their times run. */
function startOf(wrap) {
  const lines = Array.from({ length: wrap === WRAPPERS.stern ? 5002 : 8 }, (_, index) =>
    wrap(header("x".repeat(index ? 1 : 400)), 0, Math.min(index, 8)),
  );
  return Buffer.from(`${lines.flat().join("\n")}\n`);
}

function logOf(wrap, writes) {
  const lines = [];
  let second = 8;
  let late = [];
  for (const each of writes) {
    second += each.wait;
    const wrapper = (each.changesWrapper && each.otherWrapper) || wrap;
    const written = each.lines.flatMap((line) => wrapper(line, each.source, second, each.isCut));
    lines.push(...written.slice(0, each.lateFrom), ...late);
    late = written.slice(each.lateFrom);
  }
  return Buffer.from(`${[...lines, ...late].join("\n")}\n`);
}

/** Gives the events, the notes, and how many events came from jobs. */
async function decodeInRanges(start: Buffer, bytes: Buffer, rangeBytes: number, drainAt: number) {
  const [blocks, notes] = [[], []];
  let fromJobs = 0;
  const decoder = new Decoder({ note: (text) => notes.push(text) });
  const writer = {
    turns: new Turns(),
    write: (decoded) => blocks.push(...decoded),
    writeIndexed({ events }, lineBase) {
      const text = Buffer.from(events.text.bytes);
      const lineAt = (start) => text.toString("latin1", 0, start).split("\n").length;
      const lines = (events.lines ?? events.starts.map(lineAt)).map((line) => line + lineBase);
      blocks.push({ ...events, bytes: text, lines });
      fromJobs += lines.length;
    },
  };
  const pool = { expect() {}, run: async (type, job) => structuredClone(type.run(structuredClone(job))) };
  const loading = {
    pool,
    indexOptions: { columns: [], probes: [], timed: true },
    room() {},
    input: { source: {}, instances: new Instances("") },
  };
  const decode = (part) => writer.write(decoder.write(part));
  const feeder = new Feeder(loading, writer, { decoder, decode, skipTo() {} }, new Gatherer(rangeBytes));
  decode(start);
  await feeder.feed(bytes.subarray(0, drainAt));
  await feeder.drain();
  await feeder.feed(bytes.subarray(drainAt));
  await feeder.end();
  writer.write(decoder.end());
  return { events: eventsOf([joinBlocks(blocks)]), notes, fromJobs };
}

test.each(Object.entries(WRAPPERS))(
  "%s, in ranges cut anywhere, gives the streaming decoder's events",
  async (name, wrap) => {
    const start = startOf(wrap);
    const logs = fc.array(write, { minLength: 1, maxLength: 80, size: "max" }).map((writes) => logOf(wrap, writes));
    let total = 0;
    const property = fc.asyncProperty(
      logs,
      fc.integer({ min: 100, max: 1200 }),
      fc.nat(),
      async (bytes, size, drainAt) => {
        const notes = [];
        const events = eventsOf([joinBlocks(decodeBlocks(Buffer.concat([start, bytes]), undefined, notes))]);
        const { fromJobs, ...found } = await decodeInRanges(start, bytes, size, drainAt % bytes.length);
        expect(found).toEqual({ events, notes });
        total += fromJobs;
      },
    );
    const numRuns = name === "stern" ? 25 : 200;
    await fc.assert(property, { seed: 16, numRuns });
    expect(total / numRuns).toBeGreaterThan(1);
  },
);

const many = (wrap, count: number) =>
  Array.from({ length: count }, (_, index) => RECORDS[index % 4].flatMap((line) => wrap(line, 0, index >> 8)))
    .map((lines) => `${lines.join("\n")}\n`)
    .join("");

async function load(bytes: Buffer) {
  const store = storeOn((await openSources([saved(bytes)], { follow: false })).initial);
  store.pool.expect = () => {};
  await store.until(() => store.ended);
  const events = store.segments.flatMap((segment) =>
    Array.from(readLines(segment), (line, index) => `${segment.lineBase + line} ${eventBytes(segment, index)}`),
  );
  const isInPlace = store.segments.map(({ text }) => "fd" in text);
  store.close();
  return { events, isInPlace };
}

const streamed = (text: string) => eventsOf(decodeBlocks(text)).map(({ line, text }) => `${line} ${text}`);

test("after an odd stretch, a plain file is used in place again", async () => {
  const text = `${many(WRAPPERS.bare, 3000)}\x1b[32m${header("coloured")}\x1b[0m\n${many(WRAPPERS.bare, 22_000)}`;
  const { events, isInPlace } = await load(Buffer.from(text));
  expect(events.join("") === streamed(text).join("")).toBe(true);
  expect([isInPlace[0], isInPlace.includes(false), isInPlace.at(-1)]).toEqual([true, true, true]);
});

test("a gzip member after a large wrapped log is still unpacked", async () => {
  const [first, second] = [many(WRAPPERS.CRI, 14_000), many(WRAPPERS.CRI, 9000)];
  const { events } = await load(Buffer.concat([Buffer.from(first), gzipSync(second), Buffer.from(second)]));
  expect(events.join("") === streamed(first + second + second).join("")).toBe(true);
});

test("an archive's large members are read from where they were unpacked", async () => {
  const plain = many(WRAPPERS.bare, 22_000);
  const wrapped = many(WRAPPERS.CRI, 14_000).replaceAll("server.go", "other.go");
  const members = [saved(`${header("first")}\n`), saved(plain), saved(wrapped)];
  const names = members.flatMap((path, index) => {
    renameSync(path, `${path}-${index}.log`);
    return ["-C", dirname(path), `${basename(path)}-${index}.log`];
  });
  const { events, isInPlace } = await load(execFileSync("tar", ["-c", ...names], { maxBuffer: 2 ** 26 }));
  const expected = [`${header("first")}\n`, plain, wrapped].flatMap(streamed);
  expect(events.sort().join("") === expected.sort().join("")).toBe(true);
  expect(isInPlace).toContain(true);
});
