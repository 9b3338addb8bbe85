// As much of the Kubernetes API as the real kubectl needs to list pods and read their logs, on loopback.

import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer, type ServerResponse } from "node:http";
import { createServer as createTlsServer } from "node:https";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { findTool } from "./tools.ts";

export const kubectl = findTool("kubectl");

const DISCOVERY = {
  "/api": { kind: "APIVersions", versions: ["v1"] },
  "/apis": { kind: "APIGroupList", apiVersion: "v1", groups: [] },
  "/api/v1": {
    kind: "APIResourceList",
    groupVersion: "v1",
    resources: [{ name: "pods", singularName: "pod", namespaced: true, kind: "Pod", verbs: ["get", "list"] }],
  },
};

class Pod {
  current: string[] = [];
  previous?: string[];
  restartCount = 0;
  state: { running?: object; waiting?: object; terminated?: object } = { running: {} };
  lastState = {};
  phase = "Running";
  uid = crypto.randomUUID();
  /** Makes `server` an init container. */
  isInit = false;
  annotations = {};
  /** What the kubelet writes at the end of a 200, in place of the rest of a run's log. */
  kubeletError: { current?: string; previous?: string } = {};
  /** Answers every request for its log with this code and reason. */
  refusal?: [number, string];
  readonly followers = new Set<ServerResponse>();

  namespace = "kube-system";

  constructor(readonly name: string) {}

  log(text: string, time = "2026-03-04T10:15:02.000000001Z") {
    for (const line of text.split(/(?<=\n)/)) {
      this.current.push(`${time} ${line}`);
      for (const response of this.followers) response.write(`${time} ${line}`);
    }
  }

  /** Breaks every connection, after sending the first half of one more line. */
  cutWithin(line: string) {
    const responses = [...this.followers];
    this.followers.clear();
    this.log(line);
    for (const response of responses) response.write(this.current.at(-1).slice(0, 50), () => response.destroy());
  }

  /** Leaves `restartCount` alone, as happens while the kubelet cannot report. */
  restart() {
    [this.previous, this.current] = [this.current, []];
    this.hangUp();
  }

  /** Ends the run, and leaves the container in CrashLoopBackOff, where that run is both current and previous. */
  crash(terminated: object) {
    this.previous = this.current;
    this.lastState = { terminated };
    this.state = { waiting: { reason: "CrashLoopBackOff" } };
    this.hangUp();
  }

  /** Starts the next run after a crash. */
  start(running = {}) {
    this.current = [];
    this.state = { running };
    this.restartCount++;
  }

  hangUp() {
    for (const response of this.followers) response.end();
    this.followers.clear();
  }

  toJSON() {
    const { restartCount, state, lastState } = this;
    const [containers, statuses] = [[{ name: "server" }], [{ name: "server", restartCount, state, lastState }]];
    return {
      kind: "Pod",
      apiVersion: "v1",
      metadata: { name: this.name, namespace: this.namespace, uid: this.uid, annotations: this.annotations },
      spec: this.isInit ? { initContainers: containers, containers: [{ name: "main" }] } : { containers },
      status: { phase: this.phase, [this.isInit ? "initContainerStatuses" : "containerStatuses"]: statuses },
    };
  }
}

function selfSigned(home: string) {
  const [key, cert] = [join(home, "key"), join(home, "cert")];
  const request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN=test".split(" ");
  execFileSync("openssl", [...request, "-keyout", key, "-out", cert], { stdio: "ignore" });
  return { key: readFileSync(key), cert: readFileSync(cert) };
}

/** `plugin` is the shell script of a credential plug-in. kubectl runs one only for HTTPS, which needs openssl. */
export async function startKubeServer({ plugin = "" } = {}) {
  const home = mkdtempSync(join(tmpdir(), "kaplore-kube-"));
  const pods = new Map<string, Pod>();
  const state = { down: false, allowed: true, mayList: true, logRequests: 0, linesSent: 0 };
  const server = plugin ? createTlsServer(selfSigned(home)) : createServer();
  server.on("request", (request, response) => {
    const { pathname, searchParams: query } = new URL(request.url, "http://127.0.0.1");
    const send = (body: object, code = 200) =>
      response.writeHead(code, { "content-type": "application/json" }).end(JSON.stringify(body));
    const refuse = (code: number, reason: string, message = reason) =>
      send({ kind: "Status", apiVersion: "v1", status: "Failure", code, reason, message }, code);
    if (state.down) return refuse(503, "ServiceUnavailable");
    if (pathname in DISCOVERY) return send(DISCOVERY[pathname]);
    if (pathname.endsWith("/selfsubjectaccessreviews")) {
      const type = { kind: "SelfSubjectAccessReview", apiVersion: "authorization.k8s.io/v1" };
      return send({ ...type, status: { allowed: state.allowed } }, 201);
    }
    if (pathname.endsWith("/pods") && !state.mayList) return refuse(403, "Forbidden");
    const [, namespace] = /\/namespaces\/([^/]+)/.exec(pathname) ?? [];
    const items = [...pods.values()].filter((pod) => !namespace || pod.namespace === namespace);
    if (pathname.endsWith("/pods")) return send({ kind: "PodList", apiVersion: "v1", items });
    const [, name, log] = /\/pods\/([^/]+)(\/log)?$/.exec(pathname) ?? [];
    const pod = pods.get(name);
    if (!pod) return refuse(404, "NotFound", `pods "${name}" not found`);
    if (!log) return send(pod);
    state.logRequests++;
    if (pod.refusal) return refuse(...pod.refusal);
    const run = query.has("previous") ? "previous" : "current";
    const all = pod[run];
    if (!all) return refuse(400, "BadRequest");
    const since = Date.parse(query.get("sinceTime") ?? "1970");
    const wanted = all.slice(-Number(query.get("tailLines"))).filter((line) => Date.parse(line.split(" ")[0]) >= since);
    state.linesSent += wanted.length;
    response.writeHead(200).write(wanted.join(""));
    if (pod.kubeletError[run]) return response.end(pod.kubeletError[run]);
    if (!query.has("follow") || !pod.state.running) return response.end();
    pod.followers.add(response);
    return response.on("close", () => pod.followers.delete(response));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");

  const url = `${plugin ? "https" : "http"}://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const exec = {
    apiVersion: "client.authentication.k8s.io/v1",
    interactiveMode: "IfAvailable",
    command: "/bin/sh",
    args: ["-c", plugin],
  };
  const config = {
    apiVersion: "v1",
    kind: "Config",
    clusters: [{ name: "test", cluster: { server: url, "insecure-skip-tls-verify": Boolean(plugin) } }],
    users: [{ name: "test", user: plugin ? { exec } : {} }],
    contexts: [{ name: "test", context: { cluster: "test", user: "test" } }],
    "current-context": "test",
  };
  writeFileSync(join(home, "config"), JSON.stringify(config));
  return {
    env: { KUBECONFIG: join(home, "config"), KUBECACHEDIR: join(home, "cache"), KUBERC: "off" },
    config,
    state,
    addPod(name: string) {
      pods.set(name, new Pod(name));
      return pods.get(name);
    },
    deletePod(name: string) {
      pods.get(name).hangUp();
      pods.delete(name);
    },
    stop() {
      server.close().closeAllConnections();
      rmSync(home, { recursive: true, force: true, maxRetries: 3 });
    },
  };
}
