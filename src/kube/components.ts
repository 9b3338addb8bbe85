// The part of a program that wrote a line, in an operator's words. Each program has a table in components/.
import { serverComponent } from "./components/api-server.ts";
import { CONTROLLER_MANAGER, KUBELET, SCHEDULER, SHARED } from "./components/clients.ts";
import { etcdComponent } from "./components/etcd.ts";
import type { ComponentTable } from "./components/table.ts";
import { hasApiServer } from "./programs.ts";

/** What a line says of where it comes from. `file` is the stem of `source`. */
export type LineOrigin = {
  readonly format: string;
  readonly severity: string;
  readonly source: string;
  readonly file: string;
  readonly body: string;
  readonly parts: { message: string; logger?: string } | undefined;
};

const BY_PROGRAM = new Map<string | null, ComponentTable>([
  ["kube-controller-manager", CONTROLLER_MANAGER],
  ["kube-scheduler", SCHEDULER],
  ["kubelet", KUBELET],
]);

/** These run several programs in one process, or beside a log of their own. */
const DISTRIBUTIONS = new Set<string | null>(["k3s", "rke2", "k0s", "kubelite"]);

/** Go's runtime and common helpers, which log for whoever called them. */
const HELPER =
  /^(?:asm_\w+|proc|panic|runtime|wait|backoff|loop|value|once|sync|k?logs?|logging|utils?|helpers?|common|\W.*)$/;
/** Names that many packages use, and that so mean nothing unless the program is known. */
const AMBIGUOUS = /^(?:config|controller|core|factory|file|generic|handlers|manager|scope|transport|update|worker)$/;

const ANY_CLIENT: ComponentTable = new Map(
  [...BY_PROGRAM.values()]
    .flatMap((table) => [...table])
    .filter(([file]) => !HELPER.test(file) && !AMBIGUOUS.test(file)),
);

const CONTROLLER_NAME = / logger="([a-z-]+)-controller"/;

function klogComponent(program: string | null, { file, body }: LineOrigin): string | undefined {
  const isMixed = program === null || DISTRIBUTIONS.has(program);
  const table = isMixed ? ANY_CLIENT : BY_PROGRAM.get(program);
  const known = table?.get(file) ?? SHARED.get(file);
  if (known) return known;
  const controller = table === CONTROLLER_MANAGER ? CONTROLLER_NAME.exec(body)?.[1] : undefined;
  return controller ?? (file && !HELPER.test(file) ? file : undefined);
}

/** With no entry in a table, the source file's stem or the logger's name stands in. */
export function componentOf(program: string | null, line: LineOrigin): string | undefined {
  const { format, source, file, body, parts } = line;
  if (program === "kernel" || program === "systemd") return program;
  if (format === "kernel" || format === "e2e") return format;
  const mayHaveEtcd = program === "etcd" || program === null || DISTRIBUTIONS.has(program);
  if (parts && mayHaveEtcd && (format === "zap" || format === "go") && parts.logger !== "etcd-client") {
    const component = etcdComponent(source, parts.message, parts.logger);
    if (component) return component;
  }
  const isTrouble = line.severity !== "info" || format !== "klog";
  const ofServer = hasApiServer(program) ? serverComponent(file, body, isTrouble) : undefined;
  if (ofServer) return ofServer;
  if (format === "logrus" && !file) return mayHaveEtcd ? "supervisor" : undefined;
  return klogComponent(program, line) ?? parts?.logger;
}
