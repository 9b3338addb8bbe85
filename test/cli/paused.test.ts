import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { text } from "node:stream/consumers";
import { setTimeout as delay } from "node:timers/promises";
import { expect, test } from "vitest";
import { BIN, kaplore, sample } from "../support/command.ts";
import { klog } from "../support/logs.ts";

/** Longer than kaplore takes to start and to notice that a pipe is quiet. A shorter pause could only pass wrongly. */
const PAUSE_MS = 1500;
// Nothing in the first part tells its program or its year.
const first = klog("04:00:00", "hello", { source: "x.go:1" }).repeat(3);
const rest = readFileSync(sample("incident.log"), "utf8");

test.each([
  [["-o", "json", "--limit", "2"]],
  [["-q", "program:kube-apiserver", "--count"]],
  [["--count-by", "program"]],
])("a pause in a pipe changes nothing in %j", async (args) => {
  const child = spawn(process.execPath, [BIN, ...args]);
  child.stdin.on("error", () => {}).write(first);
  const [printed] = await Promise.all([
    text(child.stdout),
    once(child, "exit"),
    delay(PAUSE_MS).then(() => child.stdin.end(rest)),
  ]);
  expect(printed).toMatch(/kube-apiserver|^[1-9]/);
  expect(printed).toBe(kaplore(args, { input: first + rest }).stdout);
});
