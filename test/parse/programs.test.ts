import { expect, test } from "vitest";
import { ParsedEvent } from "../../src/parse/parsed-event.ts";
import { readRecord } from "../../src/parse/record.ts";
import { templateOf } from "../../src/parse/template.ts";
import { auditRecord, eventOf, eventsOf, klog } from "../support/logs.ts";

const parsed = (text: string, program: string | null = "etcd") => new ParsedEvent(readRecord(text.trimEnd()), program);
const zap = (caller: string, msg: string, more = {}) =>
  `${JSON.stringify({ level: "warn", ts: "2026-03-04T10:00:00.000Z", caller: `${caller}.go:1`, msg, ...more })}\n`;
const text = (message: string) => `2026-03-04 10:00:00.000000 W | ${message}\n`;
const slowApply = (key: string, took: string) =>
  text(
    `etcdserver: read-only range request "key:\\"${key}\\" " with result "size:7" took too long (${took}) to execute`,
  );

test.each([
  [
    zap("etcdserver/util", "apply request took too long", { took: "2.5s", "expected-duration": "100ms" }),
    2500,
    "requests",
  ],
  [zap("v3rpc/interceptor", "request stats", { "time spent": "1.1s" }), 1100, "requests"],
  [zap("traceutil/trace", "trace[7] range", { duration: "300ms" }), 300, "requests"],
  [zap("wal/wal", "slow fdatasync", { took: "1.7s" }), 1700, "disk"],
  [
    zap("etcdserver/raft", "leader failed to send out heartbeat on time", { "expected-duration": "1s" }),
    undefined,
    "raft",
  ],
  [zap("v3@v3.6.0/raft", "aa11 became leader at term 3", { logger: "raft" }), undefined, "raft"],
  [zap("rafthttp/stream", "lost TCP streaming connection with remote peer"), undefined, "peers"],
  [zap("etcdserver/server", "alarm raised"), undefined, "alarms"],
  [zap("embed/config_logging", "rejected connection on client endpoint"), undefined, "tls"],
  ['2026-03-04T10:00:00.000001Z\twarn\twal/wal.go:805\tslow fdatasync\t{"took": "1.7s"}', 1700, "disk"],
  [slowApply("/registry/pods/shop/cart", "543.5µs"), 0.544, "requests"],
  [text("wal: sync duration of 1m1.5s, expected less than 1s"), 61_500, "disk"],
  [text("mvcc: finished scheduled compaction at 9 (took 12ms)"), 12, "compaction"],
  [text("etcdserver/membership: added member aa11"), undefined, "membership"],
  [text("raft: aa11 became leader at term 3"), undefined, "raft"],
  ["raft2026/03/04 10:00:00 INFO: aa11 became leader at term 3", undefined, "raft"],
])("etcd's duration and component: %s", (line, durationMs, component) => {
  for (const program of ["etcd", "k3s", null]) {
    const event = parsed(line, program);
    expect([event.durationMs, event.component]).toEqual([durationMs, component]);
  }
});

test("took> finds etcd's slow lines, and k3s's slow SQL", async () => {
  const log = [
    slowApply("/a", "150µs"),
    slowApply("/b", "1.5s"),
    zap("wal/wal", "slow fdatasync", { took: "2s" }),
    'time="2026-03-04T10:00:00Z" level=info msg="Slow SQL (started: 2026-03-04 09:59:57) (total time: 3s): SELECT"\n',
  ];
  expect((await eventsOf(log.join(""), "took>1s")).map(({ line }) => line)).toEqual([2, 3, 4]);
});

test("etcd's patterns keep their message, whatever its keys and however long its request", () => {
  const stats = zap("v3rpc/interceptor", "request stats", { "time spent": "1s" });
  expect(templateOf(parsed(stats))).toMatch(/^request stats time-spent=/);
  const [short, long] = [5, 900].map((length) => templateOf(parsed(slowApply("k".repeat(length), "1s"))));
  expect(short).toContain("to execute");
  expect(long).toBe(short);
});

test.each([
  ["kube-controller-manager", "gc_controller.go", "x", "garbage-collector"],
  ["kube-controller-manager", "controller.go", '"x" logger="resourceclaim-controller"', "resourceclaim"],
  ["kube-controller-manager", "leaderelection.go", "x", "leader-election"],
  ["kube-scheduler", "schedule_one.go", "x", "scheduling"],
  ["kube-scheduler", "reflector.go", "x", "informers"],
  ["kubelet", "generic.go", "x", "pleg"],
  ["kubelet", "controller.go", "x", "node-status"],
  ["kube-apiserver", "reflector.go", "x", "watch-cache"],
  ["kube-apiserver", "prober.go", "x", "prober"],
  ["kube-apiserver", "asm_amd64.s", "balancerWrapper: got update addr from Notify", "etcd"],
  ["kube-apiserver", "asm_amd64.s", "x", undefined],
  ["kubelet", "runtime.go", "Observed a panic", undefined],
  ["k3s", "eviction_manager.go", "x", "eviction"],
  [null, "manager.go", "x", "manager"],
])("the component of %s's %s", (program, file, message, component) => {
  expect(parsed(klog("10:00:00", message, { source: `${file}:1` }), program).component).toBe(component);
});

test.each([
  ["Failed calling webhook, failing open a.example.com: timeout", "warning"],
  ["[core] [Channel #1 SubChannel #2]grpc: addrConn.createTransport failed to connect", "warning"],
  ["k8s.io/client-go/informers/factory.go:160: failed to list *v1.Pod: Unauthorized", "warning"],
  ["Error creating leases: error creating storage factory", "fatal"],
  ["Serving securely on [::]:6443", "info"],
])("JSON logging's %s is as in text", (msg, severity) => {
  const line = JSON.stringify({ ts: 1772618400000, caller: "a/b.go:1", msg: `${msg}\n`, v: 0 });
  expect(readRecord(line).severity).toBe(severity);
});

test("an audit event of 1.7 has only a timestamp", async () => {
  const old = { timestamp: "2017-09-05T10:04:55Z", requestReceivedTimestamp: undefined, stageTimestamp: undefined };
  expect((await eventOf(auditRecord("a", 0, 0, old))).time).toBe("2017-09-05T10:04:55.000000+00:00");
});

test.each([
  [401, "warning"],
  [403, "warning"],
  [404, "info"],
  [429, "warning"],
  [500, "error"],
])("an audit event with status %i has the severity %s", (code, severity) => {
  expect(parsed(auditRecord("a", 0, 0, { responseStatus: { code } })).record.severity).toBe(severity);
});

test("JSON logging up to 1.21 marks an error only by its err", () => {
  const severityOf = (more) =>
    readRecord(JSON.stringify({ ts: 1772618400000, msg: "x", v: 0, err: "no", ...more })).severity;
  expect([severityOf({}), severityOf({ caller: "a/b.go:1" })]).toEqual(["error", "info"]);
});

test("a pattern keeps the reason in etcd's error", () => {
  expect(templateOf(parsed(zap("a/b", "failed", { error: "no space" })))).toBe("failed: no space");
});
