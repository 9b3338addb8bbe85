// What the name of a log says about who wrote it: its origin, or else the place where it lies.
import { groupBy } from "../util/collections.ts";
import { programNamed } from "./programs.ts";

/** `workload` names a pod or unit that is no part of a control plane. */
export type NameHints = { program?: string; workload?: string; host?: string };

/** What a controller adds to the name of a pod. */
const GENERATED_SUFFIX = /(?:-[bcdfghjklmnpqrstvwxz2456789]{8,10}|-[\da-f]{8,10})?-[bcdfghjklmnpqrstvwxz2456789]{5}$/;

/** A static pod is named after its program and its node. */
function hintsInPod(pod: string, container?: string): NameHints {
  const named = programNamed(pod);
  const inContainer = container === undefined ? undefined : programNamed(container);
  const isStatic = named && !GENERATED_SUFFIX.test(pod);
  // A bare number counts the replicas of a StatefulSet or of a Compose service.
  const host = (isStatic && named.rest.slice(1).replace(/^\d+$/, "")) || undefined;
  if (named && (container === undefined || inContainer?.rest === "")) return { program: named.program, host };
  // An operator's container is often just `controller-manager` or `apiserver`.
  if (inContainer?.rest === "" && /^(?:kube-|etcd$)/.test(container ?? "")) return { program: inContainer.program };
  return { workload: named ? container : pod.replace(GENERATED_SUFFIX, ""), host };
}

/** Tags under which a journal keeps the lines of some other program. */
const RELAYS = /^(?:journal|docker|podman|rkt|conmon|(?:ba)?sh|[\da-f]{12})$/;

/** EKS names a log stream after its program and its host's id. */
const EKS_STREAM = /^(?<workload>authenticator|cloud-controller-manager)-(?<host>[\da-f]{32})$/;

/** An origin is `pod`, `pod:container`, `host/unit` or `unit`. Anything longer is a path. */
export function hintsInOrigin(origin: string): NameHints {
  const stream = EKS_STREAM.exec(origin)?.groups;
  if (stream) return { ...stream };
  const [first, unit, more] = origin.replace(/ \[\w+\]$/, "").split("/");
  if (more !== undefined || (!first && unit)) return hintsInLocation(origin);
  if (unit === undefined) return first ? hintsInPod(...(first.split(":") as [string, string?])) : {};
  if (RELAYS.test(unit)) return { host: first };
  const named = programNamed(unit);
  return named && /^(?:$|\.)/.test(named.rest)
    ? { program: named.program, host: first }
    : { workload: unit, host: first };
}

/** Where tools put a container's log. Each captures its pod, and most its container. */
const POD_PATHS: readonly RegExp[] = [
  /^k8s:\/\/[^/]+\/(?<pod>[^/]+)(?:\/(?<container>[^/]+))?$/,
  // The kubelet's own folders, which kind and sosreport copy.
  /(?:^|\/)[^/_]+_(?<pod>[^/_]+)_[\da-f-]{32,36}\/(?<container>[^/]+)(?:\/[^/]*)?$/,
  /(?:^|\/)(?<pod>[^/_]+)_[^/_]+_(?<container>[^/]+)-[\da-f]{64}\.log[^/]*$/,
  // must-gather
  /\/pods\/(?<pod>[^/]+)\/(?<container>[^/]+)\/\k<container>\/logs\b/,
  // cluster-info dump, and sosreport's copy of it
  /\/(?<pod>[^/]+-[^/]+)\/logs\.txt$/,
  /\/podlogs\/(?<pod>[^/]+)\/(?:.*_-c_(?<container>[^/]+)$)?/,
  // troubleshoot
  /\/pods\/logs\/[^/]+\/(?<pod>[^/]+)\/(?<container>[^/]+?)(?:-previous)?\.log$/,
  // Talos
  /\/kubernetes-logs\/[^/]+\/(?<pod>[^/]+?)(?:-exited)?\.log$/,
];

/** Where tools put the logs of one host. */
const HOST_PATHS: readonly RegExp[] = [
  /\/audit_logs\/kube-apiserver\/([^/]+?)-audit\b/,
  /\/static-pods\/kube-apiserver\/([^/]+?)-(?:startup|termination)\b/,
  /^(?:[^/@:]+@)?([^/:]+):(?!\/\/)/,
  /(?:^|\/)sosreport-(?!.*\/sosreport-)([^/]+?)-(?:\d+-)?\d{4}-\d\d-\d\d/,
  /(?:^|\/)([^/]+)\/(?:service-logs|kubernetes-logs)\//,
  /(?:^|\/)([^/]+-(?:control-plane|worker)\d*)\/(?:[^/]+$|pods\/|containers\/|kubernetes\/)/,
];

const FILE_ENDING = /(?:\.(?:log|txt|json|jsonl|out|err)(?![a-z]).*|\.(?:gz|xz|zst|bz2))$/i;

/** What follows the program in a file's name is a host only if it looks like one, unlike `-old` or `-1.30`. */
const HOST_LIKE = /^[-_.]((?:[a-z\d]+-)*(?:cp|master|control-?plane|node|ip)-?\d[\w.-]*)$/;

function hintsInFile(file: string): NameHints {
  const named = programNamed(file);
  return { program: named?.program, host: HOST_LIKE.exec(named?.rest ?? "")?.[1] };
}

export function hintsInLocation(location: string): NameHints {
  const host = HOST_PATHS.map((path) => path.exec(location)?.[1]).find(Boolean);
  const inPod = POD_PATHS.map((path) => path.exec(location)?.groups).find(Boolean);
  const file = location.replace(/^.*[/:]/, "").replace(FILE_ENDING, "");
  const hints = inPod ? hintsInPod(inPod.pod, inPod.container) : hintsInFile(file);
  return { ...hints, host: hints.host ?? host };
}

/**
 * Folders that lie side by side and hold logs of the same names are hosts, as in `cp1/etcd.log` and `cp2/etcd.log`.
 * Gives the host of a location.
 */
export function hostsByFolder(locations: readonly string[]): (location: string) => string | undefined {
  const shapes = locations.flatMap((location) => {
    const parts = location.split("/");
    const isOfProgram = programNamed(parts[parts.length - 1].replace(FILE_ENDING, ""));
    const depths = isOfProgram && !POD_PATHS.some((path) => path.test(location)) ? [...parts.keys()].slice(0, -1) : [];
    return depths.map((depth) => ({
      parent: parts
        .slice(0, depth)
        .map((part) => `${part}/`)
        .join(""),
      shape: parts.with(depth, "*").join("/"),
    }));
  });
  const repeated = [...groupBy(shapes, ({ shape }) => shape).values()].filter(({ length }) => length > 1);
  const parents = [...new Set(repeated.map(([{ parent }]) => parent))].sort((a, b) => b.length - a.length);
  return (location) => {
    const parent = parents.find((each) => location.startsWith(each) && location.includes("/", each.length));
    return parent === undefined ? undefined : location.slice(parent.length).split("/")[0] || undefined;
  };
}
