import { expect, test } from "vitest";
import { hintsInLocation, hintsInOrigin, hostsByFolder } from "../../src/kube/log-names.ts";
import { Instances } from "../../src/store/instances.ts";
import { klog } from "../support/logs.ts";

const UID = "ab12".repeat(8);
const from = (source: string, message = "hello") => klog("10:00:00", message, { source: `${source}.go:1` });

function instanceOf(location: string, origin: string, text: string) {
  const instances = new Instances(location);
  instances.learn({
    bytes: Buffer.from(text),
    starts: Uint32Array.of(0),
    origins: { ids: Uint32Array.of(0), names: [origin] },
  });
  const { program, host } = instances.of(origin);
  return `${program} ${host}`;
}

test.each([
  ["x.log", "", from("thing"), "null null"],
  ["x.log", "", from("cacher"), "kube-apiserver null"],
  ["etcd.log", "", from("storage_rbac"), "kube-apiserver null"],
  ["x.log", "", from("genericapiserver") + from("garbagecollector"), "kube-controller-manager null"],
  ["x.log", "", from("alloc") + from("kubelet_node_status"), "kubernetes null"],
  ["x.log", "etcd-cp1/kube-apiserver", from("thing"), "kube-apiserver etcd-cp1"],
  ["x.log", "kube-apiserver-etcd-cp1", from("thing"), "kube-apiserver etcd-cp1"],
  ["x.log", "n1/k3s", '{"level":"info","caller":"etcdserver/server.go:1"}\n', "k3s n1"],
  ["x.log", "n1/microk8s.daemon-kubelite", from("alloc"), "kubelite n1"],
  ["x.log", "n1/journal", from("wrap"), "kube-apiserver n1"],
  ["x.log", "etcd-cp1:etcd-metrics", from("thing"), "etcd-metrics cp1"],
  ["x.log", "metrics-server-6d4f8b7c95-x7k2p", from("cacher"), "metrics-server null"],
  ["x.log", "kube-apiserver [9f2c]", from("thing"), "kube-apiserver null"],
  ["cp2:/var/log/kube-scheduler.log", "", from("thing"), "kube-scheduler cp2"],
  ["k8s://kube-system/etcd-cp3/etcd", "", from("thing"), "etcd cp3"],
  [`b.tgz/demo-worker/pods/shop_cart-0_${UID}/web`, "", from("thing"), "cart-0 demo-worker"],
  [`sosreport-cp1-2026-03-04-abcdefg/var/log/pods/kube-system_etcd-cp1_${UID}/etcd`, "", from("thing"), "etcd cp1"],
  [
    "m/namespaces/o/pods/openshift-kube-scheduler-m0/kube-scheduler/kube-scheduler/logs/current.log",
    "",
    from("thing"),
    "kube-scheduler m0",
  ],
  [
    "m/audit_logs/kube-apiserver/m0-audit.log.gz",
    "",
    '{"kind":"Event","apiVersion":"audit.k8s.io/v1"}\n',
    "kube-apiserver m0",
  ],
  ["s.zip/10.5.0.2/service-logs/etcd.log", "", from("thing"), "etcd 10.5.0.2"],
])("%s, %s", (location, origin, text, expected) => {
  expect(instanceOf(location, origin, text)).toBe(expected);
});

test("folders are hosts only where they tell like logs apart", () => {
  const locations = ["b/cp1/etcd.log", "b/cp2/etcd.log", "b/cp2/kube-scheduler.log.gz"];
  expect(locations.map(hostsByFolder(locations))).toEqual(["cp1", "cp2", "cp2"]);
  expect(hostsByFolder(["tmp/etcd.log", "tmp/kubelet.log"])("tmp/etcd.log")).toBeUndefined();
});

test("a file's name gives a host only where it looks like one", () => {
  const hostOf = (file: string) => hintsInLocation(`logs/${file}`).host;
  expect(["kube-apiserver-cp1.log", "etcd_prod-master-2.log"].map(hostOf)).toEqual(["cp1", "prod-master-2"]);
  expect(["kube-apiserver-old.log", "apiserver-1.30.log"].map(hostOf)).toEqual([undefined, undefined]);
});

test("an EKS stream gives its program and host", () => {
  const host = "0123456789abcdef".repeat(2);
  expect(hintsInOrigin(`authenticator-${host}`)).toEqual({ workload: "authenticator", host });
});
