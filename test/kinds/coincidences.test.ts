// Troubles that only come at the same time must not be joined, and those that belong together must be.
import { expect, test } from "vitest";
import { diagnose } from "../../src/analysis/findings/diagnose.ts";
import { auditRecord, clockAt, diagnosisOf, klog, select, slowRequest, storeOf, storeOn } from "../support/logs.ts";

const line = (seconds: number, letter: string, source: string, message: string) =>
  klog(clockAt(seconds), message, { letter, source: `${source}.go:1` });
const journal = (unit: string, seconds: number, text: string) =>
  `2026-03-04T${clockAt(seconds)}Z cp1 ${unit}[7]: ${text.trimEnd()}\n`;
const etcd = (seconds: number, msg: string, more = {}) =>
  `${JSON.stringify({ level: "warn", ts: `2026-03-04T${clockAt(seconds)}Z`, caller: "etcdserver/server.go:1", msg, ...more })}\n`;
const every = (from: number, step: number, count: number, make: (seconds: number) => string) =>
  Array.from({ length: count }, (_, at) => make(from + at * step)).join("");
const started = (seconds: number) =>
  line(seconds, "I", "server", "Version: v1.30.3") +
  line(seconds + 1, "I", "secure_serving", "Serving securely on [::]:6443") +
  line(seconds + 1, "I", "storage_rbac", "created clusterrole");
const unreachable = (seconds: number, why: string) =>
  line(
    seconds,
    "E",
    "kubelet_node_status",
    `Get "https://10.0.0.1:6443/api/v1/nodes/w1": dial tcp 10.0.0.1:6443: ${why}`,
  );
const unauthenticated = (seconds: number, why: string) =>
  line(seconds, "E", "authentication", `"Unable to authenticate the request" err="${why}"`);
const EXPIRED =
  "verifying certificate SN=12 failed: x509: certificate has expired or is not yet valid: current time 2026-03-04T10:00:00Z is after 2026-03-01T00:00:00Z";
const findingsOf = async (...logs: string[]) => (await diagnosisOf(logs)).findings;
const rootsOf = async (...logs: string[]) =>
  (await findingsOf(...logs)).flatMap(({ kind, causedBy }) => (causedBy ? [] : kind)).sort();
const restarted = (at: number) =>
  started(0) + line(at, "I", "secure_serving", "Stopped listening on [::]:6443") + started(at + 5);

test("a graceful restart explains the calls that failed during it, and none from before or long after", async () => {
  const calls = (from, count) => every(from, 10, count, (at) => unreachable(at, "i/o timeout"));
  expect(await rootsOf(restarted(300), calls(301, 4))).toEqual(["restart"]);
  expect(await rootsOf(restarted(300), calls(220, 5))).toEqual(["apiserver-unreachable", "restart"]);
  expect(await rootsOf(restarted(300), calls(301, 360))).toEqual(["apiserver-unreachable", "restart"]);
});

test("another workload's kill does not explain a bad flag", async () => {
  const log =
    journal("kernel", 0, "Out of memory: Killed process 4410 (java) total-vm:9120448kB") +
    journal("kube-apiserver", 5, "Error: unknown flag: --insecure-port");
  expect(await rootsOf(log)).toEqual(["failed-start", "resource-exhausted"]);
});

test("one client's old certificate explains neither bad tokens nor a dead member", async () => {
  const stray = every(
    0,
    10,
    12,
    (at) => unauthenticated(at, EXPIRED) + unauthenticated(at + 1, "invalid bearer token"),
  );
  const probes = every(30, 5, 12, (at) =>
    etcd(at, "prober detected unhealthy status", { "remote-peer-id": "8e9e05c52164694d", error: "connection refused" }),
  );
  expect(await rootsOf(stray, probes)).toEqual(["auth-failure", "certificate-expired", "etcd-member-down"]);
});

test("a member that is removed is not missed", async () => {
  const log =
    etcd(0, "peer became inactive (message send to peer failed)", { "peer-id": "8e9e05c52164694d" }) +
    etcd(1, "removed remote peer", { "removed-remote-peer-id": "8e9e05c52164694d" });
  expect(await findingsOf(log)).toEqual([]);
});

test("ten minutes of 500s do not vanish into one timeout", async () => {
  const errors = every(0, 3, 200, (at) => auditRecord(`a${at}`, at, at + 0.01, { responseStatus: { code: 500 } }));
  const [top] = await findingsOf(
    errors,
    line(300, "E", "wrap", 'timeout or abort while handling: method=GET URI="/api/v1/pods"'),
  );
  expect(top).toMatchObject({ kind: "server-error", severity: "warning", count: 200 });
});

test("a stall that began before the first slow sync is still the disk's", async () => {
  const findings = await findingsOf(
    every(0, 1, 40, (at) => slowRequest(at + 2, 1500)),
    every(15, 2, 10, (at) => etcd(at, "slow fdatasync", { took: "1.2s" })),
  );
  expect(findings).toMatchObject([{ kind: "etcd-slow-disk" }, { kind: "etcd-stall", causedBy: "f1" }]);
});

test("a short stall does not excuse the client whose lists go on long after it", async () => {
  const lists = every(2, 0.5, 60, (at) =>
    slowRequest(at, 1500, { url: "/api/v1/secrets", step: "Writing http response done", agent: "scanner/v1" }),
  );
  expect((await findingsOf(slowRequest(1.9, 1200) + lists))[0]).toMatchObject({
    kind: "heavy-client",
    subject: "scanner",
  });
});

test("a slow request every two hours is no incident, however long the log", async () => {
  expect(await findingsOf(every(10, 7200, 6, (at) => slowRequest(at, 700)))).toMatchObject([
    { kind: "etcd-stall", severity: "notice" },
  ]);
});

test("a workload's full volume does not outrank the control plane", async () => {
  const log =
    journal("postgres", 0, "could not write to file: no space left on device") +
    every(1, 1, 12, (at) => journal("kube-apiserver", at, unauthenticated(at, "invalid bearer token")));
  expect(await findingsOf(log)).toMatchObject([
    { kind: "auth-failure" },
    { kind: "resource-exhausted", severity: "notice" },
  ]);
});

test("a refusal is the impersonated user's", async () => {
  const record = auditRecord("a", 0, 0.01, { impersonatedUser: { username: "bob" }, responseStatus: { code: 403 } });
  expect(await findingsOf(record)).toMatchObject([{ kind: "forbidden", subject: "bob" }]);
});

test.each([
  [
    "causes of refusal",
    (at) =>
      unauthenticated(at, "[invalid bearer token, Token has expired.]") +
      unauthenticated(at, "[invalid bearer token, oidc: email not verified]"),
  ],
  ["causes of a failed call", (at) => unreachable(at, "connect: connection refused") + unreachable(at, "i/o timeout")],
  [
    "policies",
    (at) =>
      ["open", "closed"]
        .map((policy) =>
          line(at, "W", "dispatcher", `Failed calling webhook, failing ${policy} guard.example.com: EOF`),
        )
        .join(""),
  ],
])("findings at one time with different %s have queries of their own", async (_, make) => {
  const store = await storeOf(every(0, 5, 12, make));
  const { findings } = await diagnose(await select(store)).result();
  expect(await Promise.all(findings.map(async ({ query }) => (await select(store, query)).count))).toEqual([12, 12]);
});

test("a fatal error between a banner and serving is a failed start, whatever its words", async () => {
  const run = (at: number) =>
    journal("systemd", at, "k3s.service: Service hold-off time over, scheduling restart.") +
    journal("systemd", at, "k3s.service: Scheduled restart job, restart counter is at 4.") +
    journal("k3s", at, `time="2026-03-04T${clockAt(at)}Z" level=info msg="Starting k3s v1.30.3+k3s1 (f646)"`) +
    journal("k3s", at + 1, `time="2026-03-04T${clockAt(at + 1)}Z" level=fatal msg="the moon is in the wrong phase"`) +
    journal("systemd", at + 1, "k3s.service: Main process exited, code=exited, status=1/FAILURE");
  const findings = await findingsOf(every(0, 6, 5, run));
  expect(findings.map(({ kind, count }) => [kind, count])).toEqual([["failed-start", 5]]);
});

test("the etcd that RKE2 runs for a moment is no restart", async () => {
  const log =
    journal("rke2", 0, `time="2026-03-04T${clockAt(0)}Z" level=info msg="Starting rke2 v1.34.2+rke2r1 (5e3f)"`) +
    journal("rke2", 1, etcd(1, "starting an etcd server", { level: "info", "etcd-version": "3.6.5" }));
  expect(await findingsOf(log)).toEqual([]);
});

test("one cluster's trouble is neither the cause nor a part of another's", async () => {
  const saved = (host: string, program: string, raw: string) => ({ host, program, raw });
  const timedOut = (at: number) => line(at, "E", "status", "etcdserver: request timed out");
  const sources = [
    saved(
      "cp1@prod",
      "etcd",
      every(0, 2, 10, (at) => etcd(at, "slow fdatasync", { took: "1.2s" })),
    ),
    saved("cp1@prod", "kube-apiserver", every(6, 1, 10, timedOut)),
    saved("cp1@test", "kube-apiserver", every(6, 1, 10, timedOut)),
  ].map(({ host, program, raw }) => ({
    name: `${host}/${program}.log`,
    location: `${host}/${program}.log`,
    modified: Date.UTC(2026, 5, 1),
    async *read() {
      yield { type: "bytes", bytes: Buffer.from(raw) };
    },
  }));
  const store = storeOn(sources);
  await store.until(() => store.ended);
  const { findings } = await diagnose(await select(store)).result();
  const stalls = findings.filter(({ kind }) => kind === "etcd-stall");
  expect(stalls.map(({ instances, causedBy }) => [instances[0].host, causedBy !== null]).sort()).toEqual([
    ["cp1@prod", true],
    ["cp1@test", false],
  ]);
});
