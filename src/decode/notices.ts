// Lines that a tool adds to the logs that it gathers. They are no events.
import { DAY, readDated } from "../util/time.ts";
import type { Writer } from "./origin.ts";

const HALF_YEAR = 182 * DAY;

export type Notice = {
  name: string;
  /** A message may quote a notice. So inside a record one counts only if the same tool has written one before. */
  tool: string;
  /** It is too particular to be quoted, and counts anywhere. */
  isSure?: true;
  pattern: RegExp;
  /** A section holds the lines of one writer. The pattern's groups, named as in `Writer`, say which. */
  section?: "start" | "end";
  /** The writer, where the heading calls it something else. */
  writer?: Writer;
  /** What to tell the user, if the notice says that text was left out. */
  loss?: string;
  sample: string;
};

export const NOTICES: readonly Notice[] = [
  {
    name: "journalctl, the span of the journal",
    tool: "journalctl",
    pattern: /^(?:\* )?-- (?:Logs begin|Journal begins) at .{1,120} --$/,
    sample: "-- Logs begin at Wed 2026-03-04 09:00:00 UTC, end at Wed 2026-03-04 11:00:00 UTC. --",
  },
  {
    name: "journalctl, between boots",
    tool: "journalctl",
    pattern: /^-- (?:Boot [\da-f]{1,32}|Reboot|No entries) --$/,
    sample: "-- Boot 5c9d706103f24b46078b2dda499bbb21 --",
  },
  {
    name: "journalctl and systemctl, after shortening lines",
    tool: "journalctl",
    pattern: /^Hint: Some lines were ellipsized, use -l to show in full\.$/,
    loss: "some lines were shortened before they were saved; save them again with --full",
    sample: "Hint: Some lines were ellipsized, use -l to show in full.",
  },
  {
    name: "a spreadsheet, above a table's heading",
    tool: "spreadsheet",
    pattern: /^sep=[,;\t]$/,
    sample: "sep=;",
  },
  {
    name: "stern, as a container comes or goes",
    tool: "stern",
    pattern: /^[+-] (?:[\w.-]{1,253} ){1,2}\xe2\x80\xba [\w-]{1,63}$/,
    sample: "+ kube-apiserver-cp1 › kube-apiserver",
  },
  {
    name: "kubectl cluster-info dump, before a container's log",
    tool: "kubectl",
    isSure: true,
    pattern: /^==== START logs for container (?<container>\S{1,63}) of pod [^/ ]{1,63}\/(?<pod>\S{1,253}) ====$/,
    section: "start",
    sample: "==== START logs for container kube-apiserver of pod kube-system/kube-apiserver-cp1 ====",
  },
  {
    name: "kubectl cluster-info dump, after it",
    tool: "kubectl",
    isSure: true,
    pattern: /^==== END logs for container \S{1,63} of pod \S{1,320} ====$/,
    section: "end",
    sample: "==== END logs for container kube-apiserver of pod kube-system/kube-apiserver-cp1 ====",
  },
  {
    name: "minikube logs, before a container's log",
    tool: "tail",
    isSure: true,
    pattern: /^(?:\* )?==> (?<name>[\w-]{1,63} \["?[\da-f]{4,64}"?\]) <==$/,
    section: "start",
    sample: "==> kube-apiserver [9f2c] <==",
  },
  {
    name: "minikube logs, before the kernel's log",
    tool: "tail",
    pattern: /^(?:\* )?==> dmesg <==$/,
    section: "start",
    writer: { unit: "kernel" },
    sample: "==> dmesg <==",
  },
  {
    name: "minikube logs, before its own log",
    tool: "tail",
    pattern: /^(?:\* )?==> Last Start <==$/,
    section: "start",
    writer: { unit: "minikube" },
    sample: "==> Last Start <==",
  },
  {
    name: "minikube's other sections, and tail of several files",
    tool: "tail",
    pattern: /^(?:\* )?==> (?<name>.{1,1000}) <==$/,
    section: "start",
    sample: "==> kubelet <==",
  },
];

/** Rules out nearly every line at once. `*` begins each line in older releases of minikube. */
const FIRST_CHARACTERS = new Set(["*", ...NOTICES.map(({ sample }) => sample[0])]);

export function findNotice(line: string): Notice | undefined {
  return FIRST_CHARACTERS.has(line[0]) ? NOTICES.find(({ pattern }) => pattern.test(line)) : undefined;
}

/** The middle of the dates in a notice, which is nearest to whatever lies between them. */
export function dateOfNotice(line: string): number | undefined {
  const dates = line.match(/\d{4}-\d\d-\d\d \d\d:\d\d:\d\d/g)?.map((date) => readDated(date)?.time ?? Number.NaN);
  if (!dates) return undefined;
  const last = dates[dates.length - 1];
  return last - Math.min((last - dates[0]) / 2, HALF_YEAR);
}
