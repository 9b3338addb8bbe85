// `k8s://` alone: the control plane of the current cluster, wherever that keeps its logs.

import { programNamed } from "../../kube/programs.ts";
import { UserError } from "../../util/errors.ts";
import type { Context, OpenedInput } from "../opener.ts";
import { findChosen, openChosen, type PodChoice } from "./choice.ts";
import { Cluster } from "./cluster.ts";
import { eksAddressOf, serverOf } from "./kubeconfig.ts";
import type { Pod } from "./pod.ts";

/** The namespaces in which each kind of cluster runs it. The first that has any of its pods is taken. */
const LAYOUTS = [
  ["kube-system"],
  ["kube-apiserver", "etcd", "kube-controller-manager", "kube-scheduler"].map((name) => `openshift-${name}`),
];

const CONTROL_PLANE_POD = /^(?:(?:openshift-)?kube-(?:apiserver|controller-manager|scheduler)|etcd)-/;

/** `programNamed` leaves out operators and guards, which are named after what they look after. */
const wantsPod = ({ metadata: { name } }: Pod): boolean =>
  CONTROL_PLANE_POD.test(name) && programNamed(name) !== undefined;

export async function openControlPlane(context: Context): Promise<OpenedInput> {
  const cluster = await Cluster.open(context);
  const eks = eksAddressOf(cluster.config);
  if (eks) return (await import("../cloudwatch/eks.ts")).openEks(eks, context);
  const outcomes: (Pod[] | string)[] = [];
  for (const namespaces of LAYOUTS) {
    const choice: PodChoice = {
      title: "the control plane",
      scopes: namespaces.map((namespace) => ({ namespace })),
      wantsPod,
    };
    const pods = await findChosen(cluster, choice);
    if (typeof pods !== "string" && pods.length > 0) return openChosen(cluster, choice, pods, context);
    outcomes.push(pods);
  }
  // A failure in namespaces that most clusters lack says little.
  if (typeof outcomes[0] === "string") throw new UserError(`cannot list the control plane's pods: ${outcomes[0]}`);
  throw new UserError(
    `${serverOf(cluster.config) ?? "the cluster"} shows no pods of its control plane. On GKE or AKS, pipe in the ` +
      "output of gcloud or az; on k3s, k0s or MicroK8s, that of journalctl on a server",
  );
}
