// The containers of some chosen pods, as sources.

import { groupBy } from "../../util/collections.ts";
import { UserError } from "../../util/errors.ts";
import type { Context, OpenedInput, SourceDraft } from "../opener.ts";
import type { Arrival, SourceOptions } from "../source.ts";
import type { Cluster, PodScope } from "./cluster.ts";
import { ContainerReader, type PodAccess } from "./container.ts";
import { ContainerSnapshot, containerNames, defaultContainer, type Pod, podTitle } from "./pod.ts";

/** Without `wantsContainer`, each pod's default container is read. */
export type PodChoice = {
  title: string;
  scopes: PodScope[];
  wantsPod(pod: Pod): boolean;
  wantsContainer?(name: string): boolean;
};

const DISCOVER_MS = 3000;

export const isOnePod = ({ scopes: [{ namespace, name }] }: PodChoice): boolean => Boolean(namespace && name);

/** The pods, or the reason for failing. */
export async function findChosen(cluster: Cluster, { scopes, wantsPod }: PodChoice): Promise<Pod[] | string> {
  const found: Pod[] = [];
  for (const scope of scopes) {
    const pods = await cluster.findPods(scope);
    if (typeof pods === "string") return pods;
    found.push(...pods.filter(wantsPod));
  }
  return found;
}

function containersOf(pod: Pod, { wantsContainer }: PodChoice): ContainerSnapshot[] {
  const names = wantsContainer ? containerNames(pod).filter(wantsContainer) : [defaultContainer(pod)];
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

/** `pods` are those that `findChosen` gave, and there is at least one. */
export async function openChosen(
  cluster: Cluster,
  choice: PodChoice,
  pods: Pod[],
  context: Context,
): Promise<OpenedInput> {
  const { title, scopes } = choice;

  // The readers of many pods lose their connections together, and then share one request.
  let pending: Promise<Pod[] | string> | undefined;
  function findPods(): Promise<Pod[] | string> {
    pending ??= findChosen(cluster, choice).finally(() => {
      pending = undefined;
    });
    return pending;
  }
  const access: PodAccess = {
    cluster,
    awaitsReturn: scopes[0].name !== undefined,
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
    return pods.flatMap((pod) => containersOf(pod, choice)).flatMap((each) => draftsOf(each, { follow: true }));
  }

  const containers = pods.flatMap((pod) => containersOf(pod, choice));
  if (containers.length === 0) {
    throw new UserError(`no container matches ${title}: there is ${containerNames(pods[0]).join(", ")}`);
  }
  await checkPermission(cluster, pods, title);
  cluster.leaveTerminal();
  context.notes.push(...containers.flatMap(noteOnOlderRuns));
  return {
    drafts: containers.flatMap((container) => draftsOf(container, context)),
    discover: isOnePod(choice) ? undefined : discover,
    discoverMs: DISCOVER_MS,
  };
}
