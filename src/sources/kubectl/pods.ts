// `k8s://namespace/pod[/container]`, with wildcards, as sources.

import { groupBy } from "../../util/collections.ts";
import { UserError } from "../../util/errors.ts";
import { literalPattern } from "../../util/matching.ts";
import type { Context, OpenedInput, SourceDraft } from "../opener.ts";
import type { Arrival, SourceOptions } from "../source.ts";
import { Cluster } from "./cluster.ts";
import { ContainerReader, type PodAccess } from "./container.ts";
import { ContainerSnapshot, containerNames, defaultContainer, type Pod, podTitle } from "./pod.ts";

/** No name starts with a dash, which kubectl would take for an option. */
const PART = String.raw`([\w*?][\w.*?-]*)`;
const ADDRESS = new RegExp(`^k8s://${PART}/${PART}(?:/${PART})?/?$`);
const DISCOVER_MS = 3000;

const exactly = (part: string): string | undefined => (/[*?]/.test(part) ? undefined : part);
const matches = (part: string, name: string): boolean =>
  new RegExp(
    `^${literalPattern(part)
      .replace(/(\\\*)+/g, ".*")
      .replaceAll("\\?", ".")}$`,
  ).test(name);

function containersOf(pod: Pod, wanted: string | undefined): ContainerSnapshot[] {
  const names = wanted ? containerNames(pod).filter((name) => matches(wanted, name)) : [defaultContainer(pod)];
  return names.map((name) => new ContainerSnapshot(pod, name));
}

/** Throws if no namespace's logs may be read. If only some may not, each of those is a loss when it is read. */
async function checkPermission(cluster: Cluster, pods: Pod[], address: string): Promise<void> {
  const namespaces = groupBy(pods, ({ metadata }) => metadata.namespace);
  for (const [pod] of namespaces.values()) if (!(await cluster.forbidsLog(pod))) return;
  throw new UserError(`${address} cannot be read: you need "get" on pods/log in ${[...namespaces.keys()].join(", ")}`);
}

function noteOnOlderRuns({ pod, name, restarts, keptRuns }: ContainerSnapshot): string[] {
  const runs = restarts + 1;
  const text = `${podTitle(pod)}/${name} has run ${runs} times; Kubernetes keeps the last ${keptRuns === 1 ? "run" : "two runs"}`;
  return runs > keptRuns ? [text] : [];
}

export async function openPods(address: string, context: Context): Promise<OpenedInput> {
  const [, namespace, podName, containerName] = ADDRESS.exec(address) ?? [];
  if (!namespace) throw new UserError(`${address} is not of the form k8s://namespace/pod[/container]`);
  const scope = { namespace: exactly(namespace), name: exactly(podName) };
  const isWanted = ({ metadata }: Pod): boolean =>
    matches(namespace, metadata.namespace) && matches(podName, metadata.name);
  const cluster = await Cluster.open(context);

  // The readers of many pods lose their connections together, and then share one request.
  let pending: Promise<Pod[] | string> | undefined;
  function findPods(): Promise<Pod[] | string> {
    pending ??= cluster
      .findPods(scope)
      .then((pods) => (typeof pods === "string" ? pods : pods.filter(isWanted)))
      .finally(() => {
        pending = undefined;
      });
    return pending;
  }
  const access: PodAccess = {
    cluster,
    awaitsReturn: scope.name !== undefined,
    async lookUp(pod): Promise<Pod | undefined | string> {
      const pods = await findPods();
      return typeof pods === "string" ? pods : pods.find((other) => podTitle(other) === podTitle(pod));
    },
  };

  const readers = new Map<string, ContainerReader>();
  /** Gives nothing for a container that is being read, or that has nothing new. */
  function draftsOf(container: ContainerSnapshot, options: SourceOptions): SourceDraft[] {
    const { pod, name } = container;
    const path = `${podTitle(pod)}/${name}`;
    if (readers.get(path)?.reopen(container) === false) return [];
    const reader = readers.get(path) ?? new ContainerReader(container, access, options);
    readers.set(path, reader);
    const draft: SourceDraft = {
      naming: [pod.metadata.name, `${pod.metadata.name}/${name}`, podTitle(pod), path, `k8s://${path}`],
      read({ signal, interject }): AsyncIterable<Arrival> {
        cluster.watchPrompts((text) => interject({ type: "note", text: `kubectl says: ${text}` }), signal);
        return reader.read(signal);
      },
    };
    return [draft];
  }

  async function discover(): Promise<SourceDraft[]> {
    const pods = await findPods();
    if (typeof pods === "string") return [];
    return pods.flatMap((pod) => containersOf(pod, containerName)).flatMap((each) => draftsOf(each, { follow: true }));
  }

  const isOnePod = scope.namespace && scope.name;
  const pods = await findPods();
  if (typeof pods === "string") {
    throw new UserError(`cannot ${isOnePod ? "get the pod" : "list the pods"} of ${address}: ${pods}`);
  }
  if (pods.length === 0) {
    const where = scope.namespace ? `-n ${namespace}` : "-A";
    throw new UserError(`no pod matches ${address}: "kubectl get pods ${where}" lists them`);
  }
  const containers = pods.flatMap((pod) => containersOf(pod, containerName));
  if (containers.length === 0) {
    throw new UserError(`no container matches ${address}: there is ${containerNames(pods[0]).join(", ")}`);
  }
  await checkPermission(cluster, pods, address);
  cluster.leaveTerminal();
  context.notes.push(...containers.flatMap(noteOnOlderRuns));
  return {
    drafts: containers.flatMap((container) => draftsOf(container, context)),
    discover: isOnePod ? undefined : discover,
    discoverMs: DISCOVER_MS,
  };
}
