// Which files of a directory or a bundle are logs, and what to call them. A file that the user names is always read.

import { basename } from "node:path";
import { KLOG_STAMP } from "../../decode/header.ts";

/** The ending of a compressed file's name, as a pattern. */
export const COMPRESSED_ENDING = String.raw`\.(?:gz|xz|zst|bz2|lz4)`;

const NEVER_A_LOG = [
  new RegExp(
    `\\.(tmp|swp|ya?ml|toml|conf|ini|md|html?|svg|xml|sh|py|go|[jt]s|pem|crt|key)(${COMPRESSED_ENDING})?$`,
    "i",
  ),
  // must-gather: the times at which it ran, and the names of the audit logs
  /(must-gather|inspect).*\/timestamp$|logs_listing$/,
  // troubleshoot: why it could not collect something
  /-logs-errors\.log$/,
];

/** A sosreport holds much of a host's files and the output of hundreds of commands. Only these parts have logs. */
const IN_SOSREPORT =
  /(?:^|\/)sosreport-[^/]*\/(?!.*sosreport-[^/]*\/)(?=(?:sos_\w+|proc|sys|etc|usr|lib|run|boot|dev|var)\/|[^/.]+$)(.*)/;
const SOSREPORT_LOGS =
  /^(var\/(.*\/)?logs?\/|var\/.*\.log|sos_strings\/|sos_commands\/.*(journalctl_--no-pager|\/dmesg$|_logs_|_get_.*(pods|events)))/;

const LOG_NAME = /(^|[._-])logs?([._-]|$)(?!json|csv)/i;
const CLOCK = /\d\d:\d\d:\d\d/;
/** The start of a line that only a log has: klog's header, or the kernel's uptime. */
const LOG_LINE = new RegExp(String.raw`${KLOG_STAMP}|^\[ *\d+\.\d{6}\]`, "m");
/** The output of other commands mentions a time here and there. */
const LEAST_TIMED_SHARE = 0.1;
/** kind saves the output of `crictl images` as images.log. */
const IMAGE_TABLE = /^IMAGE +TAG /;

const JSON_DOCUMENT = /^\s*(\{\s*["}]|\[\s*[{"\]])/;
const JSON_RECORD = /"(@?message|msg|log|log_s|line|textPayload|jsonPayload|protoPayload|auditID)"\s*:/i;
const KUBERNETES_OBJECT = /"apiVersion"\s*:\s*"(?!audit)/;
/** Pods and events are evidence. The first `kind` is the listing's own or, from kubectl, its first item's. */
const EVIDENCE_KIND = /^(Pod|Event)(List)?$/;
const NO_ITEMS = /"items"\s*:\s*(\[\s*\]|null)/;

/** A YAML listing names its kind last, so it is known by its name. must-gather's file for each pod would repeat it. */
const YAML_LISTING = /(pods|events)\.ya?ml$/i;
const YAML_ITEMS = /^items:\r?\n *- /m;

export const hasLogName = (path: string): boolean => LOG_NAME.test(basename(path));

export const mentionsTime = (text: string): boolean => CLOCK.test(text) || /"ts":\d/.test(text);

export function isRuledOutByPath(path: string): boolean {
  if (YAML_LISTING.test(path)) return false;
  const inSosreport = IN_SOSREPORT.exec(path)?.[1];
  return (
    NEVER_A_LOG.some((name) => name.test(path)) || (inSosreport !== undefined && !SOSREPORT_LOGS.test(inSosreport))
  );
}

function isEvidence(path: string, sample: string): boolean {
  const kind = /"kind"\s*:\s*"(?!List")(\w+)"/.exec(sample)?.[1] ?? "";
  // A cluster-info dump in one file begins with its nodes.
  if (kind === "NodeList") return !/^nodes?\b/.test(basename(path));
  return EVIDENCE_KIND.test(kind) && !NO_ITEMS.test(sample);
}

/** Judges a file that its path does not rule out, by its name and its first few thousand characters. */
export function seemsALog(path: string, sample: string): boolean {
  if (YAML_LISTING.test(path)) return YAML_ITEMS.test(sample);
  if (hasLogName(path)) return !IMAGE_TABLE.test(sample);
  if (sample.includes("__REALTIME_TIMESTAMP")) return true;
  if (JSON_DOCUMENT.test(sample)) {
    if (sample.includes('"auditID"') || isEvidence(path, sample)) return true;
    return JSON_RECORD.test(sample) && !KUBERNETES_OBJECT.test(sample);
  }
  if (LOG_LINE.test(sample)) return true;
  const lines = sample.match(/.+/g) ?? [];
  return lines.filter(mentionsTime).length > lines.length * LEAST_TIMED_SHARE;
}

/** Paths whose last part says little, such as `current.log`, each with better names for the log, shortest first. */
const TELLING_NAMES: readonly (readonly [RegExp, ...string[]])[] = [
  // /var/log/containers/POD_NAMESPACE_CONTAINER-ID.log
  [/^(?:.*\/)?([^/_]+)_[^/_]+_([^/_]+)-([\da-f]{6})[\da-f]{58}\.log$/, "$1", "$1/$2", "$1/$2-$3"],
  // /var/log/pods/NAMESPACE_POD_UID/CONTAINER
  [/^(?:.*\/)?[^/_]+_([^/_]+)_[\da-f-]{32,36}\/([^/]+)$/, "$1", "$1/$2"],
  // must-gather: pods/POD/CONTAINER/CONTAINER/logs/current.log
  [/^.*\/([^/]+)\/([^/]+)\/\2\/logs\/current\.log$/, "$1", "$1/$2"],
  [/^.*\/([^/]+)\/([^/]+)\/\2\/logs\/(previous|rotated)[^/]*(\/.*)?$/, "$1/$3", "$1/$2/$3"],
  // cluster-info dump: NAMESPACE/POD/logs.txt
  [/^.*\/([^/]+)\/([^/]+-[^/]+)\/logs\.txt$/, "$2", "$1/$2"],
  // troubleshoot: pods/logs/NAMESPACE/POD/CONTAINER.log
  [/^.*\/pods\/logs\/[^/]+\/([^/]+)\/([^/]+)\.log$/, "$1/$2"],
  // Talos: NODE/service-logs/etcd.log, NODE/kubernetes-logs/kube-system/kube-apiserver.log
  [/^(?:.*\/)?([^/]+)\/(?:service-logs|kubernetes-logs\/[^/]+)\/([^/]+)\.log$/, "$1/$2"],
  // sosreport names a file after the command that made it.
  [/^.*\/podlogs\/([^/]+)\/[^/]*_-c_([^/]+)$/, "$1", "$1/$2"],
  [/^.*\/journalctl_--no-pager_--unit_([^/]+)$/, "journal/$1"],
  [/^.*\/journalctl_--no-pager[^/]*$/, "journal"],
];

export function tellingNames(path: string): string[] {
  const [pattern, ...names] = TELLING_NAMES.find(([shape]) => shape.test(path)) ?? [];
  return pattern ? names.map((name) => path.replace(pattern, name)) : [];
}
