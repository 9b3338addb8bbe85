import { execFile } from "node:child_process";
import { symlinkSync, writeFileSync } from "node:fs";
import { promisify } from "node:util";
import { describe, expect, onTestFinished, test } from "vitest";
import { eksAddressOf } from "../../src/sources/kubectl/kubeconfig.ts";
import { hasAws, startMoto } from "../support/aws.ts";
import { BIN } from "../support/command.ts";
import { kubectl, startKubeServer } from "../support/kube-server.ts";
import { klog } from "../support/logs.ts";
import { folder, line } from "./watch.ts";

const ARN = "arn:aws:eks:eu-west-1:123456789012:cluster/";

async function cluster() {
  const server = await startKubeServer();
  onTestFinished(server.stop);
  const at = folder();
  symlinkSync(BIN.replace("kaplore.js", "kubectl-kaplore.js"), at("kubectl-kaplore"));
  const plugin = (args: string[], more = {}) =>
    promisify(execFile)("kubectl", ["kaplore", ...args], {
      env: { ...more, HOME: at(), ...server.env, PATH: `${at()}:${process.env.PATH}` },
    }).catch((failure) => failure);
  function addPods(namespace: string, ...names: string[]) {
    for (const name of names) Object.assign(server.addPod(name), { namespace }).log(line(1));
  }
  return { ...server, at, plugin, addPods };
}

const inputsIn = (stdout: string) =>
  stdout
    .trimEnd()
    .split("\n")
    .map((event) => JSON.parse(event).input)
    .sort();

describe.skipIf(!kubectl)("kubectl kaplore", () => {
  test("with no input reads the control plane's pods, and with one reads that", async () => {
    const { plugin, addPods } = await cluster();
    const pods = ["etcd-cp1", "kube-apiserver-cp1", "kube-controller-manager-cp1", "kube-scheduler-cp1"];
    addPods(
      "kube-system",
      ...pods,
      "kube-proxy-x7k2p",
      "coredns-5d78c9869d-x7k2p",
      "etcd-operator-1",
      "audit-shipper-1",
    );
    addPods("shop", "etcd-0");
    expect(inputsIn((await plugin(["-o", "json"])).stdout)).toEqual(pods);
    expect((await plugin(["report"])).stdout).toContain("4 events");
    expect(inputsIn((await plugin(["-o", "json", "k8s://shop/*"])).stdout)).toEqual(["etcd-0"]);
  });

  test("finds OpenShift's, without their guards and installers", async () => {
    const { plugin, addPods } = await cluster();
    addPods("openshift-kube-apiserver", "kube-apiserver-m0", "kube-apiserver-guard-m0", "installer-7-m0");
    addPods("openshift-kube-scheduler", "openshift-kube-scheduler-m0", "openshift-kube-scheduler-guard-m0");
    expect(inputsIn((await plugin(["-o", "json"])).stdout)).toEqual([
      "kube-apiserver-m0",
      "openshift-kube-scheduler-m0",
    ]);
  });

  test("says what to do where they are hidden, and why they cannot be listed", async () => {
    const { plugin, state } = await cluster();
    expect(await plugin([])).toMatchObject({ code: 2, stderr: expect.stringContaining("On GKE or AKS") });
    state.mayList = false;
    expect(await plugin([])).toMatchObject({ code: 2, stderr: expect.stringContaining("Forbidden") });
  });

  test("takes --kubeconfig and --kube-context", async () => {
    const [current, other] = [await cluster(), await cluster()];
    other.addPods("kube-system", "etcd-other");
    const { clusters, contexts } = current.config;
    const both = {
      ...current.config,
      clusters: [...clusters, { ...other.config.clusters[0], name: "other" }],
      contexts: [...contexts, { name: "other", context: { cluster: "other", user: "test" } }],
    };
    writeFileSync(current.at("both"), JSON.stringify(both));
    const { stdout } = await current.plugin([
      "--kubeconfig",
      current.at("both"),
      "--kube-context",
      "other",
      "-o",
      "json",
    ]);
    expect(inputsIn(stdout)).toEqual(["etcd-other"]);
  });

  test.skipIf(!hasAws)("on EKS reads CloudWatch, in the context's region", async () => {
    const moto = await startMoto();
    onTestFinished(moto.stop);
    const { name, put } = await moto.addCluster();
    await put("kube-apiserver-9f2c", [[Date.now(), line(1)]]);
    const { plugin, config, env } = await cluster();
    config.clusters[0].name = config.contexts[0].context.cluster = ARN + name;
    writeFileSync(env.KUBECONFIG, JSON.stringify(config));
    expect((await plugin([], { ...moto.env, AWS_REGION: "us-east-1" })).stdout).toBe(line(1));
  });

  test.each([
    ["10m", 12],
    ["2026-03-04T10:49:00Z", 12],
    ["2026-03-04 10:49", 60],
    ["10:49", 60],
  ])("--since %s prints the same from at most %i lines", async (since, most) => {
    const { plugin, addPod, state } = await cluster();
    const pod = addPod("etcd-cp1");
    const clocks = Array.from({ length: 60 }, (_, minute) => `10:${String(minute).padStart(2, "0")}:00`);
    for (const clock of clocks) pod.log(klog(clock, "tick"), `2026-03-04T${clock}.000000000Z`);
    const expected = clocks.slice(-11).map((clock) => klog(clock, "tick"));
    expect((await plugin(["--since", since])).stdout).toBe(expected.join(""));
    // One more is asked for, to learn where the log ends.
    expect(state.linesSent).toBeLessThanOrEqual(most + 1);
  });
});

test.each([
  [
    `${ARN}prod`,
    "",
    { env: [{ name: "AWS_PROFILE", value: "on call" }] },
    "eks://prod?region=eu-west-1&profile=on+call",
  ],
  [
    "prod.eksctl.io",
    "",
    { args: ["eks", "get-token", "--cluster-name=prod", "--region", "us-west-2"] },
    "eks://prod?region=us-west-2",
  ],
  [
    "prod",
    "https://0A1B.gr7.us-east-2.eks.amazonaws.com",
    { args: ["token", "-i", "prod"] },
    "eks://prod?region=us-east-2",
  ],
  ["kops", "https://api.example.com", { args: ["token", "-i", "prod"] }, undefined],
])("the EKS address of the cluster %s", (name, server, exec, address) => {
  expect(eksAddressOf({ clusters: [{ name, cluster: { server } }], users: [{ user: { exec } }] })).toBe(address);
});
