// The part of a program that wrote a line, in an operator's words. Each program has a table in components/.
import { serverComponent } from "./components/api-server.ts";
import { CONTROLLER_MANAGER, KUBELET, SCHEDULER, SHARED } from "./components/clients.ts";
import { etcdComponent } from "./components/etcd.ts";
import type { ComponentTable } from "./components/table.ts";
import { ETCD, hasApiServer, isCombined } from "./programs.ts";

/** The parts of a record that tell its component. `file` is the stem of `source`. */
type LogLine = {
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

/** Whether a line may be any program's. rke2 and k0s pass on lines of the programs that they start. */
const isMixed = (program: string | null): boolean =>
  program === null || program === "rke2" || program === "k0s" || isCombined(program);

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

function clientComponent(program: string | null, { file, body }: LogLine): string | undefined {
  const table = isMixed(program) ? ANY_CLIENT : BY_PROGRAM.get(program);
  const known = table?.get(file) ?? SHARED.get(file);
  if (known) return known;
  const controller = table === CONTROLLER_MANAGER ? CONTROLLER_NAME.exec(body)?.[1] : undefined;
  return controller ?? (file && !HELPER.test(file) ? file : undefined);
}

/** For the formats that are not klog's, as text or as JSON. */
function foreignComponent(program: string | null, { format, source, parts }: LogLine): string | undefined {
  if (program === "kernel" || program === "systemd") return program;
  if (format === "kernel" || format === "e2e") return format;
  const mayBeEtcd = (format === "zap" || format === "go") && (program === ETCD || isMixed(program));
  return parts && mayBeEtcd ? etcdComponent(source, parts.message, parts.logger) : undefined;
}

/** With no entry in a table, the source file's stem or the logger's name stands in. */
export function componentOf(program: string | null, line: LogLine): string | undefined {
  const { format, file, body } = line;
  const isKlog = format === "klog";
  return (
    (isKlog ? undefined : foreignComponent(program, line)) ??
    (hasApiServer(program) ? serverComponent(file, body, !isKlog || line.severity !== "info") : undefined) ??
    clientComponent(program, line) ??
    line.parts?.logger ??
    (format === "logrus" && (isMixed(program) || hasApiServer(program)) ? "supervisor" : undefined)
  );
}
