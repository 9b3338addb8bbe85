import { expect, test } from "vitest";
import { clusterEventLine, podStatusLines } from "../../src/kube/pod-status.ts";

const pod = (container: object) => ({
  metadata: { namespace: "kube-system", name: "etcd-cp1" },
  spec: { nodeName: "cp1" },
  status: { startTime: "2026-03-04T09:00:00Z", containerStatuses: [{ name: "etcd", restartCount: 3, ...container }] },
});
const where = '"pod":"kube-system/etcd-cp1","container":"etcd","node":"cp1"';

test("a container that was killed and waits to restart gives a line for each", () => {
  const lastState = { terminated: { reason: "OOMKilled", exitCode: 137, finishedAt: "2026-03-04T10:15:02Z" } };
  const start = '{"level":"warn","ts":"2026-03-04T10:15:02Z","logger":"pod-status"';
  expect(podStatusLines(pod({ lastState, state: { waiting: { reason: "CrashLoopBackOff" } } }))).toEqual([
    `${start},"msg":"Container terminated",${where},"reason":"OOMKilled","exitCode":137,"restartCount":3}`,
    `${start},"msg":"Container waiting",${where},"reason":"CrashLoopBackOff","restartCount":3}`,
  ]);
});

test("a clean exit is information, and a running container gives nothing", () => {
  const [line] = podStatusLines(pod({ state: { terminated: { reason: "Completed", exitCode: 0, finishedAt: null } } }));
  expect(JSON.parse(line)).toMatchObject({ level: "info", ts: "2026-03-04T09:00:00Z" });
  expect(podStatusLines(pod({ state: { running: {} }, lastState: {} }))).toEqual([]);
  expect(podStatusLines(null)).toEqual([]);
});

test("an Event gives the same line in either API group", () => {
  const ts = "2026-03-04T10:15:02Z";
  const object = { kind: "Pod", namespace: "shop", name: "cart" };
  const common = { type: "Warning", reason: "BackOff" };
  const line = `{"level":"warn","ts":"${ts}","logger":"cluster-event","msg":"Back-off","reason":"BackOff","kind":"Pod","object":"shop/cart","node":"cp1","count":5}`;
  const core = { involvedObject: object, message: "Back-off", lastTimestamp: ts, count: 5, source: { host: "cp1" } };
  const newer = { regarding: object, note: "Back-off", series: { count: 5, lastObservedTime: ts } };
  expect(clusterEventLine({ ...common, ...core })).toBe(line);
  expect(clusterEventLine({ ...common, ...newer, reportingController: "kubelet", reportingInstance: "cp1" })).toBe(
    line,
  );
});
