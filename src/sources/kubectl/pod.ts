// A pod as the API describes it, and what that says of one of its containers.

import { podStatusLines } from "../../kube/pod-status.ts";

type ContainerState = {
  running?: { startedAt?: string };
  waiting?: object;
  terminated?: { exitCode?: number; startedAt?: string; finishedAt?: string };
};
type ContainerStatus = { name: string; restartCount?: number; state?: ContainerState; lastState?: ContainerState };
type ContainerSpec = { name: string; restartPolicy?: string };

export type Pod = {
  metadata: { name: string; namespace: string; uid?: string; annotations?: Record<string, string> };
  spec: { containers: ContainerSpec[]; initContainers?: ContainerSpec[] };
  status?: { phase?: string; containerStatuses?: ContainerStatus[]; initContainerStatuses?: ContainerStatus[] };
};

/** A state as a line of the log, stamped as kubectl stamps them. Its key is the same in every snapshot. */
export type StateLine = { key: string; line: string };

const DEFAULT_CONTAINER = "kubectl.kubernetes.io/default-container";

export const podTitle = ({ metadata }: Pod): string => `${metadata.namespace}/${metadata.name}`;

export const containerNames = ({ spec }: Pod): string[] =>
  [...(spec.initContainers ?? []), ...spec.containers].map(({ name }) => name);

export const defaultContainer = (pod: Pod): string =>
  containerNames(pod).find((name) => name === pod.metadata.annotations?.[DEFAULT_CONTAINER]) ??
  pod.spec.containers[0].name;

/** One container of a pod, as it was when the pod was fetched. A run is one life of the container. */
export class ContainerSnapshot {
  private readonly status: ContainerStatus;

  constructor(
    readonly pod: Pod,
    readonly name: string,
  ) {
    const { containerStatuses = [], initContainerStatuses = [] } = pod.status ?? {};
    this.status = [...containerStatuses, ...initContainerStatuses].find((status) => status.name === name) ?? { name };
  }

  get restarts(): number {
    return this.status.restartCount ?? 0;
  }

  /** Identifies the newest run. */
  get runId(): string {
    return `${this.pod.metadata.uid}/${this.restarts}`;
  }

  /** The kubelet then serves the last run as both the current and the previous one. */
  get isWaiting(): boolean {
    return this.status.state?.waiting !== undefined;
  }

  /** Of how many runs, at most, the kubelet serves a log. */
  get keptRuns(): number {
    return this.isWaiting ? 1 : 2;
  }

  get isStopped(): boolean {
    return this.isWaiting || this.status.state?.terminated !== undefined;
  }

  /** It will not run again: its pod is over, or it is an init container that has succeeded and is no sidecar. */
  get isFinished(): boolean {
    const { spec, status } = this.pod;
    const runsOnce = spec.initContainers?.some(({ name, restartPolicy }) => name === this.name && !restartPolicy);
    if (runsOnce && this.status.state?.terminated?.exitCode === 0) return true;
    return status?.phase === "Succeeded" || status?.phase === "Failed";
  }

  get hasPreviousRun(): boolean {
    return this.restarts > 0 || this.status.lastState?.terminated !== undefined;
  }

  /** The current run began before the previous one ended, as after a reboot of a node with no battery clock. */
  get clockSteppedBack(): boolean {
    const { state, lastState } = this.status;
    const started = (state?.running ?? state?.terminated)?.startedAt;
    return Date.parse(started ?? "") < Date.parse(lastState?.terminated?.finishedAt ?? "");
  }

  /** `state` gives both states. One with no time has no place in the log, and is left out. */
  stateLines(which: "state" | "lastState"): StateLine[] {
    const container = which === "state" ? this.status : { ...this.status, state: undefined };
    const status = { ...this.pod.status, initContainerStatuses: [], containerStatuses: [container] };
    return podStatusLines({ ...this.pod, status }).flatMap((json) => {
      const { ts, msg, reason } = JSON.parse(json) as Record<string, string>;
      const time = Date.parse(ts);
      if (Number.isNaN(time)) return [];
      const stamp = new Date(time).toISOString().replace("Z", "000000Z");
      return { key: `${ts} ${msg} ${reason}`, line: `${stamp} ${json}\n` };
    });
  }
}
