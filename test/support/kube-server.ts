// As much of the Kubernetes API as the real kubectl needs to list pods and read their logs, on loopback.

import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer, type ServerResponse } from "node:http";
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
  readonly followers = new Set<ServerResponse>();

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

  hangUp() {
    for (const response of this.followers) response.end();
    this.followers.clear();
  }

  toJSON() {
    return {
      kind: "Pod",
      apiVersion: "v1",
      metadata: { name: this.name, namespace: "kube-system" },
      spec: { containers: [{ name: "server" }] },
      status: { phase: "Running", containerStatuses: [{ name: "server", restartCount: this.restartCount }] },
    };
  }
}

export async function startKubeServer() {
  const pods = new Map<string, Pod>();
  const state = { down: false, allowed: true };
  const server = createServer((request, response) => {
    const { pathname, searchParams: query } = new URL(request.url, "http://127.0.0.1");
    const send = (body: object, code = 200) =>
      response.writeHead(code, { "content-type": "application/json" }).end(JSON.stringify(body));
    const refuse = (code: number, reason: string) =>
      send({ kind: "Status", apiVersion: "v1", status: "Failure", code, reason, message: reason }, code);
    if (state.down) return refuse(503, "ServiceUnavailable");
    if (pathname in DISCOVERY) return send(DISCOVERY[pathname]);
    if (pathname.endsWith("/selfsubjectaccessreviews")) {
      const type = { kind: "SelfSubjectAccessReview", apiVersion: "authorization.k8s.io/v1" };
      return send({ ...type, status: { allowed: state.allowed } }, 201);
    }
    if (pathname.endsWith("/pods")) return send({ kind: "PodList", apiVersion: "v1", items: [...pods.values()] });
    const [, name, log] = /\/pods\/([^/]+)(\/log)?$/.exec(pathname) ?? [];
    const pod = pods.get(name);
    if (!pod) return refuse(404, "NotFound");
    if (!log) return send(pod);
    const all = query.has("previous") ? pod.previous : pod.current;
    if (!all) return refuse(400, "BadRequest");
    const since = Date.parse(query.get("sinceTime") ?? "1970");
    const wanted = all.slice(-Number(query.get("tailLines"))).filter((line) => Date.parse(line.split(" ")[0]) >= since);
    response.writeHead(200).write(wanted.join(""));
    if (!query.has("follow")) return response.end();
    pod.followers.add(response);
    return response.on("close", () => pod.followers.delete(response));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");

  const home = mkdtempSync(join(tmpdir(), "kaplore-kube-"));
  const config = {
    apiVersion: "v1",
    kind: "Config",
    clusters: [{ name: "test", cluster: { server: `http://127.0.0.1:${(server.address() as AddressInfo).port}` } }],
    contexts: [{ name: "test", context: { cluster: "test" } }],
    "current-context": "test",
  };
  writeFileSync(join(home, "config"), JSON.stringify(config));
  return {
    env: { KUBECONFIG: join(home, "config"), KUBECACHEDIR: join(home, "cache"), KUBERC: "off" },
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
