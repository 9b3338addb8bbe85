// A scene is a run of messages with one cause. It is given the time at which the scene before it ended.

import type { Cluster } from "./cluster.ts";
import { type Entry, error, info, type Message, warning } from "./entry.ts";
import type { CallSite } from "./routine.ts";
import { admissionShape, storageShapes, trace } from "./traces.ts";

export type Scene = (cluster: Cluster, after: number) => Entry[];

const MS = 1000;
const TRACE_THRESHOLD_MS = 500;
const WEBHOOKS = [
  { name: "rules.prometheus.example.com", service: "prometheus-operator", namespace: "monitoring", policy: "open" },
  { name: "sidecar.mesh.example.com", service: "injector", namespace: "mesh-system", policy: "open" },
  { name: "images.policy.example.com", service: "verifier", namespace: "policy-system", policy: "closed" },
];
const FLAGS = "audit-log-path bind-address client-ca-file etcd-servers request-timeout secure-port".split(" ");

function inTurn(cluster: Cluster, after: number, messages: readonly Message[]): Entry[] {
  let at = after;
  return messages.map((message) => {
    at += cluster.between(20, 40 * MS);
    return { at, message };
  });
}

export const oneOf =
  (sites: readonly CallSite[]): Scene =>
  (c, after) =>
    inTurn(c, after, [c.favour(sites)(c)]);

/** Requests that began in the first quarter of a stall, and all ended when it did. */
export function stallOf(c: Cluster, after: number, lengthMs: number): Entry[] {
  return Array.from({ length: c.between(2, 14) }, (_, index) => {
    const at = after + (lengthMs + 1) * MS + index * 50;
    const totalMs = lengthMs - c.between(0, Math.floor(lengthMs / 4));
    return { at, message: trace(c, c.favour(storageShapes), at, totalMs) };
  });
}

export const etcdStall: Scene = (c, after) => stallOf(c, after, 700 + Math.floor(c.next() ** 6 * 6000));

export const slowWebhook: Scene = (c, after) => {
  const totalMs = c.between(TRACE_THRESHOLD_MS, 2500);
  const at = after + (totalMs + 1) * MS;
  return [{ at, message: trace(c, admissionShape(c.pick(WEBHOOKS).name), at, totalMs) }];
};

export const failingWebhook: Scene = (c, after) => {
  const { name, service, namespace, policy } = c.favour(WEBHOOKS);
  const call = `Post "https://${service}.${namespace}.svc:443/admit?timeout=10s"`;
  const cause = `dial tcp ${c.serviceAddress()}:443: connect: connection refused`;
  const reason = `failed calling webhook "${name}": failed to call webhook: ${call}: ${cause}`;
  const text = `Failed calling webhook, failing ${policy} ${name}: ${reason}`;
  const messages = [warning("dispatcher.go:210", text, { namespace, failedWebhook: name })];
  if (policy === "open") messages.push(error("dispatcher.go:214", reason, { namespace }));
  return inTurn(c, after, Array.from({ length: c.between(1, 5) }, () => messages).flat());
};

export const missingApiService: Scene = (c, after) => {
  const name = "v1beta1.metrics.example.com";
  const err =
    `loading OpenAPI spec for "${name}" failed with: ResponseCode: 503, Body: service unavailable\n` +
    ", Header: map[Content-Type:[text/plain; charset=utf-8]]";
  return inTurn(c, after, [
    warning("handler_proxy.go:93", "no RequestInfo found in the context"),
    error("controller.go:102", "Unhandled Error", { fields: { err, logger: "UnhandledError" } }),
    info("controller.go:109", `OpenAPI AggregationController: action for item ${name}: Rate Limited Requeue.`),
  ]);
};

export const timeout: Scene = (c, after) => {
  const { url, namespace } = c.request("GET");
  const late = `post-timeout activity - time-elapsed: ${c.between(1, 40)}.${c.between(1, 999)}ms`;
  return inTurn(c, after, [
    error("writers.go:122", "apiserver was unable to write a JSON response: http: Handler timeout"),
    error("status.go:71", "apiserver received an error that is not an metav1.Status: http: Handler timeout"),
    error("timeout.go:142", `${late}, GET "${url}" result: <nil>`, { namespace }),
  ]);
};

export const noLeader: Scene = (_, after) => [
  { at: after + 100, message: error("watcher.go:342", "watch chan error: etcdserver: no leader") },
];

export const start: Scene = (c, after) =>
  inTurn(c, after, [
    ...FLAGS.map((flag) => info("flags.go:64", `FLAG: --${flag}=""`)),
    info("server.go:148", "Version: v1.29.4"),
    info("server.go:150", "Golang settings", { fields: { GOGC: "", GOMAXPROCS: "", GOTRACEBACK: "" } }),
    ...["batch", "node.k8s.io", "storage.k8s.io"].map((group) =>
      warning("genericapiserver.go:742", `Skipping API ${group}/v1beta1 because it has no resources.`),
    ),
    info("secure_serving.go:213", "Serving securely on [::]:6443"),
    info("crd_finalizer.go:266", "Starting CRDFinalizer"),
    info("naming_controller.go:291", "Starting NamingConditionController"),
    info("healthz.go:261", "informer-sync check failed: readyz\n[-]informer-sync failed: 2 informers not started yet"),
    info("cache.go:39", "Caches are synced for autoregister controller"),
  ]);

export const restart: Scene = (c, after) => [
  ...inTurn(c, after, [info("controller.go:128", "Shutting down kubernetes service endpoint reconciler")]),
  ...start(c, after + c.between(2000, 9000) * MS),
];
