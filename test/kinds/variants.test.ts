// Invented wordings of each incident, by release and by who saw it. Text and JSON logging must give the same finding.
import { describe, expect, test } from "vitest";
import { clockAt, diagnosisOf, klog } from "../support/logs.ts";

const quoted = (value) => (typeof value === "string" ? JSON.stringify(value) : String(value));
const SECONDS = [0, 20, 40, 60, 80];

const asText = (letter, msg, fields) => (at) => {
  const pairs = Object.entries(fields).map(([key, value]) => ` ${key}=${quoted(value)}`);
  return klog(clockAt(at), pairs.length ? quoted(msg) + pairs.join("") : msg, { letter, source: "any.go:1" });
};
const asJson = (letter, msg, fields) => (at) =>
  `${JSON.stringify({ ts: Date.UTC(2026, 2, 4, 10, 0, at), caller: "pkg/any.go:1", msg, ...(letter !== "E" && { v: 0 }), ...fields })}\n`;
const asZap = (level, msg, fields) => (at) =>
  `${JSON.stringify({ level, ts: `2026-03-04T${clockAt(at)}Z`, caller: "etcdserver/server.go:1", msg, ...fields })}\n`;
const asCapnslog = (letter, text) => (at) => `2026-03-04 ${clockAt(at)}000 ${letter} | ${text}\n`;
const asLogrus = (level, text) => (at) =>
  `time="2026-03-04T${clockAt(at).slice(0, 8)}Z" level=${level} msg=${quoted(text)}\n`;

async function topOf(line) {
  const [top] = (await diagnosisOf(SECONDS.map(line).join(""))).findings;
  return top
    ? `${top.severity} ${top.kind} ${top.subject ?? "-"} ${top.cause ?? "-"} | ${top.title} | ${top.advice}`
    : "nothing";
}

const EXPIRED =
  "x509: certificate has expired or is not yet valid: current time 2026-03-04T10:00:00Z is after 2026-03-01T00:00:00Z";
const DIAL =
  'grpc: addrConn.createTransport failed to connect to {Addr: "10.0.0.2:2379"}. Err: connection error: desc = "transport:';
const SERVER = 'Get "https://10.0.0.1:6443/api/v1/nodes?limit=500"';
const PEER = "8e9e05c52164694d";
const unhandled = (err) => ["E", "Unhandled Error", { err, logger: "UnhandledError" }];
const syncing = (err, pod) => ["E", "Error syncing pod, skipping", { err, pod }];

const KUBERNETES = [
  [
    /certificate-expired apiserver/,
    "E",
    "Failed to watch",
    { err: `failed to list *v1.Node: ${SERVER}: tls: failed to verify certificate: ${EXPIRED}`, type: "*v1.Node" },
  ],
  [/certificate-expired etcd/, "W", `${DIAL} authentication handshake failed: ${EXPIRED}"`, {}],
  [
    /certificate-expired client.*The client certificate of kube-apiserver/,
    "W",
    `${DIAL} authentication handshake failed: remote error: tls: expired certificate" etcd3`,
    {},
  ],
  [
    /^warning certificate-expired registry.example.com.*Have whoever runs/,
    "E",
    "Failed to fetch credentials",
    { err: `Get "https://registry.example.com/v2/": ${EXPIRED}` },
  ],
  [
    /clock-skew/,
    "E",
    "Unable to authenticate the request",
    { err: "[invalid bearer token, service account token is not valid yet]" },
  ],
  [
    /auth-failure - token-expired/,
    "E",
    "Unable to authenticate the request due to an error: [invalid bearer token, Token has expired.]",
    {},
  ],
  [
    /auth-failure - audience/,
    "E",
    "Unable to authenticate the request",
    { err: '[invalid bearer token, token audiences ["a"] is invalid for the target audiences ["b"]]' },
  ],
  [
    /auth-failure - certificate/,
    "E",
    "Unable to authenticate the request",
    { err: "x509: subject with cn=proxy is not in the allowed list" },
  ],
  [
    /apiserver-unreachable 10.0.0.1:6443 refused/,
    "E",
    "Unable to authenticate the request due to an error",
    {
      err: 'Post "https://10.0.0.1:6443/apis/authentication.k8s.io/v1/tokenreviews": dial tcp 10.0.0.1:6443: connect: connection refused',
    },
  ],
  [/auth-provider-failure .*404 Not Found/, "E", "oidc authenticator: initializing plugin: 404 Not Found: ", {}],
  [
    /auth-provider-failure authz.example.com dns/,
    "E",
    'Failed to make webhook authorizer request: Post "https://authz.example.com/review": dial tcp: lookup authz.example.com: no such host',
    {},
  ],
  [
    /^warning forbidden system:kube-scheduler/,
    "E",
    "Error retrieving lease lock",
    {
      err: 'leases.coordination.k8s.io "kube-scheduler" is forbidden: User "system:kube-scheduler" cannot get resource "leases" in API group "coordination.k8s.io"',
      lock: "kube-system/kube-scheduler",
    },
  ],
  [
    /^nothing/,
    "W",
    `failed to list *v1.Secret: secrets "db" is forbidden: User "system:node:w1" cannot list resource "secrets" in API group "": no relationship found between node 'w1' and this object`,
    {},
  ],
  [
    /etcd-down - client-certificate/,
    "W",
    `${DIAL} authentication handshake failed: remote error: tls: unknown certificate authority"`,
    {},
  ],
  [
    /etcd-down - certificate/,
    "W",
    `${DIAL} authentication handshake failed: x509: certificate is valid for localhost, not 10.0.0.2"`,
    {},
  ],
  [/etcd-down - dns/, "W", `${DIAL} Error while dialing: dial tcp: lookup etcd-0 on 10.0.0.53:53: no such host"`, {}],
  [
    /etcd-down - no-leader/,
    "E",
    "Error updating node status, will retry",
    { err: "failed to patch status: etcdserver: no leader" },
  ],
  [
    /etcd-down - timeout.*10.0.0.2:2379/,
    "E",
    "Error retrieving lease lock",
    {
      err: "rpc error: code = Unavailable desc = error reading from server: read tcp 10.0.0.1:4100->10.0.0.2:2379: read: connection timed out",
    },
  ],
  [/etcd-full/, ...unhandled('sync "shop/web" failed with etcdserver: mvcc: database space exceeded')],
  [/etcd-stall/, "E", "Server rejected event (will not retry!)", { err: "etcdserver: too many requests" }],
  [
    /object-too-large/,
    ...unhandled(
      "rpc error: code = ResourceExhausted desc = trying to send message larger than max (2300000 vs. 2097152)",
    ),
  ],
  [
    /storage-unreadable secrets/,
    ...unhandled(
      'failed to list *core.Secret: unable to transform key "/registry/secrets/kms/db": invalid padding on input',
    ),
  ],
  [
    /kms-failure/,
    ...unhandled(
      'failed to list *core.Secret: unable to transform key "/registry/secrets/shop/db": context deadline exceeded',
    ),
  ],
  [
    /^critical webhook-failure guard.example.com.*no such key/,
    "W",
    "Failed evaluating match conditions, failing closed guard.example.com: no such key: labels",
    {},
  ],
  [
    /webhook-failure guard.example.com certificate/,
    ...unhandled(
      `Internal error occurred: failed calling webhook "guard.example.com": Post "https://guard.shop.svc:443/": ${EXPIRED}`,
    ),
  ],
  [
    /apiservice-unavailable v1beta1.metrics.k8s.io/,
    "E",
    "Couldn't get resource list",
    { err: "the server is currently unable to handle the request", groupVersion: "metrics.k8s.io/v1beta1" },
  ],
  [
    /apiservice-unavailable v1.custom.example.com/,
    ...unhandled(
      "deletion of namespace old failed: unable to retrieve the complete list of server APIs: custom.example.com/v1: stale GroupVersion discovery: custom.example.com/v1",
    ),
  ],
  [
    /kubelet-unreachable 10.0.0.23 unreachable/,
    ...unhandled(
      'apiserver received an error that is not an metav1.Status: Get "https://10.0.0.23:10250/containerLogs/shop/cart/web": dial tcp 10.0.0.23:10250: connect: no route to host',
    ),
  ],
  [
    /tunnel-down.*answered 502/,
    ...unhandled(
      "error dialing backend: proxy error from 127.0.0.1:9345 while dialing 10.0.0.23:10250, code 502: 502 Bad Gateway",
    ),
  ],
  [
    /audit-failure webhook/,
    ...unhandled("Error in audit plugin 'webhook' affecting 4 audit events: audit buffer queue blocked"),
  ],
  [
    /failed-start - flag/,
    "E",
    "command failed",
    { err: 'enable-admission-plugins plugin "PodSecurityPolicy" is unknown' },
  ],
  [
    /failed-start - config/,
    "E",
    "command failed",
    { err: 'error while parsing encryption provider configuration file "/etc/enc.yaml": bad key' },
  ],
  [/crash.*This is a bug/, "E", "Observed a panic", { panic: "assignment to entry in nil map" }],
  [/crash.*Check what the message names/, "E", "Observed a panic", { panic: "unable to load the request-header CA" }],
  [
    /ip-allocation - out-of-range/,
    ...unhandled(
      "the ClusterIP [IPv4]: 10.96.0.9 for Service shop/cart is not within any service CIDR; please recreate",
    ),
  ],
  [
    /throttled - client-side/,
    "I",
    "Waited before sending request",
    { delay: "8.2s", reason: "client-side throttling, not priority and fairness", verb: "GET" },
  ],
  [
    /^nothing/,
    "I",
    "Waited before sending request",
    { delay: "8.2s", reason: "retries: 1, retry-after: 8s - retry-reason: due to server-side throttling", verb: "GET" },
  ],
  [
    /leader-lost kube-system\/kube-scheduler timeout.*could not renew it in time/,
    "I",
    "Failed to renew lease",
    { lock: "kube-system/kube-scheduler", err: "context deadline exceeded" },
  ],
  [
    /apiserver-unreachable 10.0.0.1:6443 certificate/,
    "E",
    "Unable to register node with API server",
    { err: `${SERVER}: x509: certificate signed by unknown authority` },
  ],
  [
    /api-missing \*v1.ResourceClaim/,
    "E",
    "Failed to watch",
    {
      err: "failed to list *v1.ResourceClaim: the server could not find the requested resource",
      type: "*v1.ResourceClaim",
    },
  ],
  [
    /api-missing example.com\/v1, Kind=Widget/,
    "W",
    "failed to list example.com/v1, Kind=Widget: the server could not find the requested resource",
    {},
  ],
  [/node-not-ready w1/, "I", "Recording status change event message for node", { status: "NodeNotReady", node: "w1" }],
  [
    /node-not-ready - network.*no CNI configuration/,
    "E",
    "Container runtime network not ready",
    { networkReady: "NetworkReady=false reason:NetworkPluginNotReady message:no CNI configuration file" },
  ],
  [
    /crash-loop kube-scheduler/,
    ...syncing(
      'failed to "StartContainer" for "kube-scheduler" with CrashLoopBackOff: "back-off 10s restarting failed container=kube-scheduler pod=kube-scheduler-cp1_kube-system(7b38)"',
      "kube-system/kube-scheduler-cp1",
    ),
  ],
  [
    /crash-loop etcd.*could not be started.*ImagePullBackOff.*crictl pull/,
    ...syncing(
      'failed to "StartContainer" for "etcd" with ImagePullBackOff: "Back-off pulling image"',
      "kube-system/etcd-cp1",
    ),
  ],
  [
    /^notice unexplained.*could not run shop\/db-0: CrashLoopBackOff/,
    ...syncing(
      'failed to "StartContainer" for "etcd" with CrashLoopBackOff: "back-off 10s restarting failed container=etcd pod=db-0_shop(7b38)"',
      "shop/db-0",
    ),
  ],
  [
    /resource-exhausted - memory.*ran low/,
    "I",
    "Eviction manager: must evict pod(s) to reclaim",
    { resourceName: "memory" },
  ],
  [
    /^warning resource-exhausted - disk.*nearly full/,
    "E",
    "Image garbage collection failed multiple times in a row",
    { err: "Failed to garbage collect required amount of images. Attempted to free 9 bytes" },
  ],
  [/unexplained/, "E", "error resolving the advertised address: no default route", {}],
];

describe.each([
  ["text", asText],
  ["JSON", asJson],
])("Kubernetes, as %s", (_, form) => {
  test.each(KUBERNETES)("%s", async (expected, letter, msg, fields) => {
    expect(await topOf(form(letter, msg, fields))).toMatch(expected);
  });
});

test.each([
  [
    /etcd-corrupt/,
    asZap("panic", "failed to open database", { path: "/var/lib/etcd/member/snap/db", error: "invalid database" }),
  ],
  [/etcd-corrupt/, asZap("error", "Detected compaction hash mismatch", { "leader-compact-revision": 80 })],
  [/etcd-corrupt/, asCapnslog("W", "etcdserver: mismatched hashes 1204 and 9931 for revision 80")],
  [/etcd-full/, asZap("warn", "serving /health false due to an alarm", { alarm: "memberID:12 alarm:NOSPACE " })],
  [/etcd-full/, asCapnslog("W", "etcdserver: applying raft message exceeded backend quota")],
  [
    /failed-start - membership/,
    asZap("fatal", "discovery failed", { error: `member ${PEER} has already been bootstrapped` }),
  ],
  [
    /failed-start - membership/,
    asCapnslog("C", "etcdmain: error validating peerURLs {ClusterID:cc15}: member count is unequal"),
  ],
  [
    /failed-start/,
    asCapnslog(
      "C",
      "etcdserver/membership: cluster cannot be downgraded (current version: 3.3.10 is lower than determined cluster version: 3.4).",
    ),
  ],
  [
    /etcd-member-down 8e9e05c52164694d timeout/,
    asCapnslog(
      "W",
      `etcdserver: failed to reach the peerURL(https://10.0.0.2:2380) of member ${PEER} (dial tcp 10.0.0.2:2380: i/o timeout)`,
    ),
  ],
  [
    /etcd-member-down - cluster-id/,
    asCapnslog("E", "rafthttp: request cluster ID mismatch (got cc1599f6749fb069 want aa1599f6749fb069)"),
  ],
  [
    /certificate-expired etcd/,
    asZap("warn", "prober detected unhealthy status", {
      "remote-peer-id": PEER,
      error: "remote error: tls: expired certificate",
    }),
  ],
  [
    /certificate-expired client/,
    asZap("warn", "rejected connection on client endpoint", {
      "remote-addr": "10.0.0.1:4100",
      error: `tls: failed to verify certificate: ${EXPIRED}`,
    }),
  ],
  [
    /^warning resource-exhausted - files.*nearly/,
    asZap("warn", "80% of file descriptors are used", { used: 900, limit: 1024 }),
  ],
  [
    /etcd-stall - sql.*4.20 s/,
    (at) => asLogrus("info", "Slow SQL: SELECT 1")(at).replace("\n", " duration=4.2s name=List\n"),
  ],
  [
    /etcd-down - refused/,
    asLogrus(
      "info",
      "Failed to test data store connection: failed to get etcd status: dial tcp 127.0.0.1:2379: connect: connection refused",
    ),
  ],
  [
    /etcd-member-down - address/,
    asLogrus(
      "info",
      "Failed to test data store connection: this server is a not a member of the etcd cluster. Found [a=https://10.0.0.1:2380], expect: a=https://10.0.0.9:2380",
    ),
  ],
  [
    /failed-start/,
    asLogrus(
      "fatal",
      "starting kubernetes: preparing server: failed to decrypt bootstrap data: cipher: message authentication failed",
    ),
  ],
])("etcd and its wrappers: %s", async (expected, line) => {
  expect(await topOf(line)).toMatch(expected);
});
