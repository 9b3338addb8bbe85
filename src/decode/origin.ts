// An origin is the name that users know a line's writer by: a pod, `pod:container`, `host/unit`, `host/` or a unit.

/** What a wrapper says of the writer. A `name` is an origin as it stands. */
export type Writer = Partial<Record<"name" | "pod" | "container" | "host" | "unit", string>>;

/** `journalctl -o with-unit` shows systemd's own lines under the name of its scope. */
const unitName = (unit: string): string => (unit === "init.scope" ? "systemd" : unit.replace(/\.service$/, ""));

/** `outer` is the origin that the wrappers further out gave. It lends its host to a unit that has none. */
export function originOf({ name, pod, container, host, unit }: Writer, outer: string): string {
  if (name) return name;
  // A static pod is named after its main container, as `etcd-cp1` is after `etcd`.
  if (pod) return !container || `${pod}-`.startsWith(`${container}-`) ? pod : `${pod}:${container}`;
  const program = unit ? unitName(unit) : container;
  // Without its slash, a host would be taken for a pod.
  if (!program) return host ? `${host}/` : outer;
  const machine = host || outer.slice(0, Math.max(0, outer.indexOf("/")));
  return machine ? `${machine}/${program}` : program;
}

/** systemd and the kernel write no headers, and each of their lines is a record. */
export const writesOneLineRecords = (origin: string): boolean => /(?:^|\/)(?:systemd|kernel)$/.test(origin);
