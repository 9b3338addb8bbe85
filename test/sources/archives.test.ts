// Archives and bundles, packed by the system's own tar and zip.

import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { gzipSync } from "node:zlib";
import { pack } from "tar-stream";
import { expect, test } from "vitest";
import { checkUnpackedSize } from "../../src/sources/compression/decompress.ts";
import { kaplore } from "../support/command.ts";
import { cri } from "./rotations.ts";
import { folder, follow, line, lines, read } from "./watch.ts";

const TAR = "tar cf - *";
const ZIP = "zip -qry - *";
const packed = (files, command = TAR) =>
  execFileSync("sh", ["-c", command], { cwd: folder(files)(), maxBuffer: 2 ** 30 });
const saved = (content) => folder({ bundle: content })("bundle");
const texts = ({ logs }) => Object.fromEntries(logs.map((log) => [log.name, log.text()]));

const FILES = {
  "cp1/api.log": lines(3, 30_000),
  "cp1/api.log.1.gz": gzipSync(lines(1, 2)),
  "cp1/out": line(40_000),
  "cp1/pod.yaml": "a: 1",
  "cp1/tool": Buffer.alloc(3_000_000, 1),
  "cp1/._api.log": "\0\x05\x16\x07",
};

test.each([TAR, ZIP, `${TAR} | gzip`, `${TAR} | xz -0`, `${TAR} | zstd`, `${TAR} | bzip2`, `${ZIP} | gzip`])(
  "what `%s` makes opens as the directory does",
  async (command) => {
    const path = saved(packed(FILES, command));
    const opened = await read([path]);
    expect(opened.logs.map(({ name, location }) => [name, location])).toEqual([
      ["api.log", `${path}/cp1/api.log`],
      ["out", `${path}/cp1/out`],
    ]);
    expect(opened.logs.map((log) => log.text()).join("") === lines(1, 30_000) + line(40_000)).toBe(true);
    expect([opened.notes, opened.losses]).toEqual([["skipped, as not logs: pod.yaml, tool"], []]);
  },
);

test.each([`${TAR} | gzip`, ZIP])("what `%s` makes opens on standard input", (command) => {
  const input = packed({ "a.log": line(2), "b.log": line(1) + line(3) }, command);
  const { status, stdout } = kaplore(["-o", "json"], { input });
  expect([status, stdout.match(/event \d/g)]).toEqual([0, ["event 1", "event 2", "event 3"]]);
});

test("archives open inside archives and directories, to a depth of four", async () => {
  const inner = packed({ "api.log": line(1) }, `${TAR} | xz`);
  const at = folder({ "outer.zip": packed({ "node.tar.xz": inner, "etcd.log": line(2) }, ZIP) });
  expect((await read([at()])).logs.map((log) => [log.location, log.text()])).toEqual([
    [at("outer.zip/etcd.log"), line(2)],
    [at("outer.zip/node.tar.xz/api.log"), line(1)],
  ]);
  const nested = (depth) => (depth === 1 ? inner : packed({ "in.tar": nested(depth - 1) }));
  expect((await read([saved(nested(4))])).log.text()).toBe(line(1));
  await expect(read([saved(nested(5))])).rejects.toThrow("lies in 4 other archives");
});

test("no member is written under its name, and no link is followed", async () => {
  const at = folder({ "secret.log": line(9) });
  const tar = pack();
  tar.entry({ name: "../../up.log" }, line(1));
  tar.entry({ name: at("absolute.log") }, line(2));
  tar.entry({ name: "link.log", type: "symlink", linkname: at("secret.log") });
  tar.finalize();
  await fs.promises.writeFile(at("bundle"), tar);
  const opened = await read([at("bundle")]);
  expect(texts(opened)).toEqual({ "absolute.log": line(2), "up.log": line(1) });
  expect(opened.logs[1].location).toBe(at("bundle/up.log"));
  expect(fs.readdirSync(at())).toEqual(["bundle", "secret.log"]);
});

test.each([
  ["in a member", 1024 + 512 + lines(2, 11).length, { "a.log": line(1), "b.log": lines(2, 11) }],
  ["between two members", 1024, { "a.log": line(1) }],
])("a tar that was cut %s gives what comes before the cut, and a loss", async (_, length, expected) => {
  const opened = await read([saved(packed({ "a.log": line(1), "b.log": lines(2, 999) }).subarray(0, length))]);
  expect([texts(opened), opened.losses]).toEqual([expected, [expect.stringContaining("cut or damaged tar")]]);
});

test("a compressed tar that was cut gives the start of its log, and a loss", async () => {
  const whole = packed({ "a.log": lines(1, 90_000) }, `${TAR} | gzip`);
  const { log, losses } = await read([saved(whole.subarray(0, whole.length / 2))]);
  expect([lines(1, 90_000).startsWith(log.text()), log.text().includes(line(40_000))]).toEqual([true, true]);
  expect(losses).toEqual([expect.stringContaining("cut short")]);
});

test("a zip's damaged or encrypted member is a loss, and the others are read", async () => {
  const zip = packed(
    { "a.log": line(1), "b.log": line(2), "c.log": line(3) },
    "zip -q0 z a.log b.log; zip -qP x z c.log; cat z.zip",
  );
  zip.write("E", zip.indexOf("event 2"));
  const opened = await read([saved(zip)]);
  expect(texts(opened)["a.log"]).toBe(line(1));
  expect(opened.losses).toEqual([
    expect.stringContaining("b.log is damaged"),
    expect.stringContaining("c.log is encrypted"),
  ]);
});

test("a missing program is named", () => {
  const path = saved(execFileSync("xz", { input: line(1) }));
  expect(kaplore([path], { env: { PATH: "/nowhere" } })).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("xz, which is not installed"),
  });
});

test("unpacking stops at 64 GiB, and past 1 GiB at 500 times the size", () => {
  const GIB = 2 ** 30;
  checkUnpackedSize(GIB, 1);
  checkUnpackedSize(64 * GIB, GIB);
  expect(() => checkUnpackedSize(2 * GIB, GIB / 251)).toThrow("500 times");
  expect(() => checkUnpackedSize(65 * GIB, GIB)).toThrow("64 GiB");
});

test("an archive is read once while other logs are followed", async () => {
  const at = folder({ "api.log": line(1) });
  const { logs } = await follow([at("api.log"), saved(packed({ "old.log": line(0) }))]);
  expect(logs.map((log) => [log.text(), log.states.at(-1)])).toEqual([
    [line(1), "live"],
    [line(0), "ended"],
  ]);
});

const ID = "ab".repeat(32);
const UID = "cd".repeat(16);
const listing = (kind, items) => JSON.stringify({ kind, apiVersion: "v1", items }, null, 4);
const DESCRIPTION = `${"Name: value\n".repeat(30)}Started: Wed, 04 Mar 2026 10:00:00\n`;

/** Each path has the name of its log, or else the content of a file that is no log. */
const BUNDLES = {
  kind: {
    [`cp/pods/kube-system_etcd-cp_${UID}/etcd/0.log`]: "etcd-cp",
    [`cp/containers/proxy-x_kube-system_proxy-${ID}.log`]: "proxy-x",
    "cp/kubelet.log": "kubelet.log",
    "cp/images.log": ["IMAGE    TAG    IMAGE ID\n"],
    "docker-info.txt": [DESCRIPTION],
  },
  "cluster-info dump": {
    "kube-system/etcd-cp/logs.txt": "etcd-cp",
    "kube-system/services.json": [listing("ServiceList", [{ message: "x" }])],
    "default/events.json": [listing("EventList", [])],
  },
  "must-gather": {
    "must-gather.local.1/image/namespaces/etcd/pods/etcd-cp/etcd/etcd/logs/current.log": "etcd-cp",
    "must-gather.local.1/image/namespaces/etcd/pods/etcd-cp/etcd/etcd/logs/previous.log": "etcd-cp/previous",
    "must-gather.local.1/image/audit_logs/kube-apiserver.audit_logs_listing": ["cp audit.log\n"],
    "must-gather.local.1/timestamp": ["2026-03-04 10:00:00 +0000 UTC\n"],
  },
  sosreport: {
    "sosreport-cp-2026-03-04-abc/var/log/messages": "messages",
    "sosreport-cp-2026-03-04-abc/sos_commands/logs/journalctl_--no-pager": "journal",
    "sosreport-cp-2026-03-04-abc/sos_commands/kubernetes/journalctl_--no-pager_--unit_kubelet": "journal/kubelet",
    "sosreport-cp-2026-03-04-abc/sos_commands/kubernetes/podlogs/etcd-cp/kubectl_logs_etcd-cp_-c_etcd": "etcd-cp",
    "sosreport-cp-2026-03-04-abc/sos_commands/date/date": ["Wed Mar  4 10:00:00 UTC 2026\n"],
    "sosreport-cp-2026-03-04-abc/sos_logs/sos.log": ["2026-03-04 10:00:00,000 INFO: collecting\n"],
    "sosreport-cp-2026-03-04-abc/ps": ["root 1 0.0 Mar04 00:00:05 systemd\n"],
  },
  Talos: {
    "10.0.0.7/service-logs/etcd.log": "10.0.0.7/etcd",
    "10.0.0.7/kubernetes-logs/kube-system/kube-apiserver.log": "10.0.0.7/kube-apiserver",
    "10.0.0.7/service-logs/etcd.state": ["STATE Running\n"],
  },
  troubleshoot: {
    "b/cluster-resources/pods/logs/kube-system/etcd-cp/etcd.log": "etcd-cp/etcd",
    "b/cluster-resources/pods/logs/kube-system/etcd-cp/etcd-logs-errors.log": ['["not found"]'],
  },
};

test.each(Object.entries(BUNDLES))("in a bundle of %s, the logs are found and named", async (_, bundle) => {
  const files = Object.entries(bundle).map(([path, name], n) => [path, Array.isArray(name) ? name[0] : cri(line(n))]);
  const names = Object.values(bundle).filter((name) => !Array.isArray(name));
  for (const input of [folder(Object.fromEntries(files))(), saved(packed(Object.fromEntries(files)))]) {
    const { logs, notes } = await read([input]);
    expect(logs.map(({ name }) => name).sort()).toEqual(names.sort());
    expect(notes).toEqual([expect.stringMatching(/^skipped, as not logs: /)]);
  }
});

test("listings of pods and events are inputs", async () => {
  const { logs } = await read([
    folder({
      "pods.json": listing("PodList", [{ metadata: {} }]),
      "events.json": JSON.stringify({ apiVersion: "v1", items: [{ kind: "Event" }], kind: "List" }),
      "pods.yaml": "apiVersion: v1\nitems:\n- kind: Pod\nkind: PodList\n",
      "events.yaml": "apiVersion: v1\nitems: []\nkind: EventList\n",
      "nodes.json": listing("NodeList", [{ kind: "Pod" }]),
      "dump.txt": listing("NodeList", [{ metadata: {} }]),
    })(),
  ]);
  expect(logs.map(({ name }) => name)).toEqual(["dump.txt", "events.json", "pods.json", "pods.yaml"]);
});
