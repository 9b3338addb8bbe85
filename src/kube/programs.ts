// The programs of a control plane, and how to tell which of them wrote a log.
import { MINUTE, SECOND } from "../util/time.ts";

/** One program on one host. Either is null where nothing tells. */
export type Instance = { program: string | null; host: string | null };

/** A log engine that holds several clusters gives hosts such as `cp1@prod`. */
export const clusterOf = ({ host }: Instance): string | undefined => host?.split("@")[1];

type Program = {
  name: string;
  /** How its pods, units and files are named. */
  named: RegExp;
  /** Text that only its log has. */
  sign?: RegExp;
  /** It runs several of the others in one process. */
  isCombined?: true;
  /** For this long after it begins to serve, its errors are those of a start. */
  warmUpMs?: number;
  /** A start that takes longer than this is trouble in itself. A minute, unless given. */
  longestStartMs?: number;
};

export const API_SERVER = "kube-apiserver";
export const ETCD = "etcd";
/** Several programs in one log, with no word of what joined them. */
const SEVERAL = "kubernetes";

const sourceFiles = (stems: string, more: string): RegExp =>
  new RegExp(String.raw`[ /"](?:${stems.trim().split(/\s+/).join("|")})\.go:\d+[\]"]|${more}`);

const PROGRAMS: readonly Program[] = [
  {
    name: API_SERVER,
    named: /^(?:kube-?)?api-?server(?:-audit)?|^audit/,
    sign: sourceFiles(
      `storage_rbac storage_scheduling alloc handler_proxy (?:remote_|local_)?available_controller crd_finalizer
      autoregister_controller crdregistration_controller cluster_authentication_trust_controller repairip`,
      String.raw`"apiVersion":"audit\.k8s\.io|FLAG: --etcd-servers=|external host was not specified|Resetting endpoints for master`,
    ),
    warmUpMs: 3 * SECOND,
  },
  {
    name: "kube-controller-manager",
    named: /^(?:kube-?)?controller-manager/,
    sign: sourceFiles(
      `controllermanager garbagecollector replica_set node_lifecycle_controller deployment_controller range_allocator
      resource_quota_controller namespace_controller job_controller`,
      "FLAG: --allocate-node-cidrs=|leader lease kube-system/kube-controller-manager",
    ),
    warmUpMs: 10 * SECOND,
  },
  {
    name: "kube-scheduler",
    named: /^(?:(?:openshift-)?kube-?)?scheduler/,
    sign: sourceFiles(
      "schedule_one scheduling_queue generic_scheduler",
      "Starting Kubernetes Scheduler|leader lease kube-system/kube-scheduler",
    ),
    warmUpMs: 10 * SECOND,
  },
  {
    name: "kubelet",
    named: /^(?:kubelet|kubenswrapper)/,
    sign: sourceFiles(
      String.raw`kubelet(?:_\w+)? pod_workers kuberuntime_\w+ reconciler_common eviction_manager container_manager\w*`,
      '"Kubelet version"|failed to run Kubelet',
    ),
    warmUpMs: 30 * SECOND,
  },
  {
    name: ETCD,
    named: /^etcd(?:-member|-server|-container)?(?!-(?:operator|guard|backup|manager|metrics|readyz|ensure|resources))/,
    sign: /"caller":"(?:etcdserver|etcdmain|mvcc|embed|rafthttp|wal|v3rpc|etcdhttp)\/| [INWEC] \| (?:etcdserver|etcdmain|mvcc|embed|rafthttp|wal)\b/,
    warmUpMs: 5 * SECOND,
  },
  {
    name: "k3s",
    named: /^k3s(?:-agent|-server)?/,
    sign: /msg="Starting k3s |\/var\/lib\/rancher\/k3s\/|Version: v[\d.]+[+-]k3s/,
    isCombined: true,
    warmUpMs: 30 * SECOND,
  },
  { name: "kubelite", named: /^(?:microk8s\.daemon-)?kubelite/, isCombined: true, warmUpMs: 30 * SECOND },
  { name: SEVERAL, named: /^(?:hyperkube|localkube|microshift)/, isCombined: true, warmUpMs: 30 * SECOND },
  {
    name: "rke2",
    named: /^rke2(?:-server|-agent)?$/,
    sign: /msg="Starting rke2 /,
    warmUpMs: 30 * SECOND,
    // It pulls the images of etcd and the API server, and waits for both.
    longestStartMs: 5 * MINUTE,
  },
  { name: "k0s", named: /^k0s(?:controller|worker)?$/, warmUpMs: 30 * SECOND },
  { name: "konnectivity", named: /^konnectivity(?:-server)?(?!-agent)/ },
  { name: "k8s-dqlite", named: /^k8s-dqlite/ },
  { name: "kernel", named: /^(?:kernel|dmesg|kern)$/ },
  { name: "systemd", named: /^systemd$/ },
];

/** Any server that is built on the API server's libraries logs from these files. */
const WEAK_SERVER_SIGN = sourceFiles(
  "cacher dispatcher apf_controller writers wrap finisher",
  "quota admission added|apiserver received an error|Unable to authenticate the request|etcd3|\\.go:\\d+\\] [^\\n]{0,60}createTransport[^\\n]{0,80}:2379",
);

const programOf = (name: string | null): Program | undefined => PROGRAMS.find((program) => program.name === name);

/** A log that tells nothing of its program is taken to be the control plane's. */
export const isControlPlane = (program: string | null): boolean => program === null || programOf(program) !== undefined;

export const isCombined = (program: string | null): boolean => Boolean(programOf(program)?.isCombined);

/** Whether a program's lines may be an API server's. */
export const hasApiServer = (program: string | null): boolean =>
  program === null || program === API_SERVER || isCombined(program);

export const warmUpMsOf = (program: string | null): number => programOf(program ?? API_SERVER)?.warmUpMs ?? 0;

export const longestStartMsOf = (program: string | null): number => programOf(program)?.longestStartMs ?? MINUTE;

/** What snaps and systemd put round a program's name. */
const UNIT_DRESS = /^snap\.|microk8s\.daemon-|\.service$|\.daemon(?=\.|$)/g;

/** The program that a pod, container, unit or file is named after, and what follows in the name. */
export function programNamed(name: string): { program: string; rest: string } | undefined {
  const bare = name.toLowerCase().replace(UNIT_DRESS, "");
  for (const { name: program, named } of PROGRAMS) {
    const rest = bare.replace(named, "");
    const isHelper = /^-(?:operator|guard|cert-|check-|insecure-|recovery-|proxy)/.test(rest);
    if (rest !== bare && /^(?:$|[-_.\d])/.test(rest) && !isHelper) return { program, rest };
  }
  return undefined;
}

const WEAK = "server library";

/** What a piece of a log shows of its program. `programOfLog` takes all that its pieces showed. */
export const signsIn = (text: string): string[] => [
  ...PROGRAMS.filter(({ sign }) => sign?.test(text)).map(({ name }) => name),
  ...(WEAK_SERVER_SIGN.test(text) ? [WEAK] : []),
];

/**
 * What a log says decides, and its name settles what that leaves open. `workload` is the name of a pod or unit that is
 * no part of a control plane.
 */
export function programOfLog(signs: ReadonlySet<string>, named?: string, workload?: string): string | null {
  if (named && (isCombined(named) || ["kernel", "systemd", "rke2", "k0s"].includes(named))) return named;
  const own = PROGRAMS.map(({ name }) => name).filter((name) => signs.has(name) && name !== "k3s");
  if (own.length === 1 && own[0] === named) return named;
  if (signs.has("k3s") && (own.length || !(named ?? workload))) return "k3s";
  if (own.length > 1) return own.includes("rke2") ? "rke2" : SEVERAL;
  // Operators and add-ons have files of the same names as the controller manager's.
  if (own.length && (!workload || own[0] === API_SERVER || own[0] === ETCD || own[0] === "kubelet")) return own[0];
  // A file is often named after the trouble, and etcd itself does not log as its clients do.
  if (named === ETCD && signs.has(WEAK)) return API_SERVER;
  return named ?? workload ?? (signs.has(WEAK) ? API_SERVER : null);
}
