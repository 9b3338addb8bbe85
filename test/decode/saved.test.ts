// What `-o json` saves opens again as the same events.
import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { Decoder } from "../../src/decode/decoder.ts";
import { jsonLines, kaplore, sample, saved } from "../support/command.ts";
import { eventsOf } from "./support.ts";

const fixture = (name: string) => fileURLToPath(new URL(`fixtures/${name}`, import.meta.url));
const eventsIn = (path: string) => jsonLines([path]).map(({ input: _, line: __, ...event }) => event);
const savedAgain = (path: string) => saved(kaplore(["-o", "json", path]).stdout);
const findingsIn = (path: string) =>
  JSON.parse(kaplore(["report", "-o", "json", path]).stdout).findings.map(({ kind, title, count }) => ({
    kind,
    title,
    count,
  }));

function expectSame(copy: string, log: string) {
  expect(eventsIn(copy)).toEqual(eventsIn(log));
  expect(findingsIn(copy)).toEqual(findingsIn(log));
}

test("as release 0.1.0 saved them", () => {
  expect(findingsIn(fixture("every-format.log")).length).toBeGreaterThan(0);
  expectSame(fixture("saved-by-0.1.0.jsonl"), fixture("every-format.log"));
});

test.each(["incident.log", "incident-audit.log.gz", "json.log.gz", "old-traces.log.gz"])("%s", (name) => {
  expectSame(savedAgain(sample(name)), sample(name));
});

test("every format", () => {
  const newer = [
    "raft2026/03/04 10:15:14 WARN: aa11 lost leader bb22 at term 5",
    "Mar  4 10:15:15.250: FAIL: timed out",
    "<3>[Wed Mar  4 10:15:16 2026] Out of memory: Killed process 8 (etcd)",
    "[  301.000119] EXT4-fs: remounted",
    "Mar 04 10:15:17 cp1 systemd[1]: Stopped kubelet",
  ];
  const log = saved(`${readFileSync(fixture("every-format.log"), "utf8")}${newer.join("\n")}\n`);
  expectSame(savedAgain(log), log);
});

test("a host that the events' text does not show is kept", () => {
  const lines = kaplore(["-o", "json", sample("healthy.log")]).stdout.replaceAll('"host":null', '"host":"cp1"');
  expect(jsonLines([saved(lines)])[0]).toMatchObject({ program: "kube-apiserver", host: "cp1" });
});

test("events keep their order, and the inputs that they came from stay apart", () => {
  const event = (second: number, input: string, host: string) =>
    `${JSON.stringify({ time: `2026-03-04T10:15:0${second}`, severity: "info", format: "plain", message: `${second}`, fields: {}, program: "etcd", host, input, line: 1 })}\n`;
  const stated: unknown[] = [];
  const decoder = new Decoder({ note() {}, instance: (origin, { host }) => stated.push([origin, host]) });
  const blocks = decoder.write(
    Buffer.from(event(3, "a.log", "cp1") + event(2, "b.log", "cp2") + event(1, "a.log", "cp1")),
  );
  expect(eventsOf([...blocks, ...decoder.end()]).map(({ text, origin }) => [text, origin])).toEqual([
    ["3\n", undefined],
    ["2\n", "b.log"],
    ["1\n", undefined],
  ]);
  expect(stated).toEqual([
    ["", "cp1"],
    ["b.log", "cp2"],
  ]);
});
