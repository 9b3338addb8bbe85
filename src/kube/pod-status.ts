// What the API says of pods and of cluster events, as one-line records in zap's form, so that it is read like a log.
import { asObject, asText, type JsonObject } from "../util/json.ts";

const CONTAINER_LISTS = ["initContainerStatuses", "containerStatuses"];

const listAt = (object: JsonObject, key: string): JsonObject[] => {
  const list = object[key];
  return Array.isArray(list) ? list.map(asObject) : [];
};

const nameOf = ({ namespace, name }: JsonObject): string => [asText(namespace), asText(name)].filter(Boolean).join("/");

const zapLine = (isWarning: boolean, ts: string | undefined, logger: string, msg: string, fields: JsonObject): string =>
  JSON.stringify({ level: isWarning ? "warn" : "info", ts: ts ?? null, logger, msg, ...fields });

/** A waiting state has no time. It began when the last run ended or, before any run, when the pod started. */
function waitingSince(pod: JsonObject, container: JsonObject): string | undefined {
  const lastRun = asObject(asObject(container.lastState).terminated);
  return (
    asText(lastRun.finishedAt) ??
    asText(asObject(pod.status).startTime) ??
    asText(asObject(pod.metadata).creationTimestamp)
  );
}

function containerLines(pod: JsonObject, container: JsonObject): string[] {
  const where = { pod: nameOf(asObject(pod.metadata)), container: container.name, node: asObject(pod.spec).nodeName };
  const { restartCount } = container;
  const lines: string[] = [];
  for (const { terminated } of [container.lastState, container.state].map(asObject)) {
    if (!terminated) continue;
    const { finishedAt, startedAt, reason, exitCode } = asObject(terminated);
    const ts = asText(finishedAt) ?? asText(startedAt) ?? waitingSince(pod, container);
    const fields = { ...where, reason, exitCode, restartCount };
    lines.push(zapLine(exitCode !== 0, ts, "pod-status", "Container terminated", fields));
  }
  const { reason } = asObject(asObject(container.state).waiting);
  if (asText(reason)) {
    const fields = { ...where, reason, restartCount };
    lines.push(zapLine(true, waitingSince(pod, container), "pod-status", "Container waiting", fields));
  }
  return lines;
}

/** A line, with no newline, for each container's last and present termination, and for each that waits for a reason. */
export function podStatusLines(pod: unknown): string[] {
  const object = asObject(pod);
  const containers = CONTAINER_LISTS.flatMap((key) => listAt(asObject(object.status), key));
  return containers.flatMap((container) => containerLines(object, container));
}

/** The line for an Event of the core group or of `events.k8s.io`, which names the same fields otherwise. */
export function clusterEventLine(event: JsonObject): string {
  const series = asObject(event.series);
  const object = asObject(event.involvedObject ?? event.regarding);
  const ts = [
    series.lastObservedTime,
    event.lastTimestamp,
    event.deprecatedLastTimestamp,
    event.eventTime,
    event.firstTimestamp,
    asObject(event.metadata).creationTimestamp,
  ].find(asText);
  const { host } = asObject(event.source ?? event.deprecatedSource);
  const isKubelets = (event.reportingComponent ?? event.reportingController) === "kubelet";
  return zapLine(event.type === "Warning", asText(ts), "cluster-event", asText(event.message ?? event.note) ?? "", {
    reason: event.reason,
    kind: object.kind,
    object: nameOf(object),
    node: asText(host) ?? (isKubelets ? asText(event.reportingInstance) : undefined),
    count: series.count ?? event.count ?? event.deprecatedCount ?? 1,
  });
}
