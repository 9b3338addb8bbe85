// Causes, culprits and lifecycles, across programs and hosts.
import { expect, test } from "vitest";
import { auditRecord, clockAt, diagnosisOf, klog, requestLine, slowRequest } from "../support/logs.ts";

const line = (seconds: number, letter: string, source: string, message: string) =>
  klog(clockAt(seconds), message, { letter, source: `${source}.go:1` });
const journal = (unit: string, seconds: number, text: string, host = "cp1") =>
  `2026-03-04T${clockAt(seconds)}Z ${host} ${unit}[7]: ${text.trimEnd()}\n`;
const etcd = (seconds: number, level: string, msg: string, more = {}) =>
  `${JSON.stringify({ level, ts: `2026-03-04T${clockAt(seconds)}Z`, caller: "etcdserver/server.go:1", msg, ...more })}\n`;
const every = (from: number, step: number, count: number, make: (seconds: number, at: number) => string) =>
  Array.from({ length: count }, (_, at) => make(from + at * step, at)).join("");
const started = (seconds: number) =>
  line(seconds, "I", "server", "Version: v1.30.3") +
  line(seconds + 1, "I", "secure_serving", "Serving securely on [::]:6443");
const refused = (seconds: number, host = "127.0.0.1") =>
  line(
    seconds,
    "W",
    "logging",
    `grpc: addrConn.createTransport failed to connect to {}. Err: dial tcp ${host}:2379: connect: connection refused`,
  );
const audit = (id: string, seconds: number, user: string, verb: string, url: string, code: number, more = {}) =>
  auditRecord(id, seconds - 0.01, seconds, {
    user: { username: user },
    verb,
    requestURI: url,
    responseStatus: { code },
    ...more,
  });
const findingsOf = async (...logs: string[]) => (await diagnosisOf(logs)).findings;
const outline = (findings) => findings.map(({ kind, causedBy }) => (causedBy ? `${kind} < ${causedBy}` : kind));

test("one server's shutdown does not hide another's outage", async () => {
  const stopping = started(0) + line(100, "I", "secure_serving", "Stopped listening on [::]:6443") + refused(101);
  expect(await findingsOf(stopping)).toEqual([]);
  expect(await findingsOf(stopping, started(0) + every(105, 4, 10, (at) => refused(at)))).toMatchObject([
    { kind: "etcd-down", count: 10 },
  ]);
});

test("a banner is not a successful start", async () => {
  expect(await findingsOf(line(0, "I", "server", "Version: v1.30.3") + refused(1) + refused(2))).toMatchObject([
    { kind: "etcd-down" },
  ]);
});

test("a scheduler that loses its lease has not died", async () => {
  const banner = (at) => line(at, "I", "server", '"Starting Kubernetes Scheduler" version="v1.30.3"');
  const findings = await findingsOf(
    banner(0) +
      line(95, "E", "leaderelection", "error retrieving resource lock kube-system/kube-scheduler: Unauthorized") +
      line(
        100,
        "I",
        "leaderelection",
        "failed to renew lease kube-system/kube-scheduler: timed out waiting for the condition",
      ) +
      line(100, "E", "server", '"Leaderelection lost"') +
      banner(105),
  );
  expect(outline(findings)).toEqual(["auth-failure", "leader-lost < f1"]);
  expect(findings[1]).toMatchObject({ cause: "unauthorized", count: 1, instances: [{ program: "kube-scheduler" }] });
});

test("one process with many banners starts once, and systemd says how it ended", async () => {
  const run = (at: number) =>
    journal("k3s", at, `time="2026-03-04T${clockAt(at)}Z" level=info msg="Starting k3s v1.30.3+k3s1 (f646)"`) +
    journal("k3s", at + 1, line(at + 1, "I", "server", "Version: v1.30.3+k3s1")) +
    journal("k3s", at + 4, line(at + 4, "I", "controllermanager", '"Starting" version="v1.30.3+k3s1"'));
  const killed = (at: number) => journal("systemd", at, "k3s.service: Main process exited, code=killed, status=9/KILL");
  expect(await findingsOf(run(0))).toEqual([]);
  expect(await findingsOf(every(0, 100, 3, (at) => run(at) + killed(at + 90)) + run(300))).toMatchObject([
    { kind: "restart", cause: "killed", count: 3, severity: "critical", instances: [{ program: "k3s", host: "cp1" }] },
  ]);
});

test("a dead member goes by its name, with its election and its clients' errors beneath it", async () => {
  const [id, other] = ["8e9e05c52164694d", "91bc3c398fb3c146"];
  const peer =
    etcd(0, "info", "starting an etcd server", {
      "etcd-version": "3.5.16",
      "initial-cluster": "cp1=https://10.0.0.1:2380,cp2=https://10.0.0.2:2380",
    }) +
    etcd(1, "info", "added member", { "added-peer-id": id, "added-peer-peer-urls": ["https://10.0.0.2:2380"] }) +
    etcd(100, "warn", "peer became inactive (message send to peer failed)", { "peer-id": id }) +
    etcd(103, "info", `raft.node: ${other} elected leader ${other} at term 3`) +
    etcd(130, "info", "peer became active", { "peer-id": id });
  const findings = await findingsOf(peer, started(0) + every(101, 4, 7, (at) => refused(at, "10.0.0.2")));
  expect(outline(findings)).toEqual(["etcd-member-down", "etcd-down < f1", "etcd-election < f1"]);
  expect(findings.map(({ title }) => title).slice(0, 2)).toEqual([
    expect.stringContaining("cp2 could not be reached for 30.0 s"),
    expect.stringContaining("etcd at cp2"),
  ]);
  expect(findings[0].ongoing).toBe(false);
  expect(await findingsOf(peer.replace(clockAt(130), clockAt(104)))).toMatchObject([
    { kind: "etcd-election", severity: "notice" },
  ]);
});

test("a stall that began before the disk was slow is not its effect", async () => {
  const disk = etcd(102, "warn", "slow fdatasync", { took: "2s" });
  const findings = await findingsOf(disk, slowRequest(50, 900) + slowRequest(102, 1900));
  expect(outline(findings)).toEqual(["etcd-slow-disk", "etcd-stall < f1", "etcd-stall"]);
});

const RBAC = "/apis/rbac.authorization.k8s.io/v1";
const CART = "system:serviceaccount:shop:cart";

test("whoever deleted the binding that a user was allowed by is the culprit", async () => {
  const reason = 'RBAC: allowed by RoleBinding "cart-access/shop" of Role "reader" to ServiceAccount "cart/shop"';
  const log = (binding: string) =>
    audit("a", 10, CART, "list", "/api/v1/pods", 200, { annotations: { "authorization.k8s.io/reason": reason } }) +
    audit("b", 20, "dana@example.com", "delete", `${RBAC}/namespaces/shop/rolebindings/${binding}`, 200) +
    audit("c", 20.2, "emil@example.com", "delete", `${RBAC}/namespaces/shop/rolebindings/unused`, 200) +
    every(21, 1, 5, (at) => audit(`r${at}`, at, CART, "list", "/api/v1/pods", 403));
  const [finding] = await findingsOf(log("cart-access"));
  expect(finding).toMatchObject({
    kind: "forbidden",
    subject: CART,
    culprit: "dana@example.com",
    severity: "warning",
    count: 5,
  });
  expect(finding.details[0]).toContain("audit:b");
  expect(await findingsOf(log("another"))).toMatchObject([{ culprit: undefined, severity: "notice" }]);
});

test("whoever added the failing webhook is the culprit, not whoever added the last one", async () => {
  const added = (at: number, user: string, name: string) =>
    audit(user, at, user, "create", "/apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations", 201, {
      objectRef: { name: `by-${user}` },
      requestObject: { webhooks: [{ name }] },
    });
  const responseStatus = {
    code: 500,
    message: 'Internal error occurred: failed calling webhook "guard.example.com": EOF',
  };
  const log =
    added(10, "dana", "guard.example.com") +
    added(11, "emil", "other.example.com") +
    auditRecord("x", 20, 20, { responseStatus });
  expect(await findingsOf(log)).toMatchObject([{ kind: "webhook-failure", culprit: "dana" }]);
});

test("whoever kept what they created filled etcd, not whoever wrote most", async () => {
  const url = "/api/v1/namespaces/shop/configmaps";
  const write = (at: number, user: string, verb: string) => audit(`${at}${user}${verb}`, at, user, verb, url, 200);
  const busy = (at: number) => write(at, "busy", "create") + write(at, "busy", "delete");
  const full = auditRecord("x", 41, 41, {
    responseStatus: { code: 500, message: "etcdserver: mvcc: database space exceeded" },
  });
  const log = every(0, 1, 40, (at) => busy(at) + busy(at + 0.1) + write(at + 0.2, "hoarder", "create"));
  expect(await findingsOf(log + full)).toMatchObject([{ kind: "etcd-full", culprit: "hoarder" }]);
  expect(await findingsOf(every(0, 1, 40, busy) + full)).toMatchObject([{ kind: "etcd-full", culprit: undefined }]);
});

test("an expired certificate is named after the user who stopped getting in", async () => {
  const from = { userAgent: "kube-scheduler/v1.30.3" };
  const records =
    audit("a", 99, "system:kube-scheduler", "get", "/api/v1/pods/a", 200, from) +
    auditRecord("b", 101, 101, { ...from, stage: "ResponseStarted", user: {}, responseStatus: { code: 401 } }) +
    audit("c", 101.5, "system:kube-scheduler", "watch", "/api/v1/pods?watch=true", 200, from);
  const error =
    "x509: certificate has expired or is not yet valid: current time 2026-03-04T10:01:41Z is after 2026-03-04T10:01:40Z";
  const [root] = await findingsOf(
    line(101, "E", "authentication", `"Unable to authenticate the request" err="${error}"`),
    records,
  );
  expect(root).toMatchObject({
    kind: "certificate-expired",
    subject: "client",
    title: expect.stringContaining("system:kube-scheduler"),
  });
});

test("a client that is slow only during a stall is not blamed for it", async () => {
  const lists = every(100, 0.3, 12, (at) => requestLine(at, "LIST", "/api/v1/pods", "2s", 200, `id${at}`));
  expect(outline(await findingsOf(lists))).toEqual(["heavy-client", "slow-requests < f1"]);
  expect(outline(await findingsOf(lists + slowRequest(104, 6000)))).toEqual(["etcd-stall"]);
});

test("each request counts once, and each policy apart", async () => {
  const watch = { verb: "watch", requestURI: "/api/v1/pods?watch=true", responseStatus: { code: 429 } };
  const stages = every(
    0,
    1,
    5,
    (at) =>
      auditRecord(`w${at}`, at, at, { ...watch, stage: "ResponseStarted" }) + auditRecord(`w${at}`, at, at, watch),
  );
  expect(await findingsOf(stages)).toMatchObject([{ kind: "throttled", count: 5 }]);
  const failed = (at: number, policy: string) =>
    line(at, "W", "dispatcher", `Failed calling webhook, failing ${policy} g.example.com: EOF`) +
    (policy === "open" ? line(at, "E", "dispatcher", 'failed calling webhook "g.example.com": EOF') : "");
  expect(await findingsOf(failed(0, "closed") + every(1, 1, 8, (at) => failed(at, "open")))).toMatchObject([
    { policy: "closed", count: 1 },
    { policy: "open", count: 8 },
  ]);
});

test("5xx answers are a finding only where nothing explains them", async () => {
  const failures = every(100, 1, 5, (at) => requestLine(at, "POST", "/api/v1/pods", "2ms", 500));
  expect(await findingsOf(failures)).toMatchObject([
    { kind: "server-error", subject: "pods", count: 5, severity: "warning" },
  ]);
  expect(
    outline(await findingsOf(failures + line(104, "E", "status", "etcdserver: mvcc: database space exceeded"))),
  ).toEqual(["etcd-full"]);
});

test("writes that were received and never answered are noticed", async () => {
  const received = (id: string, at: number) =>
    auditRecord(id, at, at, { stage: "RequestReceived", responseStatus: undefined });
  const log = received("ok", 1) + auditRecord("ok", 1, 1.1) + every(10, 1, 12, (at) => received(`w${at}`, at));
  expect(await findingsOf(log)).toMatchObject([
    { kind: "timeout", cause: "unanswered", count: 7, severity: "warning" },
  ]);
  expect(await findingsOf(every(10, 1, 12, (at) => received(`w${at}`, at)))).toEqual([]);
});

test("an audit record blames etcd for a write's unclaimed time, not for decoding, and not without annotations", async () => {
  const latency = (more) =>
    Object.fromEntries(
      Object.entries({ total: "6s", ...more }).map(([key, value]) => [`apiserver.latency.k8s.io/${key}`, value]),
    );
  const diagnosis = (more) => diagnosisOf(auditRecord("x", 1, 7, more));
  expect((await diagnosis({ annotations: latency({}) })).findings).toMatchObject([{ kind: "etcd-stall" }]);
  const decoded = await diagnosis({
    verb: "list",
    annotations: latency({ etcd: "2.1s", "decode-response-object": "3.8s" }),
  });
  expect(decoded.findings).toMatchObject([{ kind: "slow-requests" }]);
  expect((await diagnosis({})).blindSpots.join()).toContain("no latency annotations");
});

test("another workload's errors never outrank the control plane's", async () => {
  const flood = every(0, 10, 200, (at) => journal("shopd", at, line(at, "F", "main", "cannot open the till")));
  const findings = await findingsOf(flood + journal("kube-apiserver", 2000, line(2000, "E", "thing", "odd")));
  expect(findings).toMatchObject([
    { severity: "notice", instances: [{ program: "kube-apiserver" }] },
    { severity: "notice", subject: "shopd", count: 200 },
  ]);
});

test("a pod's last state explains its restart", async () => {
  const state = etcd(50, "warn", "Container terminated", {
    caller: undefined,
    logger: "pod-status",
    pod: "kube-system/kube-apiserver-cp1",
    container: "kube-apiserver",
    node: "cp1",
    reason: "OOMKilled",
    exitCode: 137,
  });
  const log = started(0) + line(5, "I", "alloc", "fine") + state + started(60);
  expect(outline(await findingsOf(log))).toEqual(["resource-exhausted", "restart < f1"]);
});
