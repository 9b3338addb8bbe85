// Which program wrote a log. The others reuse the API server's file names for other things.

export const API_SERVER = "kube-apiserver";

/** Whether a program's lines may be an API server's. A log that tells nothing is taken to be one. */
export const hasApiServer = (program: string | null): boolean => program === null || program === API_SERVER;

/** Source files that only one program has. */
const TELLTALES: readonly (readonly [string, RegExp])[] = [
  [API_SERVER, /\b(?:genericapiserver|dispatcher|apf_controller|cacher|storage_rbac|alloc|handler_proxy)\.go:/],
  [
    "kubelet",
    /\b(?:kubelet\w*|pod_workers|kuberuntime_\w+|reconciler_common|eviction_manager|container_manager\w*)\.go:/,
  ],
  [
    "kube-controller-manager",
    /\b(?:controllermanager|garbagecollector|replica_set|node_lifecycle_controller|deployment_controller)\.go:/,
  ],
  ["kube-scheduler", /\b(?:schedule_one|scheduler|scheduling_queue|eventhandlers)\.go:|Kubernetes Scheduler/],
  ["kube-proxy", /\b(?:proxier|server_others)\.go:/],
  ["rke2", /level=\w+ msg="[^"]*rke2/],
  ["etcd", /"caller":"(?:etcdserver|etcdmain|mvcc|embed)\//],
];

/** k3s and MicroK8s run them all in one process, and count as the API server. */
export const programIn = (sample: string): string | undefined => TELLTALES.find(([, sign]) => sign.test(sample))?.[0];

/** The program that a pod or a systemd unit is named after. */
export const programNamed = (origin: string): string | undefined =>
  TELLTALES.find(([program]) => origin.includes(program))?.[0];
