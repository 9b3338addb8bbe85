import { expect, test } from "vitest";
import { auditRecord, clockAt, diagnosisOf, eventsOf, klog, requestLine, slowRequest } from "../support/logs.ts";

const line = (seconds: number, letter: string, source: string, message: string) =>
  klog(clockAt(seconds), message, { letter, source: `${source}.go:1` });
const started = (seconds: number, version = "v1.28.13") =>
  line(seconds, "I", "server", `Version: ${version}`) +
  line(seconds + 1, "I", "secure_serving", "Serving securely on [::]:6443");
const every = (step: number, count: number, make: (seconds: number) => string) =>
  Array.from({ length: count }, (_, index) => make(100 + index * step)).join("");
const QUIET_END = line(9000, "I", "alloc", "all is well");
const findingsOf = async (...parts: string[]) => (await diagnosisOf(started(0) + parts.join(""))).findings;

const REFUSED =
  'failed calling webhook "guard.example.com": Post "https://guard.policy.svc:443/v": dial tcp 10.0.0.9:443: connect: connection refused';
const failedOpen = (seconds: number) =>
  line(seconds, "W", "dispatcher", `Failed calling webhook, failing open guard.example.com: ${REFUSED}`) +
  line(seconds, "E", "dispatcher", REFUSED);
const grpc = (seconds: number, reason: string) =>
  line(
    seconds,
    "W",
    "logging",
    `grpc: addrConn.createTransport failed to connect to {}. Err: dial tcp 127.0.0.1:2379: ${reason}`,
  );

test("start-up and shutdown noise is no finding", async () => {
  expect(
    await findingsOf(
      grpc(0.5, "connect: connection refused"),
      line(1, "W", "genericapiserver", "Skipping API apps/v1beta1 because it has no resources."),
      line(2, "I", "healthz", "informer-sync check failed: readyz\n[-]informer-sync failed: not finished"),
      grpc(50, "operation was canceled"),
      line(60, "E", "wrap", '"Timeout or abort while handling" method="GET" URI="/api/v1/pods?watch=true"'),
      line(70, "I", "controller", "Shutting down kubernetes service endpoint reconciler"),
      line(71, "E", "anything", "context canceled"),
    ),
  ).toEqual([]);
});

test("requests that overlap in storage are one stall, and a slow client is not among them", async () => {
  const lease = {
    url: "/apis/coordination.k8s.io/v1/namespaces/kube-system/leases/kube-scheduler",
    agent: "kube-scheduler/v1",
  };
  const [stall, slow] = await findingsOf(
    slowRequest(100, 900),
    slowRequest(100.1, 1200, lease),
    slowRequest(200, 600),
    slowRequest(300, 5000, { step: "Writing http response done" }),
    QUIET_END,
  );
  expect(stall).toMatchObject({ kind: "etcd-stall", count: 3, episodes: [{ count: 2 }, { count: 1 }], ongoing: false });
  expect(stall.details.join(" ")).toMatch(/2 clients.*2 namespaces.*Leader-election leases were among/);
  expect(slow).toMatchObject({ kind: "slow-requests", count: 1 });
});

test("what waited or timed out while etcd was down is an effect of that", async () => {
  const findings = await findingsOf(
    every(1, 10, (at) => grpc(at, "connect: connection refused")),
    line(109, "E", "wrap", "timeout or abort while handling: GET /x"),
    slowRequest(110, 9000),
  );
  expect(findings).toMatchObject([
    { id: "f1", kind: "etcd-down", address: "127.0.0.1:2379", ongoing: true, causedBy: null },
    { kind: "etcd-stall", count: 1, causedBy: "f1" },
    { kind: "timeout", count: 1, causedBy: "f1" },
  ]);
});

test("a call that fails open counts once, and a new Service is noticed", async () => {
  const log = [
    line(95, "I", "alloc", '"allocated clusterIPs" service="policy/guard"'),
    every(1, 3, failedOpen),
    QUIET_END,
  ];
  const [finding] = await findingsOf(...log);
  expect(finding).toMatchObject({
    kind: "webhook-failure",
    subject: "guard.example.com",
    count: 3,
    policy: "open",
    cause: "refused",
  });
  expect(finding.details.join(" ")).toContain("only just been created");
  expect(await eventsOf(log.join(""), finding.query)).toHaveLength(6);
  expect((await findingsOf(...log.slice(1)))[0].details.join(" ")).not.toContain("created");
});

test("a Service is new to a later run of failures, and to calls that came just before it", async () => {
  const allocated = (seconds: number) => line(seconds, "I", "alloc", '"allocated clusterIPs" service="policy/guard"');
  const filler = (seconds: number) => line(seconds, "I", "alloc", "x".repeat(999)).repeat(300);
  const missing = failedOpen(90).replace(/dial.*/g, 'service "guard" not found');
  for (const log of [
    [failedOpen(100), filler(500), allocated(3000), failedOpen(3005)],
    [missing, filler(91), allocated(95)],
  ]) {
    expect((await findingsOf(...log, QUIET_END))[0].details.join(" ")).toContain("only just been created");
  }
});

test("the same words from another file, or at another severity, are judged afresh", async () => {
  const message = "Version: v1.30.1";
  const findings = await findingsOf(line(100, "I", "healthz", message), line(200, "I", "server", message), QUIET_END);
  expect(findings).toMatchObject([{ kind: "restart", count: 1 }]);
});

test("an unexplained message that comes at two severities is not called all errors", async () => {
  const findings = await findingsOf(
    every(1, 3, (at) => line(at, "W", "x", "odd")),
    line(200, "E", "x", "odd"),
    QUIET_END,
  );
  expect(findings).toMatchObject([{ kind: "unexplained", title: "4 messages (warning, error) like this: odd" }]);
});

test("one rejection in the server's log, its request line and the audit log is one", async () => {
  const server =
    line(100, "W", "dispatcher", `Failed calling webhook, failing closed guard.example.com: ${REFUSED}`) +
    requestLine(100, "POST", "/api/v1/pods", "2ms", 500).replace(/\n$/, ` addedInfo=${JSON.stringify(REFUSED)}\n`);
  const audit = auditRecord("x", 99.9, 100, {
    responseStatus: { code: 500, message: `Internal error occurred: ${REFUSED}` },
  });
  for (const inputs of [[server, audit], [audit]])
    expect((await diagnosisOf(inputs)).findings).toMatchObject([{ count: 1, policy: "closed", severity: "critical" }]);
});

test("an audit record says where its time went", async () => {
  const annotations = { "apiserver.latency.k8s.io/total": "2s", "apiserver.latency.k8s.io/etcd": "1.9s" };
  expect((await diagnosisOf(auditRecord("x", 1, 3, { annotations }))).findings).toMatchObject([
    { kind: "etcd-stall", count: 1 },
  ]);
});

test("findings that share an unreachable address say so", async () => {
  const conversion =
    'conversion webhook for a.example.com/v1, Kind=Widget failed: Post "https://convert.widgets.svc:443/": dial tcp 10.0.0.9:443: connect: connection refused';
  const findings = await findingsOf(line(100, "E", "watcher", conversion), failedOpen(101));
  expect(findings.map(({ kind }) => kind)).toEqual(["conversion-failure", "webhook-failure"]);
  for (const { details } of findings) expect(details.join(" ")).toContain("one unreachable address: 10.0.0.9:443");
});

test.each(["/registry/secrets/shop/token", "/secrets/shop/token", "/kubernetes.io/secrets/shop/token"])(
  "a watch cache that cannot decrypt %s",
  async (key) => {
    const error = `failed to list *core.Secret: unable to transform key "${key}": no matching prefix found`;
    const relist = (at) =>
      line(at, "W", "reflector", `storage/cacher.go:/secrets: ${error}`) +
      line(at, "E", "cacher", `cacher (secrets): unexpected ListAndWatch error: ${error}; reinitializing...`);
    expect(await findingsOf(every(1, 30, relist))).toMatchObject([
      { kind: "storage-unreadable", subject: "secrets", count: 30, ongoing: true },
    ]);
  },
);

test("readyz that keeps failing, and a warning that repeats for hours", async () => {
  const readyz = every(10, 60, (at) =>
    line(at, "I", "healthz", "etcd check failed: readyz\n[-]etcd failed: reason withheld"),
  );
  expect(await findingsOf(readyz)).toMatchObject([
    { kind: "not-ready", severity: "critical", count: 60, ongoing: true },
  ]);
  const warning = (at) => line(at, "W", "x509", `certificate ${at} expires soon`);
  expect(await findingsOf(every(600, 14, warning))).toMatchObject([
    { kind: "unexplained", severity: "warning", count: 14 },
  ]);
  expect(await findingsOf(every(1, 14, warning))).toEqual([]);
});

test("restarts are clean or not, and a failed start is not one", async () => {
  const findings = await findingsOf(
    line(100, "I", "controller", "Shutting down kubernetes service endpoint reconciler"),
    line(101, "I", "server", "Version: v1.28.13"),
    line(101.5, "E", "run", '"command failed" err="open \\"a.yaml\\": no such file" logger="x"'),
    started(105),
    started(300),
  );
  expect(findings).toMatchObject([
    { kind: "failed-start", count: 1, ongoing: false, title: expect.stringMatching(/open "a.yaml": no such file$/) },
    { kind: "restart", clean: false, count: 1 },
    { kind: "restart", clean: true, count: 1 },
  ]);
});

test("three servers that each start once have not restarted", async () => {
  expect((await diagnosisOf([started(0), started(100), started(200)])).findings).toEqual([]);
});

test("findings obey the query", async () => {
  const log = slowRequest(100, 900) + slowRequest(200, 900) + failedOpen(300);
  expect((await diagnosisOf(log, "since:10:03 ns:shop")).findings).toMatchObject([{ kind: "etcd-stall", count: 1 }]);
});

test("a log without traces says that it is blind, where its version needs -v=2 for them", async () => {
  const blindSpots = async (version) => (await diagnosisOf(started(0, version))).blindSpots.join(" ");
  expect(await blindSpots("v1.34.3")).toContain("Traces are off");
  expect(await blindSpots("v1.28.13")).not.toContain("Traces are off");
});

test("an object that cannot be decoded is named by its type", async () => {
  const error =
    "cacher (*core.Pod): unexpected ListAndWatch error: failed to list *core.Pod: proto: illegal wireType 7";
  expect(await findingsOf(line(100, "E", "cacher", error))).toMatchObject([
    { kind: "storage-unreadable", subject: "core.Pod" },
  ]);
});

test("a routine warning is a notice once it has gone on for hours", async () => {
  const reset = (at) => line(at, "W", "lease", 'Resetting endpoints for master service "kubernetes" to [10.0.0.1]');
  expect(await findingsOf(every(10, 60, reset))).toEqual([]);
  expect(await findingsOf(every(120, 60, reset))).toMatchObject([
    { kind: "unexplained", severity: "notice", count: 60 },
  ]);
});

test("one error at the log's end is not said to be going on", async () => {
  expect(await findingsOf(line(100, "E", "proxy", "broken pipe"))).toMatchObject([{ count: 1, ongoing: false }]);
});
