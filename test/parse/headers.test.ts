import { expect, test } from "vitest";
import { formatAt } from "../../src/decode/header.ts";
import { eventsOf } from "../support/logs.ts";

const ABOVE = "I0304 10:00:00.000000       1 a.go:1] above";

test.each([
  ["raft2026/03/04 10:15:02 INFO: aa11 became leader", "go", "info", "10:15:02.000", "aa11 became leader"],
  ["raft2026/03/04 10:15:02 WARN: aa11 stepped down", "go", "warning", "10:15:02.000", "aa11 stepped down"],
  ["WARNING: 2026/03/04 10:15:02 grpc: no transport", "go", "warning", "10:15:02.000", "grpc: no transport"],
  [
    "2026/03/04 10:15:02 ERROR: [transport] too many pings",
    "go",
    "error",
    "10:15:02.000",
    "[transport] too many pings",
  ],
  ["2026-03-04 10:15:02.500000 C | etcdmain: no space", "go", "fatal", "10:15:02.500", "etcdmain: no space"],
  ["2026-03-04 10:15:02.500000 N | etcdserver: notice", "go", "info", "10:15:02.500", "etcdserver: notice"],
  ["Mar  4 10:15:02.250: INFO: waiting", "e2e", "info", "10:15:02.250", "waiting"],
  ["Mar  4 10:15:02.250: FAIL: no pod", "e2e", "error", "10:15:02.250", "no pod"],
  ["STEP: Waiting @ 03/04/26 10:15:02.25", "e2e", "info", "10:15:02.250", "STEP: Waiting @ 03/04/26 10:15:02.25"],
  ["[Wed Mar  4 10:15:02 2026] Killed process 7 (etcd)", "kernel", "info", "10:15:02.000", "Killed process 7 (etcd)"],
  ["kern  :err   : [Wed Mar  4 10:15:02 2026] I/O error", "kernel", "error", "10:15:02.000", "I/O error"],
  ["[  812.123456] usb 1-1: new device", "kernel", "info", "10:00:00.000", "usb 1-1: new device"],
  ["<4>[812812.123456][ T12] etcd invoked oom-killer", "kernel", "warning", "10:00:00.000", "etcd invoked oom-killer"],
])("%s is an event of its own", async (line, format, severity, clock, message) => {
  const events = await eventsOf(`${ABOVE}\n${line}\n`);
  expect(events).toMatchObject([{ message: "above" }, { format, severity, message }]);
  expect(events[1].time).toContain(`-03-04T${clock}`);
});

test("a journal with seconds since boot is not the kernel's log", () => {
  expect(formatAt("[  812.123456] cp1 kubelet[7]: text", 0)).toBeUndefined();
  expect(formatAt("[  812.123456] cp1 kernel: text", 0)).toBeUndefined();
});
