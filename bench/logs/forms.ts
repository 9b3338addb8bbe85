// The ways in which one entry can reach a file.

import { dayMonthYear, type Entry, isoTime, type Message } from "./entry.ts";

/** Is also given the entry as klog writes it, which most forms wrap. Gives "" for an entry that the form leaves out. */
type Render = (klog: string, entry: Entry) => string;

const AUDIT_VERBS: Record<string, string> = { POST: "create", PUT: "update" };

function klogMessage({ text, fields }: Message): string {
  if (!fields) return text;
  let line = `"${text}"`;
  for (const key in fields) {
    const value = fields[key];
    if (typeof value === "object") line += ` ${key}="${value.namespace}/${value.name}"`;
    else if (typeof value !== "string") line += ` ${key}=${value}`;
    else if (value.includes("\n")) line += ` ${key}=<\n\t${value.replaceAll("\n", "\n\t")}\n >`;
    else line += ` ${key}=${JSON.stringify(value)}`;
  }
  return line;
}

/** An entry as klog writes it, without the last newline. */
export function klogText({ at, message }: Entry): string {
  const time = isoTime(at);
  const header = `${message.severity[0].toUpperCase()}${time.slice(5, 7)}${time.slice(8, 10)} ${time.slice(11, 26)}`;
  return `${header}       1 ${message.source}] ${klogMessage(message)}`;
}

const eachLine =
  (wrap: (line: string, at: number) => string): Render =>
  (klog, { at }) =>
    klog
      .split("\n")
      .map((line) => `${wrap(line, at)}\n`)
      .join("");

const json: Render = (_, { at, message: { severity, source, text, fields } }) => {
  const v = severity === "error" ? undefined : 0;
  return `${JSON.stringify({ ts: at / 1000, caller: `apiserver/${source}`, msg: text, v, ...fields })}\n`;
};

const audit: Render = (_, { at, message: { request } }) => {
  if (!request) return "";
  const { resource, namespace, name } = request;
  const record = {
    kind: "Event",
    apiVersion: "audit.k8s.io/v1",
    level: "Metadata",
    auditID: request.auditId,
    stage: "ResponseComplete",
    requestURI: request.url,
    verb: AUDIT_VERBS[request.verb] ?? request.verb.toLowerCase(),
    user: { username: request.agent.split("/")[0], groups: ["system:authenticated"] },
    sourceIPs: [request.client],
    userAgent: request.agent,
    objectRef: { resource, namespace, name: name || undefined, apiVersion: "v1" },
    responseStatus: { metadata: {}, code: request.code ?? 200 },
    requestReceivedTimestamp: isoTime(at - Math.round(request.tookMs * 1000)),
    stageTimestamp: isoTime(at),
    annotations: { "authorization.k8s.io/decision": "allow", "authorization.k8s.io/reason": "" },
  };
  return `${JSON.stringify(record)}\n`;
};

export const FORMS = {
  klog: (klog) => `${klog}\n`,
  collapsed: (klog) => `${klog.replace(/\s{2,}|\n/g, " ")} `,
  cri: eachLine((line, at) => `${isoTime(at)} stderr F ${line}`),
  docker: eachLine((line, at) => JSON.stringify({ log: `${line}\n`, stream: "stderr", time: isoTime(at) })),
  journald: eachLine((line, at) => {
    const [day, month] = dayMonthYear(at).split("-");
    return `${month} ${day} ${isoTime(at).slice(11, 19)} cp1 kube-apiserver[812]: ${line.replaceAll("\t", "        ")}`;
  }),
  json,
  audit,
} satisfies Record<string, Render>;

export type Form = keyof typeof FORMS;
