import { describe, expect, onTestFinished, test, vi } from "vitest";
import { kubectl, startKubeServer } from "../support/kube-server.ts";
import { follow, line, lines, read, until } from "./watch.ts";

async function cluster() {
  const server = await startKubeServer();
  onTestFinished(server.stop);
  for (const [name, value] of Object.entries(server.env)) vi.stubEnv(name, value);
  return { ...server, pod: server.addPod("api-1") };
}

const unstamped = (log) => log.text().replace(/^\S+Z /gm, "");
const shows = (log, text) => until(() => expect(unstamped(log)).toBe(text));

describe.skipIf(!kubectl)("through kubectl", () => {
  test("every matching pod is a source, with its timestamps left on", async () => {
    const { pod, addPod } = await cluster();
    pod.log(line(1));
    addPod("api-2").log("no newline");
    addPod("etcd").log(line(3));
    const { logs } = await read(["k8s://kube-*/api-*"]);
    expect(logs.map((log) => [log.name, log.text()])).toEqual([
      ["api-1", `2026-03-04T10:15:02.000000001Z ${line(1)}`],
      ["api-2", "2026-03-04T10:15:02.000000001Z no newline\n"],
    ]);
  });

  test("a cut in mid-line repeats nothing, among equal times and equal lines", async () => {
    const { pod } = await cluster();
    pod.log(line(0), "2026-03-04T10:14:00Z");
    pod.log(lines(1, 2) + line(2));
    const { log } = await follow(["k8s://kube-system/api-1"]);
    await shows(log, lines(0, 2) + line(2));
    pod.cutWithin(line(2));
    pod.log(line(3));
    await shows(log, lines(0, 2) + line(2) + lines(2, 3));
    await until(() => expect(log.states).toEqual(["live", expect.stringContaining("reconnecting"), "live"]));
    expect(log.notes).toEqual([]);
  });

  test("a restart while the server is down loses neither run, nor brings back what --tail left out", async () => {
    const { pod, state } = await cluster();
    pod.log(lines(1, 5));
    const { log } = await follow(["k8s://kube-system/api-1/server"], { tail: 2 });
    await shows(log, lines(4, 5));
    state.down = true;
    pod.cutWithin(line(6));
    pod.restart();
    pod.log(line(7), "2026-03-04T10:15:09.5Z");
    await log.is("ServiceUnavailable");
    state.down = false;
    await shows(log, lines(4, 7));
    expect(log.notes).toEqual([]);
  });

  test("lines that the kubelet rotated away during an outage are said to be missing", async () => {
    const { pod, state } = await cluster();
    pod.log(line(1));
    const { log } = await follow(["k8s://kube-system/api-1"]);
    await shows(log, line(1));
    state.down = true;
    pod.hangUp();
    pod.log(line(2), "2026-03-04T10:15:30Z");
    pod.current = [];
    pod.log(line(3), "2026-03-04T10:16:09.5Z");
    await log.is("ServiceUnavailable");
    state.down = false;
    await shows(log, line(1) + line(3));
    expect(log.notes).toEqual([expect.stringMatching(/from 2026-03-04T10:15:02\S+ to 2026-03-04T10:16:09.*over ssh/)]);
  });

  test("a new pod is picked up, and a deleted one ends", async () => {
    const { pod, addPod, deletePod } = await cluster();
    pod.log(line(1));
    const { log, logs } = await follow(["k8s://kube-system/api-*"]);
    await shows(log, line(1));
    addPod("api-2").log(line(2));
    deletePod("api-1");
    await log.is("ended");
    await until(() => expect(logs.map(unstamped)).toEqual([line(1), line(2)]));
  });

  test("what cannot be read is refused at once, with the cause", async () => {
    const { state } = await cluster();
    await expect(read(["k8s://api-1"])).rejects.toThrow("k8s://namespace/pod[/container]");
    await expect(read(["k8s://kube-system/etcd-*"])).rejects.toThrow("no pod matches");
    await expect(read(["k8s://kube-system/api-1/proxy"])).rejects.toThrow("there is server");
    state.allowed = false;
    await expect(read(["k8s://kube-system/api-1"])).rejects.toThrow("pods/log");
    state.down = true;
    await expect(read(["k8s://kube-system/api-1"])).rejects.toThrow("cannot list the pods");
  });
});
