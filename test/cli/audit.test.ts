import { execSync, spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { dirname } from "node:path";
import { expect, test } from "vitest";
import { BIN, jsonLines, kaplore, sample, saved } from "../support/command.ts";
import { auditRecord, klog } from "../support/logs.ts";

let ids = 0;
const request = (at: number, ms: number, username: string, verb: string, requestURI: string, code = 200, more = {}) =>
  auditRecord(`id-${ids++}`, at, at + ms / 1000, {
    user: { username },
    userAgent: "kubectl/v1.31.2",
    verb,
    requestURI,
    responseStatus: { code },
    ...more,
  });
const times = (count: number, make) => Array.from({ length: count }, (_, at) => make(at));
const account = (name: string) => `system:serviceaccount:${name}`;
const CART = "/apis/apps/v1/namespaces/shop/deployments/cart";
const cart = (image: string) => ({
  responseObject: { spec: { replicas: 3, template: { spec: { containers: [{ name: "app", image }] } } } },
});
const removed = { annotations: { "k8s.io/deprecated": "true", "k8s.io/removed-release": "1.32" } };

const AUDIT = saved(
  [
    ...times(18, (at) => request(at * 10, 4, "system:node:w1", "update", "/api/v1/nodes/w1/status")),
    ...times(240, (at) =>
      request(70 + at / 5, 300 + at * 8, account("ops:indexer"), "list", "/api/v1/pods", at % 4 ? 200 : 429),
    ),
    ...times(3, (at) => request(60 + at, 3, account("ops:indexer"), "get", "/api/v1/nodes/w1")),
    ...times(6, (at) => request(at * 30, 1, account("shop:till"), "list", "/api/v1/namespaces/shop/secrets", 403)),
    ...times(2, (at) =>
      request(at * 90, 5, "ci", "list", "/apis/flowcontrol.apiserver.k8s.io/v1beta3/flowschemas", 200, removed),
    ),
    request(5, 9, "ci", "patch", CART, 201, cart("cart:1.4")),
    request(65, 9, "ci", "patch", CART, 200, cart("cart:1.5")),
    request(130, 9, "ines", "update", `${CART}/scale`, 200, { responseObject: { kind: "Scale", spec: {} } }),
    request(140, 2, "dana", "delete", CART, 403, { responseStatus: { code: 403, reason: "Forbidden" } }),
    request(150, 9, "dana", "delete", CART, 200, { impersonatedUser: { username: "admin" } }),
    request(155, 3, "dana", "get", "/api/v1/namespaces/shop/secrets/db"),
    request(160, 9000, "ines", "create", "/api/v1/namespaces/shop/pods/till-0/exec", 101),
  ]
    .sort((a, b) => JSON.parse(a).stageTimestamp.localeCompare(JSON.parse(b).stageTimestamp))
    .join(""),
  "audit.log",
);

const recipes = Array.from(
  readFileSync("docs/audit.md", "utf8").matchAll(/^\$ (.*)\n((?:(?!\$ |```).*\n)*)/gm),
  (match) => match.slice(1),
);

test("docs/audit.md has recipes", () => expect(recipes.length).toBeGreaterThan(5));

test.each(recipes)("%s prints what docs/audit.md says", (command, output) => {
  expect(execSync(`kaplore() { node '${BIN}' "$@"; }; ${command}`, { encoding: "utf8", cwd: dirname(AUDIT) })).toBe(
    output,
  );
});

const printed = (...args: string[]) =>
  kaplore([...args, "-o", "json", AUDIT])
    .stdout.trimEnd()
    .split("\n")
    .map((line) => JSON.parse(line));

test("top, history and --count-by as JSON", () => {
  expect(printed("top", "--by", "user,verb", "--sort", "errors", "--limit", "1")).toMatchObject([
    { user: account("ops:indexer"), verb: "LIST", count: 240, errors: 60, peakPerSecond: 5, p50Ms: 1252, maxMs: 2212 },
  ]);
  expect(printed("top", "--every", "1h", "--by", "none")).toMatchObject([
    { time: expect.stringContaining("T10:00:00"), count: 276 },
  ]);
  expect(printed("history", "deploy/cart", "-q", "user:ines")).toMatchObject([
    { verb: "PUT", user: "ines", code: 200, changes: [{ path: "spec.replicas", from: 3, to: 0 }] },
  ]);
  expect(jsonLines(["--count-by", "as,user.username", "-q", "as:*", AUDIT])).toEqual([
    { values: { as: "admin", "user.username": "dana" }, count: 1 },
  ]);
});

test("options before a command's name count as well as those after it", () => {
  expect(printed("-q", "user:dana", "top", "-q", "code:200 OR code:101")).toMatchObject([{ user: "dana", count: 2 }]);
});

test.each([
  [["-f", "report"], 2, "--follow does not apply to report"],
  [["--sort", "took", "top"], 2, "--sort took does not apply to top"],
  [["--count", "-C", "2"], 2, "cannot be used with"],
  [["--count-by", "usr"], 2, "did you mean user?"],
  [["top", "--by", "user,nowhere"], 2, "nowhere is not a field"],
  [["top", "--every", "5"], 2, "such as 10s"],
  [["top", "-q", "user:dan"], 1, "did you mean user:dana?"],
  [["-q", "usr:dana"], 1, "did you mean user:dana?"],
  [["-q", "user:indexer"], 1, `did you mean user:${account("ops:indexer")}?`],
  [["history", "cart"], 2, "deployments/shop/cart"],
  [["history", "pods/shop/cart"], 1, "no write to pods/shop/cart"],
])("%j exits %i, and says why", (args, status, message) => {
  expect(kaplore([...args, AUDIT])).toEqual({ status, stdout: "", stderr: expect.stringContaining(message) });
});

test.each([
  [["report", "--fail-on", "notice", sample("incident.log")], 1],
  [["diff", "--fail-on", "notice", sample("healthy.log"), sample("incident.log")], 1],
  [["--count", "-q", "nowhere-at-all", AUDIT], 1],
  [["-f", AUDIT], 0],
  [["top", AUDIT], 0],
])("with its reader gone, %j still exits %i", async (args, status) => {
  const child = spawn(process.execPath, [BIN, ...args], { stdio: ["ignore", "pipe", "ignore"] });
  child.stdout.destroy();
  expect((await once(child, "exit"))[0]).toBe(status);
});

test("what can be read is printed, and an input that cannot be fails the run", () => {
  const gzip = readFileSync(sample("incident-audit.log.gz"));
  const good = saved(klog("10:00:00", "fine"));
  const damaged = saved(
    Buffer.concat([gzip.subarray(0, 9000), Buffer.alloc(500, 0xff), gzip.subarray(9500)]),
    "a.log.gz",
  );
  expect(kaplore(["-q", "fine", "--count", good, damaged])).toMatchObject({ status: 2, stdout: "1\n" });
  const cut = saved(gzip.subarray(0, 9000), "a.log.gz");
  expect(kaplore(["--count", cut])).toMatchObject({ status: 0, stderr: expect.stringContaining("cut short") });
});
