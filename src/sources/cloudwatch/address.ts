// `eks://CLUSTER[/PROGRAM]`, and the names that EKS gives to a cluster's logs.

import { UserError } from "../../util/errors.ts";
import { shellWord } from "../../util/shell.ts";
import type { AwsChoice } from "./setup.ts";

/** A stream is named `stream`, a dash and the id of its host. `type` is the name under which it is turned on. */
export type EksLog = { name: string; stream: string; type: string };

/** The first that fits a stream is taken, as the server's prefix also begins the audit log's. */
const EKS_LOGS: readonly EksLog[] = [
  { name: "audit", stream: "kube-apiserver-audit", type: "audit" },
  { name: "kube-apiserver", stream: "kube-apiserver", type: "api" },
  { name: "kube-controller-manager", stream: "kube-controller-manager", type: "controllerManager" },
  { name: "cloud-controller-manager", stream: "cloud-controller-manager", type: "controllerManager" },
  { name: "kube-scheduler", stream: "kube-scheduler", type: "scheduler" },
  { name: "authenticator", stream: "authenticator", type: "authenticator" },
];

export const [AUDIT_LOG, SERVER_LOG] = EKS_LOGS;

export const logOfStream = (name: string): EksLog | undefined =>
  EKS_LOGS.find(({ stream }) => name.startsWith(`${stream}-`));

export type EksAddress = AwsChoice & { cluster: string; log?: EksLog };

const ADDRESS = /^eks:\/\/([A-Za-z\d][\w-]*)(?:\/([^/?]*)\/?)?(?:\?(.*))?$/;

function logNamed(program: string): EksLog {
  const isNamed = ({ name, type }: EksLog): boolean => [name, name.replace("kube-", ""), type].includes(program);
  const log = EKS_LOGS.find(isNamed);
  if (log) return log;
  throw new UserError(`EKS has no log of ${program}: there is ${EKS_LOGS.map(({ name }) => name).join(", ")}`);
}

export function parseEksAddress(address: string): EksAddress {
  const [, cluster, program, query] = ADDRESS.exec(address) ?? [];
  const { region, profile, ...others } = Object.fromEntries(new URLSearchParams(query));
  if (!cluster || Object.keys(others).length > 0) {
    throw new UserError(`${address} is not of the form eks://CLUSTER[/PROGRAM][?region=…&profile=…]`);
  }
  return { cluster, log: program ? logNamed(program) : undefined, region, profile };
}

export const groupNameOf = ({ cluster }: EksAddress): string => `/aws/eks/${cluster}/cluster`;

/** The command that turns on the address's log, or all of them. */
export function enableCommand({ cluster, log, profile }: EksAddress, region: string): string {
  const types = [...new Set((log ? [log] : EKS_LOGS).map(({ type }) => type))];
  const logging = JSON.stringify({ clusterLogging: [{ types, enabled: true }] });
  const flags = [
    "--name",
    cluster,
    "--region",
    region,
    ...(profile ? ["--profile", profile] : []),
    "--logging",
    logging,
  ];
  return `aws eks update-cluster-config ${flags.map(shellWord).join(" ")}`;
}
