// `k8s://namespace/pod[/container]`, with wildcards, as sources.

import { UserError } from "../../util/errors.ts";
import { plural } from "../../util/units.ts";
import type { Context, OpenedInput, SourceDraft } from "../opener.ts";
import type { Arrival, SourceOptions } from "../source.ts";
import { hasFinished, readContainer, restartsOf } from "./container.ts";
import { forbidsLog, listPods, type Pod } from "./kubectl.ts";
import { Overlap } from "./overlap.ts";

const ADDRESS = /^k8s:\/\/([\w.*?-]+)\/([\w.*?-]+)(?:\/([\w.*?-]+))?\/?$/;
const DEFAULT_CONTAINER = "kubectl.kubernetes.io/default-container";
const DISCOVER_MS = 3000;

const exactly = (part: string): string | undefined => (/[*?]/.test(part) ? undefined : part);
const matches = (part: string, name: string): boolean =>
  new RegExp(`^${part.replaceAll(".", "\\.").replace(/\*+/g, ".*").replaceAll("?", ".")}$`).test(name);
const titleOf = ({ metadata }: Pod): string => `${metadata.namespace}/${metadata.name}`;

function containersOf({ metadata, spec }: Pod, wanted: string | undefined): string[] {
  if (!wanted) return [metadata.annotations?.[DEFAULT_CONTAINER] ?? spec.containers[0].name];
  const all = [...(spec.initContainers ?? []), ...spec.containers];
  return all.map(({ name }) => name).filter((name) => matches(wanted, name));
}

export async function openPods(address: string, context: Context): Promise<OpenedInput> {
  const [, namespace, podName, containerName] = ADDRESS.exec(address) ?? [];
  if (!namespace) throw new UserError(`${address} is not of the form k8s://namespace/pod[/container]`);
  const { signal } = context;
  const scope = { namespace: exactly(namespace), name: exactly(podName) };
  const wanted = (pods: Pod[]): Pod[] =>
    pods.filter(({ metadata }) => matches(namespace, metadata.namespace) && matches(podName, metadata.name));

  // The readers of many pods lose their connections together, and then share one listing.
  let listing: Promise<Pod[] | string> | undefined;
  function list(): Promise<Pod[] | string> {
    listing ??= listPods(scope, signal).finally(() => {
      listing = undefined;
    });
    return listing;
  }

  /** A static pod can be deleted and made again while its container runs on, so its place in the log is kept. */
  const known = new Map<string, { overlap: Overlap; reading: boolean }>();

  function draftsOf(pod: Pod, options: SourceOptions): SourceDraft[] {
    return containersOf(pod, containerName).flatMap((name) => {
      const path = `${titleOf(pod)}/${name}`;
      const before = known.get(path);
      if (before && (before.reading || hasFinished(pod))) return [];
      const entry = { overlap: before?.overlap ?? new Overlap(options.tail !== undefined), reading: true };
      known.set(path, entry);
      async function lookUp(): Promise<Pod | undefined | string> {
        const pods = await list();
        return typeof pods === "string" ? pods : pods.find((other) => titleOf(other) === titleOf(pod));
      }
      const container = { pod, name, overlap: entry.overlap, lookUp, awaited: scope.name !== undefined };
      return {
        naming: [pod.metadata.name, `${pod.metadata.name}/${name}`, titleOf(pod), path],
        async *read(reading): AsyncGenerator<Arrival> {
          yield* readContainer(container, options, reading.signal);
          entry.reading = false;
        },
      };
    });
  }

  const first = await listPods(scope, signal, true);
  if (typeof first === "string") throw new UserError(`cannot list the pods of ${address}: ${first}`);
  const pods = wanted(first);
  const drafts = pods.flatMap((pod) => draftsOf(pod, context));
  if (pods.length === 0) {
    const where = scope.namespace ? `-n ${namespace}` : "-A";
    throw new UserError(`no pod matches ${address}: "kubectl get pods ${where}" lists them`);
  }
  if (drafts.length === 0) {
    throw new UserError(`no container matches ${address}: there is ${containersOf(pods[0], "*").join(", ")}`);
  }
  if (await forbidsLog(pods[0], signal)) {
    throw new UserError(`${address} cannot be read: you need "get" on pods/log in ${pods[0].metadata.namespace}`);
  }
  for (const pod of pods) {
    for (const name of containersOf(pod, containerName).filter((name) => restartsOf(pod, name) > 0)) {
      const restarts = plural(restartsOf(pod, name), "time");
      context.notes.push(`${titleOf(pod)} has restarted ${restarts}: "kubectl logs --previous" has its last run`);
    }
  }

  async function discover(): Promise<SourceDraft[]> {
    const now = await list();
    return typeof now === "string" ? [] : wanted(now).flatMap((pod) => draftsOf(pod, { follow: true }));
  }
  return { drafts, discover: scope.name && scope.namespace ? undefined : discover, discoverMs: DISCOVER_MS };
}
