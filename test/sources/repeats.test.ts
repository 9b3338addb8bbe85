// A log that is present twice counts once, and two logs that are only alike do not.

import fs from "node:fs";
import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { Decoder } from "../../src/decode/decoder.ts";
import { openSources } from "../../src/sources/open.ts";
import { jsonLines } from "../support/command.ts";
import { cri } from "./rotations.ts";
import { folder, line, lines, read } from "./watch.ts";

const prefixed = (prefix) => (text) => text.replace(/^(?=.)/gm, prefix);
const journal = (host, unit = "kubelet") => prefixed(`Mar 04 10:15:02 ${host} ${unit}[7]: `);
const pod = (name) => prefixed(`[pod/${name}/api] `);
const docker = (text) =>
  text.replace(/.*\n/g, (log) => `${JSON.stringify({ log, stream: "stderr", time: "2026-03-04T10:15:02.5Z" })}\n`);
const started = (second) => `Mar 04 10:15:${second} cp1 systemd[1]: Started kubelet.\n`;

/** The text of every event that a directory of these files gives, sorted. */
async function eventsIn(files) {
  const sources = await openSources([folder(files)()], { follow: false });
  const events = [];
  for (const source of sources.initial) {
    const decoder = new Decoder({ note() {} });
    const blocks = [];
    for await (const arrival of source.read())
      if (arrival.type === "bytes") blocks.push(...decoder.write(arrival.bytes));
    for (const { bytes, starts } of [...blocks, ...decoder.end()].flatMap(
      (block) => (source.withoutRepeats ? source.withoutRepeats(block) : block) ?? [],
    )) {
      events.push(...Array.from(starts, (start, index) => bytes.toString("utf8", start, starts[index + 1])));
    }
  }
  sources.close();
  return events.sort().join("");
}

test("any two overlapping parts of a log, in any wrappers, give each event once", async () => {
  const form = fc.constantFrom((text) => text, cri, docker, journal("cp1"), gzipSync);
  const ends = fc.array(fc.nat(40), { minLength: 4, maxLength: 4 }).map((four) => four.sort((a, b) => a - b));
  const property = fc.asyncProperty(form, form, ends, fc.boolean(), async (one, other, [a, b, c, d], isInside) => {
    const [first, second] = isInside ? [lines(a, d), lines(b, c)] : [lines(a, c), lines(b, d)];
    expect(await eventsIn({ "a.log": one(first), "b.log": other(second) })).toBe(lines(a, d));
  });
  await fc.assert(property, { seed: 20260304, numRuns: 150 });
});

describe("once", () => {
  const TRACE = `I0304 10:15:02.000005       1 trace.go:236] Trace[7]: "Get" url:/a (04-Mar-2026 10:15:01.000) (total time: 1000ms):
Trace[7]: [1.0001s] [1.0001s] END
`;
  const whole = lines(1, 4) + TRACE + lines(6, 9);
  test.each([
    ["a log beside its own gzip", { "api.log": "no time\n", "api.log.gz": gzipSync("no time\n") }, "no time\n"],
    [
      "a file that is being compressed",
      { "api.log.1": whole, "api.log.1.gz": gzipSync(whole).subarray(0, -30) },
      whole,
    ],
    ["a copy that was made before a truncation", { "api.log.1": lines(1, 2), "api.log": lines(1, 3) }, lines(1, 3)],
    [
      "a tail that begins in a trace",
      { "a.log": cri(whole), "b.log": whole.slice(whole.indexOf("Trace[7]: [")) },
      whole,
    ],
    ["a wrapped tail that does", { "a.log": whole, "b.log": cri(whole.slice(whole.indexOf("Trace[7]: ["))) }, whole],
    ["a tail that begins in a header", { "a.log": cri(whole), "b.log": lines(7, 9).slice(3) }, whole],
    ["a copy that ends in a line", { "a.log": cri(whole), "b.log": whole.slice(0, whole.indexOf("event 8")) }, whole],
    ["a line that was written twice", { "a.log": cri(lines(1, 3)), "b.log": line(3) + line(3) }, lines(1, 3) + line(3)],
    [
      "two logs of one host, each with lines of its own",
      { "a.log": journal("cp1")(lines(1, 2) + lines(4, 5)), "b.log": journal("cp1")(lines(3, 4) + line(6)) },
      lines(1, 6),
    ],
    ["a copy that names its pod", { "a.log": lines(1, 3), "b.log": pod("api-1")(lines(2, 3)) }, lines(1, 3)],
    [
      "a unit's lines, beside the whole journal",
      {
        "journal.log":
          started(20) + journal("cp1")(line(2)) + journal("cp1", "etcd")(lines(3, 6)) + journal("cp1")(line(7)),
        "kubelet.log": started(10) + started(20) + journal("cp1")(line(2) + line(7)),
      },
      `${lines(2, 7)}${"Started kubelet.\n".repeat(2)}`,
    ],
  ])("%s", async (_, files, expected) => {
    expect(await eventsIn(files)).toBe(
      await eventsIn({ "only.log": expected.replace(/^Started/gm, started(10).slice(0, -10)) }),
    );
  });

  test.each([
    ["tail", 8990, 9001],
    ["middle", 4000, 4010],
  ])("the %s of a log that is too large to survey whole", async (_, from, to) => {
    const long = (from, to) => lines(from, to).replaceAll("event", "event".padEnd(2000, "."));
    const events = await eventsIn({ "a.log": long(1, 9000), "b.log": cri(long(from, to)) });
    expect(events === long(1, Math.max(to, 9000))).toBe(true);
  });

  test("a quiet unit's lines in the middle of a large journal", async () => {
    const filler = (unit, from) =>
      journal("cp1", unit)(lines(from, from + 10).replaceAll("event", "event".padEnd(999, ".")));
    const half = (filler("kubelet", 1) + filler("etcd", 20)).repeat(400);
    const events = await eventsIn({
      "journal.log": half + started(10).replace("systemd", "cron") + half,
      "cron.log": started(10).replace("systemd", "cron"),
    });
    expect(events.match(/Started/g)).toHaveLength(1);
  });

  test("klog's file of warnings, with a preamble of its own, when the file of everything has them all", async () => {
    const preamble = (second) => `Log file created at: 2026/03/04 10:15:0${second}\nRunning on machine: cp1\n`;
    const at = folder({ "api.INFO": preamble(1) + lines(1, 3), "api.WARNING": preamble(2) + line(2) });
    expect((await read([at()])).notes).toEqual(["read once, though present twice: api.WARNING"]);
  });

  test("klog's warnings, of which only some are in the file of everything", async () => {
    const warning = (n) => line(n).replace("I", "W");
    const name = (severity) => `api.cp1.root.log.${severity}.20260304-101502.7`;
    const files = { [name("INFO")]: line(2) + warning(3) + lines(4, 9), [name("WARNING")]: warning(1) + warning(3) };
    expect(await eventsIn(files)).toBe(line(2) + lines(4, 9) + warning(1) + warning(3));
  });
});

describe("twice", () => {
  const banner = (time) => `2026-03-04T10:15:02.${time}Z stdout F CoreDNS-1.11\n`;
  test.each([
    ["lines that name different hosts", journal("cp1")(lines(1, 3)), journal("cp2")(lines(1, 3)), 6],
    ["lines that name different pods", pod("api-1")(lines(1, 3)), pod("api-2")(lines(1, 3)), 6],
    ["two servers that begin alike", lines(1, 4), lines(1, 3) + line(5), 8],
    ["two servers that end alike", line(1) + lines(3, 5), lines(2, 5), 8],
    ["two servers that begin and end alike", line(1) + lines(2, 3) + line(9), line(1) + line(4) + line(9), 7],
    ["a banner with no time", "CoreDNS-1.11\n", "CoreDNS-1.11\n", 2],
    ["a banner that two pods wrote in one second", banner(1), banner(2), 2],
  ])("%s", async (_, one, other, count) => {
    expect((await eventsIn({ "a.log": one, "b.log": other })).match(/\n/g)).toHaveLength(count);
  });
});

test("a rotated file and a different one of its name in gzip are both read, the older first", () => {
  const at = folder({ "api.log.1": line(2), "api.log.1.gz": gzipSync(line(1)), "api.log": line(3) });
  fs.utimesSync(at("api.log.1.gz"), 1e9, 1e9);
  const events = jsonLines(["--year", "2026", at()]);
  expect(events.map(({ message }) => message)).toEqual(["event 1", "event 2", "event 3"]);
});

test("what a copy has of its own keeps its line numbers", () => {
  const events = jsonLines([folder({ "a.log": cri(lines(1, 4)), "b.log": lines(3, 5) })()]);
  expect(events.map(({ input, line }) => `${input}:${line}`).slice(-2)).toEqual(["a.log:4", "b.log:3"]);
});
