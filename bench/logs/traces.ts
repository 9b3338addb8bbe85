// Slow requests, in the nested form that Kubernetes prints from 1.26 on.

import type { Cluster, Kind } from "./cluster.ts";
import { dayMonthYear, info, isoTime, type Message, type Request } from "./entry.ts";

type Slow = { request: Request; kind: Kind; totalMs: number; clock: (msAfterStart: number) => string };
type Shape = { name: string; verb: string; lines: (slow: Slow) => string[] };

const storageFields = ({ request, kind }: Slow): string =>
  `audit-id:${request.auditId},key:/${kind.resource}/${request.namespace}${request.name && `/${request.name}`}`;

function storageWrite(span: string, step: string, slow: Slow): string[] {
  const { kind, totalMs, clock } = slow;
  return [
    `["${span}" ${storageFields(slow)},type:${kind.type},resource:${kind.resource} ${totalMs - 1}ms (${clock(1)})`,
    ` ---"${step}" ${totalMs - 3}ms (${clock(totalMs - 1)})]`,
  ];
}

const update = (slow: Slow): string[] => storageWrite("GuaranteedUpdate etcd3", "Txn call completed", slow);

export const storageShapes: readonly Shape[] = [
  { name: "Update", verb: "PUT", lines: update },
  {
    name: "Get",
    verb: "GET",
    lines: ({ totalMs, clock }) => [`---"About to write a response" ${totalMs - 1}ms (${clock(totalMs - 1)})`],
  },
  {
    name: "Patch",
    verb: "PATCH",
    lines: (slow) => [
      ...update(slow),
      `---"Object stored in database" ${slow.totalMs - 2}ms (${slow.clock(slow.totalMs)})`,
    ],
  },
  {
    name: "List",
    verb: "LIST",
    lines: (slow) => {
      const fields = `${storageFields(slow)},resourceVersion:,resourceVersionMatch:,limit:500,continue:`;
      return [`["List(recursive=true) etcd3" ${fields} ${slow.totalMs}ms (${slow.clock(0)})]`];
    },
  },
  { name: "Create", verb: "POST", lines: (slow) => storageWrite("Create etcd3", "Txn call succeeded", slow) },
];

export const admissionShape = (webhook: string): Shape => ({
  name: "Create",
  verb: "POST",
  lines: ({ request, totalMs, clock }) => {
    const target = `resource:/v1, Resource=${request.resource},subresource:,operation:CREATE,UID:${request.auditId}`;
    return [
      `["Call validating webhook" configuration:policy,webhook:${webhook},${target} ${totalMs - 1}ms (${clock(1)})`,
      ` ---"Request completed" ${totalMs - 9}ms (${clock(totalMs - 8)})]`,
    ];
  },
});

export function trace(cluster: Cluster, shape: Shape, endsAt: number, totalMs: number): Message {
  const kind = cluster.kind();
  const request = cluster.request(shape.verb, kind);
  const startsAt = endsAt - totalMs * 1000;
  const clock = (msAfterStart: number): string => isoTime(startsAt + msAfterStart * 1000).slice(11, 23);
  const fields =
    `accept:application/json, */*,audit-id:${request.auditId},client:${request.client},protocol:HTTP/2.0,` +
    `resource:${request.resource},scope:${request.name ? "resource" : "namespace"},url:${request.url},` +
    `user-agent:${request.agent},verb:${request.verb}`;
  const tookMs = totalMs + cluster.between(1, 999) / 1000;
  const exact = tookMs < 1000 ? `${tookMs.toFixed(3)}ms` : `${(tookMs / 1000).toFixed(6)}s`;
  const lines = [
    `"${shape.name}" ${fields} (${dayMonthYear(startsAt)} ${clock(0)}) (total time: ${totalMs}ms):`,
    ...shape.lines({ request, kind, totalMs, clock }),
    `[${exact}] [${exact}] END`,
  ];
  const prefix = `Trace[${cluster.between(1, 2 ** 31 - 1)}]: `;
  const facts = { request: { ...request, tookMs }, namespace: request.namespace, isTrace: true };
  return info("trace.go:236", prefix + lines.join(`\n${prefix}`), facts);
}
