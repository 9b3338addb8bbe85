import fs from "node:fs";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { openSources } from "../../src/sources/open.ts";
import { kubectl, startKubeServer } from "../support/kube-server.ts";
import { findTool } from "../support/tools.ts";
import { folder, follow, line, lines, read, until } from "./watch.ts";

async function cluster(options = {}) {
  const server = await startKubeServer(options);
  onTestFinished(server.stop);
  for (const [name, value] of Object.entries(server.env)) vi.stubEnv(name, value);
  return { ...server, pod: server.addPod("api-1") };
}

const unstamped = (log) => log.text().replace(/^\S+Z /gm, "");
const shows = (log, text) => until(() => expect(unstamped(log)).toBe(text));

const POD = "k8s://kube-system/api-1";
const KILLED = { exitCode: 137, reason: "OOMKilled", finishedAt: "2026-03-04T10:15:03Z" };
const LATER = "2026-03-04T10:15:20Z";

/** Each event's number, or the reason of a state. */
const story = (log) => [...log.text().matchAll(/event (\d+)|"reason":"(\w+)"/g)].map(([, n, why]) => why ?? Number(n));
const tells = (log, expected) => until(() => expect(story(log)).toEqual(expected));

/** Waits until the reader has come round again, and so has had its chance to repeat itself. */
async function askedAgain(state) {
  const before = state.logRequests;
  await until(() => expect(state.logRequests).toBeGreaterThan(before + 2));
}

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
    expect(logs[0].location).toBe("k8s://kube-system/api-1/server");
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
    expect(log.losses).toEqual([]);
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
    expect(log.losses).toEqual([]);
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
    expect(log.losses).toEqual([expect.stringMatching(/from 2026-03-04T10:15:02\S+ to 2026-03-04T10:16:09.*over ssh/)]);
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
    expect([log.notes, log.losses]).toEqual([[expect.stringContaining("was deleted")], []]);
  });

  test("what cannot be read is refused at once, with the cause", async () => {
    const { state } = await cluster();
    await expect(read(["k8s://api-1"])).rejects.toThrow("k8s://namespace/pod[/container]");
    await expect(read(["k8s://kube-system/etcd-*"])).rejects.toThrow("no pod matches");
    await expect(read(["k8s://kube-system/api-1/proxy"])).rejects.toThrow("there is server");
    state.allowed = false;
    await expect(read(["k8s://kube-system/api-1"])).rejects.toThrow("pods/log");
    state.down = true;
    await expect(read(["k8s://kube-system/api-*"])).rejects.toThrow("cannot list the pods");
  });

  test("a line that was stamped a little before the last one is not lost in a break", async () => {
    const { pod } = await cluster();
    pod.log(line(0), "2026-03-04T10:15:00Z");
    pod.log(line(1));
    const { log } = await follow([POD]);
    pod.hangUp();
    pod.log(line(2), "2026-03-04T10:15:01.9Z");
    await shows(log, lines(0, 2));
  });

  test("a pod with an exact name is waited for when it is deleted", async () => {
    const { pod, addPod, deletePod } = await cluster();
    pod.log(line(1));
    const { log } = await follow([POD]);
    deletePod("api-1");
    await log.is("waiting for it to return");
    addPod("api-1").log(line(2), LATER);
    await shows(log, lines(1, 2));
    expect(log.losses).toEqual([]);
  });

  test("a pod that is out of reach from the start goes live, so as not to hold back the others", async () => {
    const { pod } = await cluster();
    pod.refusal = [500, "InternalError"];
    const sources = await openSources([POD], { follow: true });
    onTestFinished(sources.close);
    const arrivals = sources.initial[0].read()[Symbol.asyncIterator]();
    expect((await arrivals.next()).value).toMatchObject({ state: "live" });
    expect((await arrivals.next()).value).toMatchObject({ state: "reconnecting" });
  });

  test.each([
    ["server", "server"],
    ["absent", "main"],
  ])("the default container %s means %s", async (named, chosen) => {
    const { pod } = await cluster();
    Object.assign(pod, { isInit: true, annotations: { "kubectl.kubernetes.io/default-container": named } });
    const sources = await openSources([POD], { follow: false });
    onTestFinished(sources.close);
    expect(sources.initial.map(({ location }) => location)).toEqual([`${POD}/${chosen}`]);
  });

  test("an exact name needs no permission to list, at the start or after a break", async () => {
    const { pod, state } = await cluster();
    state.mayList = false;
    pod.log(line(1));
    const { log } = await follow([POD]);
    pod.cutWithin(line(2));
    await shows(log, lines(1, 2));
    await expect(read(["k8s://kube-system/api-2"])).rejects.toThrow("no pod matches");
  });

  test("a pod that cannot be read is a loss, and the others are read", async () => {
    const { pod, addPod } = await cluster();
    pod.log(line(1));
    addPod("api-2").refusal = [403, "Forbidden"];
    addPod("api-3").refusal = [500, "InternalError"];
    const { logs } = await read(["k8s://kube-system/api-*"]);
    expect(logs.map(story)).toEqual([[1], [], []]);
    expect(logs.map(({ losses }) => losses.join())).toEqual([
      "",
      expect.stringMatching(/api-2.*Forbidden/),
      expect.stringMatching(/api-3.*InternalError/),
    ]);
  });
});

describe.skipIf(!kubectl)("a container that has crashed", () => {
  async function crashed() {
    const server = await cluster();
    server.pod.log(lines(1, 3));
    server.pod.crash(KILLED);
    return server;
  }

  test("has its previous run, then how that ended, then the current run", async () => {
    const { pod } = await crashed();
    pod.start();
    pod.log(line(4), LATER);
    const { log, notes } = await read([POD]);
    expect(story(log)).toEqual([1, 2, 3, "OOMKilled", 4]);
    expect([notes, log.losses]).toEqual([[], []]);
  });

  test("is read once while it waits, and the runs that Kubernetes has dropped are counted", async () => {
    const { pod } = await crashed();
    pod.restartCount = 4;
    const { log, notes } = await read([POD]);
    expect(story(log)).toEqual([1, 2, 3, "OOMKilled", "CrashLoopBackOff"]);
    expect(notes).toEqual([expect.stringContaining("has run 5 times; Kubernetes keeps the last run")]);
  });

  test.each([
    [1, [5]],
    [2, [4, 5]],
    [3, [3, "OOMKilled", 4, 5]],
  ])("has both runs counted by --tail %i", async (tail, expected) => {
    const { pod } = await crashed();
    pod.start();
    pod.log(lines(4, 5), LATER);
    expect(story((await read([POD], { tail })).log)).toEqual(expected);
  });

  test("is live when followed, and each later run and state comes once", async () => {
    const { pod, state } = await crashed();
    const { log } = await follow([POD]);
    await log.is("waiting for a restart");
    pod.start();
    pod.log(line(4).trimEnd(), LATER);
    await log.is(/^live$/);
    pod.crash({ exitCode: 1, reason: "Error", finishedAt: "2026-03-04T10:15:21Z" });
    const expected = [1, 2, 3, "OOMKilled", "CrashLoopBackOff", 4, "Error", "CrashLoopBackOff"];
    await tells(log, expected);
    await askedAgain(state);
    expect([story(log), log.losses]).toEqual([expected, []]);
  });

  test("loses nothing of a run that began with the clock set back", async () => {
    const { pod } = await crashed();
    pod.start({ startedAt: "2026-03-04T09:00:00Z" });
    pod.log(line(4), "2026-03-04T09:00:01Z");
    const { log } = await follow([POD]);
    pod.hangUp();
    pod.log(line(5), "2026-03-04T09:00:02Z");
    await tells(log, [1, 2, 3, "OOMKilled", 4, 5]);
  });

  test("has a loss where the kubelet no longer has the previous run", async () => {
    const { pod } = await crashed();
    pod.start();
    pod.log(line(4), LATER);
    pod.previous = [];
    pod.kubeletError.previous = "unable to retrieve container logs for containerd://9f2c";
    const { log } = await read([POD]);
    expect(story(log)).toEqual(["OOMKilled", 4]);
    expect(log.losses).toEqual([expect.stringMatching(/previous run.*unable to retrieve container logs/)]);
  });

  test("has no loss where that run had been followed to its end", async () => {
    const { pod } = await cluster();
    pod.log(line(1));
    const { log } = await follow([POD]);
    pod.crash(KILLED);
    pod.start();
    pod.log(line(2), LATER);
    pod.previous = [];
    pod.kubeletError.previous = "unable to retrieve container logs for containerd://9f2c";
    await tells(log, [1, "OOMKilled", 2]);
    expect(log.losses).toEqual([]);
  });
});

describe.skipIf(!kubectl)("a log that ends by itself", () => {
  test.each([{ phase: "Succeeded" }, { isInit: true }])("is over if its container has finished: %j", async (how) => {
    const { pod } = await cluster();
    Object.assign(pod, how, { state: { terminated: { ...KILLED, exitCode: 0, reason: "Completed" } } });
    pod.log(line(1));
    const { log } = await read([`${POD}/server`], { follow: true });
    expect(story(log)).toEqual([1, "Completed"]);
  });

  test("is not added again by a wildcard once it has finished", async () => {
    const { pod, addPod } = await cluster();
    Object.assign(pod, { phase: "Failed", state: { terminated: KILLED } });
    const { logs } = await read(["k8s://kube-system/api-*"], { follow: true });
    addPod("api-2");
    await until(() => expect(logs.map(({ name }) => name)).toEqual(["api-1", "api-2"]));
  });

  test("with the kubelet's error is a loss or, while it can be asked for again, a note", async () => {
    const { pod, state } = await cluster();
    pod.log(line(1));
    pod.kubeletError.current = "failed to create fsnotify watcher: too many open files";
    const said = [expect.stringContaining(pod.kubeletError.current)];
    expect((await read([POD])).log.losses).toEqual(said);
    const { log } = await follow([POD]);
    pod.log(line(2));
    await askedAgain(state);
    await shows(log, lines(1, 2));
    expect([log.notes, log.losses]).toEqual([said, []]);
  });
});

describe.skipIf(!kubectl)("the context", () => {
  /** The usual cluster, and another whose pod has the same name, with a kubeconfig that names both. */
  async function twoClusters() {
    const other = await cluster();
    const server = await cluster();
    server.pod.log(line(1));
    other.pod.log(line(9), LATER);
    const config = {
      ...server.config,
      clusters: [...server.config.clusters, { ...other.config.clusters[0], name: "other" }],
      contexts: [...server.config.contexts, { name: "other", context: { cluster: "other" } }],
    };
    const save = (changes = {}) => fs.writeFileSync(server.env.KUBECONFIG, JSON.stringify({ ...config, ...changes }));
    save();
    return { pod: server.pod, other, save };
  }

  test("is fixed at the start", async () => {
    const { pod, save } = await twoClusters();
    const { log } = await follow([POD]);
    save({ "current-context": "other" });
    pod.cutWithin(line(2));
    await shows(log, lines(1, 2));
  });

  test("is not followed to another server", async () => {
    const { pod, other, save } = await twoClusters();
    const { log } = await follow([POD]);
    save(other.config);
    pod.cutWithin(line(2));
    await log.is("the context no longer points to http://127.0.0.1");
    save();
    await shows(log, lines(1, 2));
  });

  test("can be chosen, and so can the kubeconfig", async () => {
    const { other } = await twoClusters();
    expect(story((await read([POD], { kubeContext: "other" })).log)).toEqual([9]);
    expect(story((await read([POD], { kubeconfig: other.env.KUBECONFIG })).log)).toEqual([9]);
    await expect(read([POD], { kubeContext: "none" })).rejects.toThrow(/context.*none/);
  });
});

describe.skipIf(!kubectl || !findTool("openssl"))("a credential plug-in", () => {
  const TOKEN = `echo '{"apiVersion":"client.authentication.k8s.io/v1","kind":"ExecCredential","status":{"token":"dummy"}}'`;

  test("shows its code on standard error at the start, and in a note later", async () => {
    const signedIn = folder()("signed-in");
    const wait = `echo Enter the code ABCD >&2; until [ -e ${signedIn} ]; do sleep 0.1; done`;
    const { pod } = await cluster({ plugin: `[ -e ${signedIn} ] || { ${wait}; }; ${TOKEN}` });
    pod.log(line(1));
    const stderr = vi.spyOn(process.stderr, "write").mockReturnValue(true);
    onTestFinished(() => stderr.mockRestore());
    const following = follow([POD]);
    await until(() => expect(stderr).toHaveBeenCalledWith("Enter the code ABCD\n"));
    fs.writeFileSync(signedIn, "");
    const { log } = await following;
    await shows(log, line(1));

    fs.rmSync(signedIn);
    pod.cutWithin(line(2));
    await until(() => expect(log.notes).toEqual(["kubectl says: Enter the code ABCD"]));
    fs.writeFileSync(signedIn, "");
    await shows(log, lines(1, 2));
  });

  test("has its reason in the error, once", async () => {
    await cluster({ plugin: "echo Token has expired >&2; exit 255" });
    await expect(read([POD])).rejects.toThrow(/api-1: Token has expired; [^;]*getting credentials[^;]*$/);
  });

  test("may leave a browser running", async () => {
    const open = folder({ open: "" })("open");
    const { pod } = await cluster({ plugin: `while [ -e ${open} ]; do sleep 0.1; done >/dev/null & ${TOKEN}` });
    pod.log(line(1));
    expect(story((await read([POD])).log)).toEqual([1]);
  });
});
