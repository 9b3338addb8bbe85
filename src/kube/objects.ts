// How people name an API object: `deployments/shop/cart`, `deploy/shop/cart`, `nodes/cp1`.

/** Without a `group` it is the resource of any group, and without a `namespace` the object of any namespace. */
export type ObjectName = { resource: string; group?: string; namespace?: string; name: string };

/** kubectl's short names. */
const SHORT_NAMES = new Map(
  Object.entries({
    cj: "cronjobs",
    cm: "configmaps",
    crd: "customresourcedefinitions",
    crds: "customresourcedefinitions",
    csr: "certificatesigningrequests",
    deploy: "deployments",
    ds: "daemonsets",
    ep: "endpoints",
    hpa: "horizontalpodautoscalers",
    ing: "ingresses",
    limits: "limitranges",
    netpol: "networkpolicies",
    no: "nodes",
    ns: "namespaces",
    pc: "priorityclasses",
    pdb: "poddisruptionbudgets",
    po: "pods",
    pv: "persistentvolumes",
    pvc: "persistentvolumeclaims",
    quota: "resourcequotas",
    rc: "replicationcontrollers",
    rs: "replicasets",
    sa: "serviceaccounts",
    sc: "storageclasses",
    sts: "statefulsets",
    svc: "services",
  }),
);

/** Whether `typed` is this resource: as it is, in the singular or by its short name. */
export const isResourceNamed = (resource: string | null, typed: string): boolean =>
  [typed, `${typed}s`, `${typed}es`, typed.replace(/y$/, "ies"), SHORT_NAMES.get(typed)].includes(resource ?? "");

/** Reads `RESOURCE[.GROUP]/[NAMESPACE/]NAME`. */
export function readObjectName(text: string): ObjectName | undefined {
  const [, resource, group, namespace, name] = /^([^/.]+)(?:\.([^/]+))?\/(?:([^/]+)\/)?([^/]+)$/.exec(text) ?? [];
  return name ? { resource: resource.toLowerCase(), group: group?.toLowerCase(), namespace, name } : undefined;
}

export const writeObjectName = ({ resource, group, namespace, name }: ObjectName): string =>
  [group ? `${resource}.${group}` : resource, namespace, name].filter(Boolean).join("/");
