import { expect, test } from "vitest";
import { historyOf } from "../../src/analysis/history/history.ts";
import { readObjectName } from "../../src/kube/objects.ts";
import { historyAsJson, historyAsText } from "../../src/output/history.ts";
import { auditRecord, select, storeOf } from "../support/logs.ts";

const DEPLOYMENTS = "/apis/apps/v1/namespaces/shop/deployments";
const CART = `${DEPLOYMENTS}/cart`;

/** Each write is `[verb, url, more]`, a second after the last. */
const logOf = (...writes) =>
  writes
    .map(([verb, requestURI, more], at) => auditRecord(`id-${at}`, at, at + 0.1, { verb, requestURI, ...more }))
    .join("");

const historyIn = async (log, name = "deployments/shop/cart", query = "") =>
  historyOf(await select(await storeOf(log), query), readObjectName(name)).result();
const changesIn = async (...args) => (await historyIn(...args)).writes.map(({ changes }) => changes);

const deployment = (replicas: number, image = "cart:1", resourceVersion = "1") => ({
  kind: "Deployment",
  metadata: { name: "cart", resourceVersion, managedFields: [{ manager: resourceVersion }] },
  spec: { replicas, template: { spec: { containers: [{ name: "app", image }] } } },
});
const created = ["create", DEPLOYMENTS, { responseStatus: { code: 201 }, responseObject: deployment(3) }];
const IMAGE = "spec.template.spec.containers[app].image";

test("an object's life has each write to it once, and nothing else", async () => {
  const log =
    logOf(
      created,
      ["get", CART],
      ["patch", `${CART}-v2`],
      ["patch", CART.replace("shop", "other")],
      ["patch", `${CART}/scale`, { impersonatedUser: { username: "carol" } }],
      ["delete", CART, { responseStatus: { code: 403, message: "forbidden" } }],
      ["deletecollection", DEPLOYMENTS, { responseObject: { items: [{ metadata: { name: "till" } }] } }],
      ["deletecollection", `${DEPLOYMENTS}?labelSelector=app%3Dcart`],
    ) + auditRecord("id-4", 4, 4, { verb: "patch", requestURI: `${CART}/scale`, stage: "RequestReceived" });
  for (const name of ["deployments/shop/cart", "deploy/shop/cart", "Deployment.apps/shop/cart"]) {
    expect((await historyIn(log, name)).writes).toMatchObject([
      { verb: "POST", user: "deployer", client: "10.0.0.7", code: 201 },
      { verb: "PATCH", subresource: "scale", as: "carol", needsLevel: "RequestResponse" },
      { verb: "DELETE", code: 403, reason: "forbidden" },
      { verb: "DELETE", collection: true, selector: "app=cart" },
    ]);
  }
  expect((await historyIn(log, "deploy/cart")).candidates.map(({ namespace }) => namespace)).toEqual(["shop", "other"]);
});

test("whole bodies give the fields that changed, without churn, whatever the query leaves out", async () => {
  const log = logOf(
    created,
    ["update", CART, { responseObject: deployment(3, "cart:2", "2") }],
    ["update", `${CART}?dryRun=All`, { responseObject: deployment(9) }],
    ["update", `${CART}/status`],
    ["update", `${CART}/scale`, { responseObject: { kind: "Scale", spec: {} } }],
    ["patch", CART, { user: { username: "bob" }, responseObject: deployment(1, "cart:2", "4") }],
  );
  const last = [{ path: "spec.replicas", from: 0, to: 1 }];
  expect(await changesIn(log)).toEqual([
    [],
    [{ path: IMAGE, from: "cart:1", to: "cart:2" }],
    [],
    undefined,
    [{ path: "spec.replicas", from: 3, to: 0 }],
    last,
  ]);
  expect(await changesIn(log, "deploy/shop/cart", "user:bob")).toEqual([last]);
});

test("what was sent gives the changes too, with the old value where it is known", async () => {
  const log = logOf(
    ["patch", CART, { requestObject: { spec: { replicas: 2 } } }],
    ["patch", CART, { requestObject: [{ op: "replace", path: "/spec/replicas", value: 5 }] }],
    ["update", CART, { requestObject: deployment(5) }],
    ["update", CART, { requestObject: { ...deployment(5), spec: { replicas: 5 } } }],
  );
  expect(await changesIn(log)).toEqual([
    [{ path: "spec.replicas", to: 2 }],
    [{ path: "spec.replicas", from: 2, to: 5 }],
    undefined,
    [
      { path: "spec.template.spec.containers[app].name", from: "app", to: null },
      { path: IMAGE, from: "cart:1", to: null },
    ],
  ]);
});

test.each([
  ["was not logged", {}],
  ["timed out", { responseStatus: { code: 504 }, requestObject: deployment(7) }],
])("a write is not blamed for the one before it, which %s", async (_, more) => {
  const log = logOf(created, ["update", CART, more], ["update", CART, { responseObject: deployment(7) }]);
  expect(await changesIn(log)).toEqual([[], undefined, undefined]);
});

test("a Secret's history names the keys that changed, and never a value", async () => {
  const url = "/api/v1/namespaces/shop/secrets/db";
  const secret = (value: string) => ({
    metadata: { annotations: { "example.com/copy": value } },
    data: { password: value },
  });
  const log = logOf(
    ["update", url, { responseObject: secret("hunter1") }],
    ["update", url, { responseObject: secret("hunter2") }],
    ["patch", url, { requestObject: { stringData: { token: "hunter3" } } }],
    ["patch", url, { requestObject: [{ op: "add", path: "", value: secret("hunter4") }] }],
    ["patch", url, { responseStatus: { code: 422, reason: "Invalid", message: 'Invalid value: "hunter5"' } }],
  );
  const { writes } = await historyIn(log, "secret/shop/db");
  for (const text of [historyAsText(writes), historyAsJson(writes)].map((lines) => [...lines].join("\n"))) {
    expect(text).toContain("data.password");
    expect(text).toContain("Invalid");
    expect(text).not.toContain("hunter");
  }
});

test("a credential in any other object is masked", async () => {
  const spec = { args: ["--db=postgres://cart:hunter2@db/shop"], env: [{ name: "DB_PASSWORD", value: "hunter3" }] };
  const changes = JSON.stringify(await changesIn(logOf(["patch", CART, { requestObject: { spec } }])));
  expect(changes).toMatch(/--db=postgres:.*db\/shop.*DB_PASSWORD/);
  expect(changes).not.toContain("hunter");
});
