// An audit log's questions, by keyboard.
import { execSync } from "node:child_process";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { afterEach, expect, test } from "vitest";
import { auditRecord, requestLine, slowRequest } from "../support/logs.ts";
import { KAPLORE } from "../support/terminal.ts";
import { closeAll, logOf, open, SIZES, SMALL } from "./support.ts";

afterEach(closeAll);

let ids = 0;
const request = (at, username, verb, requestURI, code = 200, more = {}) =>
  auditRecord(`id-${ids++}`, at, at + 0.004, {
    user: { username },
    userAgent: "kubectl/v1.31.2",
    sourceIPs: ["10.0.0.7"],
    verb,
    requestURI,
    responseStatus: { code },
    ...more,
  }).trimEnd();

const INDEXER = "system:serviceaccount:ops:indexer";
const CART = "/apis/apps/v1/namespaces/shop/deployments/cart";
const SECRET = "/api/v1/namespaces/shop/secrets/db";
const cart = (image) => ({ responseObject: { spec: { containers: [{ name: "app", image }] } } });
const secret = (password) => ({ requestObject: { data: { password } }, responseObject: { data: { password } } });
const refusal = {
  annotations: { "authorization.k8s.io/decision": "forbid", "authorization.k8s.io/reason": "no role" },
};

const auditLog = () =>
  logOf(
    [
      request(1, "ci", "patch", CART, 201, cart("cart:1.4")),
      request(2, "ci", "update", SECRET, 200, secret("aHVudGVyMg==")),
      ...Array.from({ length: 40 }, (_, at) =>
        request(10 + at / 4, INDEXER, "list", "/api/v1/pods", at % 4 ? 200 : 429),
      ),
      request(30, INDEXER, "list", "/api/v1/nodes"),
      request(31, INDEXER, "get", "/api/v1/namespaces/shop/pods/till-0"),
      request(65, "ci", "patch", CART, 200, cart("cart:1.5")),
      request(66, "ci", "update", SECRET, 200, secret("c3dvcmRmaXNo")),
      request(70, "dana", "delete", CART, 403, refusal),
      request(80, "dana", "delete", CART, 200, { impersonatedUser: { username: "admin" } }),
    ],
    "audit.log",
  );

const printed = (command) => execSync(`kaplore() { node '${KAPLORE}' "$@"; }; ${command}`, { encoding: "utf8" });

test.each(SIZES)("an audit log at $columns×$rows: who is hammering the server, and who deleted cart", async (size) => {
  const user = await open([(await auditLog()).path], size);
  await user.sees(/ User .*○ ops:indexer +42 .* Verb .* Resource .* Code /s);
  await user.sees(/ ops:indexer +429 LIST +pods/);

  user.presses("2");
  await user.sees(/▌ops:indexer +42 +10 +4 .*\n.* ci +4 /);
  user.presses("enter");
  await user.sees(/▌LIST pods +40 +10 /);
  user.presses("enter");
  await user.sees(/▌10:00:10.004 +4 ms +429 LIST +pods.*row 1\/40/s);
  user.presses("G");
  await user.sees("▌10:00:19.754");
  user.presses("escape", "escape");
  await user.sees(/▌ops:indexer +42 /);

  user.types("1/verb:delete code<400\r");
  await user.sees(/User +dana *\n.* As +admin/);
  user.presses("h");
  await user.sees(/PATCH +201 +ci +created.*image: "car.*DELETE +403 +dana .*▌10:01:20 +DELETE +200 +dana as admin/s);
  user.presses("k", "k");
  await user.sees('spec.containers[app].image: "cart:1.4" → "cart:1.5"');
  user.presses("j", "enter");
  await user.sees(/Decision +forbid · no role/);
});

test("a Secret's data is not shown, copied or saved", async () => {
  const log = await auditLog();
  const user = await open(["-q", "resource:secrets", log.path]);
  user.presses("G", "enter");
  await user.sees("data.password: (hidden)");
  user.presses("escape", "h");
  await user.sees('data.password: "(hidden)" → "(hidden)"');
  user.presses("y", "ctrl+s");
  user.types(`${join(log.folder, "history.txt")}\r`);
  await user.sees("Saved 2 rows");
  const everything = [user.output(), user.clipboard(), await readFile(join(log.folder, "history.txt"), "utf8")];
  expect(everything.map((text) => text.includes("data.password"))).toEqual([true, true, true]);
  expect(everything.join()).not.toMatch(/aHVudGVy|c3dvcmRm/);
});

test("a body is indented", async () => {
  const user = await open([(await auditLog()).path]);
  user.presses("g", "enter");
  await user.sees(
    /│ Response body *\n.*│ {3}spec: *\n.*│ {5}containers: *\n.*│ {7}- name: app *\n.*│ {9}image: cart:1.4/,
  );
});

test.each([
  ["by any fields", "2Bverb,user.username 1m\ro", /verb, user.username/],
  ["a history", "gh", /4 writes/],
])("%s: Ctrl-s saves what the command that Y copies prints", async (_, keys, shown) => {
  const log = await auditLog();
  const user = await open([log.path]);
  user.types(`/-code:429\r${keys}`);
  await user.sees(shown);
  await user.noLongerSees("counting");
  user.presses("Y", "ctrl+s");
  user.types(`${join(log.folder, "table.txt")}\r`);
  await user.sees(/Saved \d rows/);
  expect(await readFile(join(log.folder, "table.txt"), "utf8")).toBe(printed(user.clipboard()));
});

test("a minute opens onto its own requests, and a grouping that cannot be read is refused", async () => {
  const user = await open([(await auditLog()).path], SMALL);
  user.types("2B1 m\r");
  await user.sees("Give fields or keys");
  user.presses("ctrl+u", "1m", "enter", "j");
  await user.sees(/ 10:00:00 +44 .*\n▌10:01:00 +4 /);
  user.presses("enter");
  await user.sees(/▌ci +2 .*\n dana +2 /);
});

test("x hides just the row's own requests, though it has several terms", async () => {
  const user = await open([(await auditLog()).path], SMALL);
  user.presses("2", "b");
  await user.sees("▌LIST pods");
  user.presses("x");
  await user.sees(/NOT \(verb:LIST resource:pods\).* 8 of 48/);
});

test("P makes a pane of any field, and takes one away", async () => {
  const user = await open([(await auditLog()).path], SMALL);
  user.presses("P", "a", "tab", "enter");
  await user.sees(/ As .*\n ○ admin +1 /);
  user.presses("space");
  await user.sees(/as:admin +1 of 48/);
  user.types("Pverb\r");
  await user.noLongerSees(" Verb ");
});

test("s and i show a request once, with its status, whatever records it left", async () => {
  const records = (at, id, code) => [
    slowRequest(at, 2000, { id }),
    requestLine(at + 0.001, "GET", "/api/v1/namespaces/shop/pods/cart", "2s", code, id),
  ];
  const log = await logOf(
    [requestLine(0, "GET", "/healthz", "1ms", 200), ...records(5, "a", 504), ...records(5.5, "b", 200)].map((text) =>
      text.trimEnd(),
    ),
  );
  const user = await open([log.path]);
  user.presses("s");
  await user.sees(/▌10:00:05.000.*▸ .* 504/);
  user.presses("s");
  await user.sees(/▌10:00:05.500.*▸ .* 200/);
  user.presses("s");
  await user.sees("No slow request below this");
  user.presses("S", "i");
  await user.sees(/In flight at.*\n.* 504 .*┃.*\n.* 200 .*┃/);
  expect(user.lines().filter((line) => line.includes("┃"))).toHaveLength(2);
});

test("a value is completed inside brackets, and an operator that lacks a term is explained", async () => {
  const user = await open([(await auditLog()).path], SMALL);
  user.types("/(code:403 OR user:c\t) AND");
  await user.sees(/\(code:403 OR user:ci\) AND +5 of 48 *\n cannot read AND/);
});

test("a narrow row keeps a service account's name, and cuts its namespace", async () => {
  const log = await logOf([request(1, "system:serviceaccount:observability:scraper", "list", "/api/v1/pods")]);
  await (await open([log.path], SMALL)).sees(/I …:scraper +200 LIST/);
});
