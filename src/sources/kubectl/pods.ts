// `k8s://namespace/pod[/container]`, with wildcards.

import { UserError } from "../../util/errors.ts";
import { literalPattern } from "../../util/matching.ts";
import type { Context, OpenedInput } from "../opener.ts";
import { findChosen, isOnePod, openChosen, type PodChoice } from "./choice.ts";
import { Cluster } from "./cluster.ts";
import { openControlPlane } from "./control-plane.ts";

/** No name starts with a dash, which kubectl would take for an option. */
const PART = String.raw`([\w*?][\w.*?-]*)`;
const ADDRESS = new RegExp(`^k8s://${PART}/${PART}(?:/${PART})?/?$`);

const exactly = (part: string): string | undefined => (/[*?]/.test(part) ? undefined : part);
const matches = (part: string, name: string): boolean =>
  new RegExp(
    `^${literalPattern(part)
      .replace(/(\\\*)+/g, ".*")
      .replaceAll("\\?", ".")}$`,
  ).test(name);

export async function openPods(address: string, context: Context): Promise<OpenedInput> {
  if (address === "k8s://") return openControlPlane(context);
  const [, namespace, podName, containerName] = ADDRESS.exec(address) ?? [];
  if (!namespace) throw new UserError(`${address} is not of the form k8s://namespace/pod[/container]`);
  const choice: PodChoice = {
    title: address,
    scopes: [{ namespace: exactly(namespace), name: exactly(podName) }],
    wantsPod: ({ metadata }) => matches(namespace, metadata.namespace) && matches(podName, metadata.name),
    wantsContainer: containerName ? (name): boolean => matches(containerName, name) : undefined,
  };
  const cluster = await Cluster.open(context);
  const pods = await findChosen(cluster, choice);
  if (typeof pods === "string") {
    throw new UserError(`cannot ${isOnePod(choice) ? "get the pod" : "list the pods"} of ${address}: ${pods}`);
  }
  if (pods.length === 0) {
    const where = exactly(namespace) ? `-n ${namespace}` : "-A";
    throw new UserError(`no pod matches ${address}: "kubectl get pods ${where}" lists them`);
  }
  return openChosen(cluster, choice, pods, context);
}
