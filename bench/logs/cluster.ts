import type { Reference, Request } from "./entry.ts";
import { Random } from "./random.ts";

const TEAMS = "shop billing search media identity ledger routing archive support pricing mail maps".split(" ");
const STAGES = "prod staging canary dev perf demo eu us apac batch edge preview".split(" ");
const NAMESPACES = ["kube-system", "monitoring", ...STAGES.flatMap((stage) => TEAMS.map((team) => `${team}-${stage}`))];
const APPS = "web api worker cache gateway indexer prometheus postgres queue notifier uploader".split(" ");
const AGENTS = [
  "kube-controller-manager/v1.29.4 (linux/amd64) kubernetes/55019c8",
  "kubelet/v1.29.4 (linux/amd64) kubernetes/55019c8",
  "Go-http-client/2.0",
  "kube-scheduler/v1.29.4 (linux/amd64) kubernetes/55019c8/leader-election",
  "rollout-operator/v0.9.1 (linux/amd64) kubernetes/$Format",
  "kubectl/v1.30.1 (darwin/arm64) kubernetes/6911225",
  "Helm/3.14.2",
];
const KINDS = [
  { resource: "pods", group: "", type: "*core.Pod" },
  { resource: "leases", group: "coordination.k8s.io", type: "*coordination.Lease" },
  { resource: "configmaps", group: "", type: "*core.ConfigMap" },
  { resource: "deployments", group: "apps", type: "*apps.Deployment" },
  { resource: "secrets", group: "", type: "*core.Secret" },
  { resource: "endpointslices", group: "discovery.k8s.io", type: "*discovery.EndpointSlice" },
  { resource: "jobs", group: "batch", type: "*batch.Job" },
  { resource: "statefulsets", group: "apps", type: "*apps.StatefulSet" },
  { resource: "ingresses", group: "networking.k8s.io", type: "*networking.Ingress" },
];
const LETTERS = "abcdefghijklmnopqrstuvwxyz";
const POD_SUFFIX_LETTERS = "bcdfghjklmnpqrstvwxz2456789";

export type Kind = (typeof KINDS)[number];

/** Draws the names of an imaginary cluster. */
export class Cluster extends Random {
  readonly #repeatsNames: boolean;
  readonly #hasFreshAddresses: boolean;

  constructor(seed: number, repeatsNames: boolean, freshAddresses = false) {
    super(seed);
    this.#repeatsNames = repeatsNames;
    this.#hasFreshAddresses = freshAddresses;
  }

  #nameFrom(known: readonly string[]): string {
    return this.#repeatsNames ? this.favour(known) : `${this.text(LETTERS, 6)}-${this.text(LETTERS, 5)}`;
  }

  object(): Reference {
    return { name: this.#nameFrom(APPS), namespace: this.#nameFrom(NAMESPACES) };
  }

  group(): string {
    return `${this.#nameFrom(TEAMS)}.example.com`;
  }

  kind(): Kind {
    return this.favour(KINDS);
  }

  #freshAddress(): string {
    return `10.${this.between(0, 255)}.${this.between(0, 255)}.${this.between(2, 254)}`;
  }

  serviceAddress(): string {
    return this.#hasFreshAddresses ? this.#freshAddress() : `10.96.7.${this.between(2, 9)}`;
  }

  address(): string {
    if (this.#hasFreshAddresses) return this.#freshAddress();
    return `10.0.${this.between(0, 3)}.${this.between(2, 60)}`;
  }

  socket(): string {
    return `${this.address()}:${this.between(32768, 60999)}`;
  }

  request(verb: string, { resource, group }: Kind = this.kind()): Request {
    const { name: app, namespace } = this.object();
    const isCollection = verb === "LIST" || verb === "POST";
    const name = isCollection ? "" : `${app}-${this.text(POD_SUFFIX_LETTERS, 5)}`;
    const url = `${group ? `/apis/${group}` : "/api"}/v1/namespaces/${namespace}/${resource}${name && `/${name}`}`;
    const agent = this.#nameFrom(AGENTS);
    return { verb, url, resource, name, namespace, agent, client: this.address(), auditId: this.uuid() };
  }
}
