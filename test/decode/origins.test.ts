import { expect, test } from "vitest";
import { splitPlain } from "../../src/decode/split.ts";
import { SAMPLE_RECORD } from "../../src/decode/wrappers/layer.ts";
import { hintsInOrigin } from "../../src/kube/log-names.ts";
import { decode } from "./support.ts";

const eventsIn = (...lines: string[]) =>
  decode(`${lines.join("\n")}\n`).map(({ origin, text }) => [origin, text.slice(0, -1)]);
const k0s = (text: string, rest: string) => `time="2026-03-04 10:15:02" level=info msg=${JSON.stringify(text)} ${rest}`;

test("k0s's lines are unquoted, and come from their component", () => {
  const own = k0s("Started successfully", "component=etcd");
  const lines = [
    k0s(`${SAMPLE_RECORD} "µ" err=<`, "component=kube-apiserver stream=stderr"),
    own,
    k0s("\tbecause", "component=kube-apiserver stream=stderr"),
    k0s(SAMPLE_RECORD, "component=kubelet"),
  ];
  expect(eventsIn(...lines.map((line) => `Mar 04 10:15:02 cp1 k0s[8]: ${line}`))).toEqual([
    ["cp1/kube-apiserver", `${SAMPLE_RECORD} "µ" err=<\n\tbecause`],
    ["cp1/k0s", own],
    ["cp1/kubelet", SAMPLE_RECORD],
  ]);
  expect(eventsIn(...lines).map(([origin]) => origin)).toEqual(["kube-apiserver", undefined, "kubelet"]);
  expect(splitPlain(`${own}\n${lines[0]}\n`)).toBeUndefined();
});

test("k0s's chunks are joined", () => {
  const long = `${SAMPLE_RECORD} ${"x".repeat(20_000)}`;
  const chunks = [long.slice(0, 16_384), long.slice(16_384)];
  const lines = chunks.map((text, index) => k0s(text, `chunk=${index + 1} component=etcd stream=stderr`));
  expect(eventsIn(...lines)).toEqual([["etcd", long]]);
});

test.each([
  ["Mar 04 10:15:02 cp1 ", "cp1/"],
  ["Mar 04 10:15:02.123456 ", ""],
  ["2026-03-04T10:15:02+0100 cp1 ", "cp1/"],
  ["2026-03-04T10:15:02.123456+01:00 ", ""],
  ["Wed 2026-03-04 10:15:02 CET cp1 ", "cp1/"],
  ["1772619302.123456 cp1 ", "cp1/"],
  ["[  301.000119] cp1 ", "cp1/"],
  ["[  301.000119 <    0.000012 >] cp1 ", "cp1/"],
  ["[  301.000119] ", ""],
  ["10:15:02 cp1 ", "cp1/"],
  ["", ""],
])("after %j, each of systemd's and the kernel's lines is an event", (start, host) => {
  const lines = [
    ["kernel", "kernel", "etcd invoked oom-killer"],
    ["kernel", "kernel", " dump_stack+0x5c"],
    ["kernel", "kernel", "Error: Driver 'pcspkr' is already registered"],
    ["kubelet", "kubelet[1495]", SAMPLE_RECORD],
    ["systemd", "systemd[1]", "kubelet.service: Main process exited, code=killed"],
    ["systemd", "systemd[1]", "Stopped kubelet"],
  ];
  expect(eventsIn(...lines.map(([, tag, text]) => `${start}${tag}: ${text}`))).toEqual(
    lines.map(([unit, , text]) => [host + unit, text]),
  );
});

test("a pod's other containers are named", () => {
  const lines = ["etcd", "etcd-metrics"].map((container) => `[pod/etcd-cp1/${container}] ${SAMPLE_RECORD}`);
  expect(eventsIn(...lines).map(([origin]) => origin)).toEqual(["etcd-cp1", "etcd-cp1:etcd-metrics"]);
});

test("a host that is named alone is not taken for a pod", () => {
  const record = { message: SAMPLE_RECORD, host: { name: "etcd-1" }, agent: { type: "filebeat" } };
  const [[origin]] = eventsIn(JSON.stringify(record));
  expect(hintsInOrigin(origin).host).toBe("etcd-1");
  expect(hintsInOrigin(origin).program).toBeUndefined();
});
