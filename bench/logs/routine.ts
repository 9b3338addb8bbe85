// Single messages: what a busy server logs between its incidents.

import type { Cluster } from "./cluster.ts";
import { error, info, type Message, warning } from "./entry.ts";

export type CallSite = (cluster: Cluster) => Message;

const PRIORITY_LEVELS = ["workload-low", "workload-high", "system", "leader-election", "node-high", "catch-all"];
const VERBS = ["GET", "PUT", "LIST", "PATCH", "POST", "DELETE"];

export const requestLine: CallSite = (c) => {
  const request = { ...c.request(c.favour(VERBS)), tookMs: c.between(1100, 90_000) / 1000, code: 200 };
  if (c.next() < 0.05) request.code = c.pick([404, 409]);
  const fields = {
    verb: request.verb,
    URI: request.url,
    latency: `${request.tookMs}ms`,
    userAgent: request.agent,
    "audit-ID": request.auditId,
    srcIP: `${request.client}:${c.between(32768, 60999)}`,
    apf_pl: c.favour(PRIORITY_LEVELS),
    apf_fs: "service-accounts",
    resp: request.code,
  };
  return info("httplog.go:132", "HTTP", { fields, request, namespace: request.namespace });
};

/** Call sites that name a namespace or an API group, the commonest first. */
export const namingSites: readonly CallSite[] = [
  (c) => {
    const service = c.object();
    const fields = { service, clusterIP: `10.96.${c.between(0, 255)}.${c.between(1, 254)}` };
    return info("alloc.go:330", "allocated clusterIPs", { fields, namespace: service.namespace });
  },
  (c) => info("handler.go:275", `Adding GroupVersion ${c.group()} v${c.between(1, 2)} to ResourceManager`),
  (c) => {
    const pod = c.object();
    const fields = { pod, node: `worker-${c.between(1, 240)}`, gracePeriod: 30, dryRun: false };
    return info("eviction.go:291", "Evicting pod", { fields, namespace: pod.namespace });
  },
  (c) => info("controller.go:624", `quota admission added evaluator for: ${c.kind().resource}.${c.group()}`),
  (c) => {
    const { url, namespace } = c.request("LIST");
    const text = `Starting watch for ${url}, rv=${c.between(1e6, 9e7)} labels= fields= timeout=${c.between(5, 9)}m0s`;
    return info("get.go:260", text, { namespace });
  },
  (c) => {
    const { name, namespace } = c.object();
    const text = `RBAC: no rules authorize user "${name}" to "list" resource "secrets" in the namespace "${namespace}"`;
    return info("rbac.go:119", text, { namespace });
  },
];

/** Every routine call site, the commonest first. */
export const routineSites: readonly CallSite[] = [
  ...namingSites,
  (c) => {
    const seats = c.next() * 40;
    const fields = { plName: c.pick(PRIORITY_LEVELS), seatDemandAvg: seats, currentCL: c.between(8, 240) };
    return info("apf_controller.go:455", "Update CurrentCL", { fields: { ...fields, backstop: false } });
  },
  (c) =>
    info("cacher.go:901", `cacher (${c.kind().resource}): ${c.between(1, 90)} objects queued in incoming channel.`),
  (c) => {
    const { type, resource } = c.kind();
    return info("reflector.go:351", `Caches populated for ${type} from storage/cacher.go:/${resource}`);
  },
  (c) => {
    const { resource } = c.kind();
    const fields = { resource, path: `<storage-prefix>//${resource}` };
    return info("store.go:1579", "Monitoring resource count at path", { fields });
  },
  (c) => info("cacher.go:460", `cacher (${c.kind().resource}.${c.group()}): initialized`),
  (c) => info("compact.go:124", `compacted revision ${c.between(1e6, 9e7)} in ${c.between(4, 300)}ms`),
  (c) => info("controller.go:222", `Updating CRD OpenAPI spec because widgets.${c.group()} changed`),
  (c) => info("shared_informer.go:318", `Caches are synced for ${c.kind().resource}`),
  (c) => warning("warnings.go:70", `unknown field "spec.${c.pick(["replica", "selectors", "ttl"])}"`),
  (c) => {
    const fields = { name: `serving-cert::/etc/kubernetes/pki/${c.pick(["apiserver", "front-proxy"])}.crt` };
    return info("dynamic_serving_content.go:113", "Loaded a new cert/key pair", { fields });
  },
  (c) => info("cache_watcher.go:180", `Forcing ${c.kind().resource} watcher close due to unresponsiveness`),
  (c) => info("log.go:245", `http: TLS handshake error from ${c.socket()}: EOF`),
  () =>
    error("authentication.go:73", "Unable to authenticate the request", { fields: { err: "invalid bearer token" } }),
  (c) => warning("watcher.go:338", `watch chan error: watch of ${c.kind().resource} closed after ${c.between(2, 59)}s`),
  (c) => {
    const copy = `write tcp 10.0.0.1:6443->${c.socket()}: write: broken pipe`;
    return error("upgradeaware.go:439", `Error proxying data from backend to client: ${copy}`);
  },
  (c) => info("apiservice_controller.go:131", `Syncing APIService v1.${c.group()}`),
  (c) => {
    const fields = { type: "suggested", name: c.pick(PRIORITY_LEVELS) };
    return info("strategy.go:270", "Successfully updated FlowSchema", { fields });
  },
  (c) => info("graph_populator.go:98", `updatePod took ${c.between(40, 990)}µs on worker-${c.between(1, 240)}`),
  (c) => info("gc_controller.go:131", `Removed ${c.between(1, 4)} expired identity leases`),
];
