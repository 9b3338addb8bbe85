import { execSync } from "node:child_process";
import { readFile, stat, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { afterEach, expect, test } from "vitest";
import { KAPLORE } from "../support/terminal.ts";
import { closeAll, INCIDENT, open, tempLog } from "./support.ts";

afterEach(closeAll);

test("on call: from the headline to the evidence, and back", async () => {
  const user = await open([INCIDENT], { columns: 80, rows: 24 });
  await user.sees(/\d+( more)?: press 4/);
  user.presses("4");
  await user.sees("Next");
  user.presses("enter");
  await user.sees(/\d+ of [\d,]+\n Esc back/);
  user.presses("escape");
  await user.sees("Next");
});

test("a slow request: where its time went, and what else was in flight", async () => {
  const user = await open([INCIDENT]);
  user.types("g/component:etcd took>1s\r");
  await user.sees(/▌.*▸/);
  user.presses("enter");
  await user.sees("← slowest");
  user.presses("i");
  await user.sees("In flight at");
  await user.until(() => user.lines().filter((line) => /▆┃/.test(line)).length > 1);
  user.presses("escape");
  await user.sees("/ component:etcd took>1s");
});

test("one key brings a request's trace and its audit record together", async () => {
  const user = await open([INCIDENT, INCIDENT.replace(".log", "-audit.log.gz")]);
  user.types("2Bsingle\r");
  await user.sees(/▌.*16\.5 s/);
  user.presses("a");
  await user.sees(/\/ audit:[\da-f-]{36} +2 of/);
  expect(user.screen()).toMatch(/incident .*▸ 16\.5 s PATCH deployments web 200/);
  expect(user.screen()).toMatch(/incident-audit .*200 PATCH +16\.5 s deployments \S+\/web/);
});

test("a typo is forgiven in plain sight, and a pasted q is only text", async () => {
  const log = await tempLog(["scraped by prometheus", "quota reached"]);
  const user = await open([log.path]);
  user.types("/promethues\r");
  await user.sees("promethues → prometheus");
  user.presses("escape");
  await user.noLongerSees("promethues");
  user.types("\x1b[200~quota\x1b[201~\r");
  await user.sees(/\/ quota +1 of 2/);
});

test("y copies the event, and Y a command that prints the same matches", async () => {
  const log = await tempLog(["it's $(here)", "elsewhere"], "it's a.log");
  const user = await open([log.path]);
  user.types(`/"it's $(here)"\ry`);
  await user.until(() => user.clipboard().endsWith("server.go:10] it's $(here)"));
  const event = user.clipboard();
  user.presses("Y");
  await user.until(() => user.clipboard().startsWith("kaplore"));
  const command = user.clipboard().replace("kaplore", `"${process.execPath}" "${KAPLORE}"`);
  expect(execSync(command, { encoding: "utf8" })).toBe(`${event}\n`);
});

test("y and Y copy no control bytes, and the command still finds them", async () => {
  const log = await tempLog(["bad \x15name\t\x1bc\u009b", "good name"]);
  const user = await open(["-q", '"\x15name\t\x1bc\u009b"', log.path]);
  user.presses("y");
  await user.until(() => user.clipboard().endsWith("bad ^Uname\t^[c\\u009b"));
  user.presses("Y");
  await user.until(() => user.clipboard().startsWith("kaplore"));
  expect(user.clipboard()).not.toMatch(/\p{Cc}/u);
  const command = user.clipboard().replace("kaplore", `"${process.execPath}" "${KAPLORE}" --count`);
  expect(execSync(command, { encoding: "utf8" })).toBe("1\n");
});

test("Ctrl-s saves the matches to a new file, and never over an old one", async () => {
  const log = await tempLog(["fine", "E broken\x07"]);
  const original = await readFile(log.path, "utf8");
  const user = await open(["-q", "severity:error", log.path], { cwd: log.folder });
  user.presses("ctrl+s", "test.log", "enter");
  await user.sees("it exists already");
  user.presses("ctrl+s", "errors.log", "enter");
  await user.sees("Saved 1 event");
  user.presses("ctrl+s", "errors.jsonl", "enter");
  await user.sees("Saved 1 event to errors.jsonl");
  expect(await readFile(log.path, "utf8")).toBe(original);
  expect(await readFile(join(log.folder, "errors.log"), "utf8")).toBe(
    `${original.split("\n")[1].replace("\x07", "^G")}\n`,
  );
  expect(JSON.parse(await readFile(join(log.folder, "errors.jsonl"), "utf8")).message).toBe("broken\x07");
});

test("a regular expression that runs away can be cancelled", async () => {
  const log = await tempLog([`${"a".repeat(60)}!`]);
  const user = await open([log.path]);
  user.types('/re:"(a+)+$"\r');
  await user.sees("Esc clear");
  user.presses("escape");
  await user.sees(/▌.*aaaa/);
  // Every expression runs on a worker, so the next is answered only if the stuck one was replaced.
  user.types('/re:"a!$"\r');
  await user.sees("1 of 1");
});

test("a regular expression that runs away is stopped, with advice", async () => {
  const log = await tempLog([`${"a".repeat(60)}!`]);
  const user = await open([log.path]);
  user.types('/re:"(a+)+$"\r');
  await user.sees("without finishing: make it more specific");
});

test("Ctrl-s saves every one of many matches, for the user's eyes only", async () => {
  const log = await tempLog(new Array(30_000).fill("filler ".repeat(30)));
  const user = await open([log.path], { cwd: log.folder });
  user.presses("ctrl+s", "all.log", "enter");
  await user.sees("Saved 30,000 events");
  const [copy, original] = await Promise.all([stat(join(log.folder, "all.log")), stat(log.path)]);
  expect([copy.size, copy.mode & 0o777]).toEqual([original.size, 0o600]);
});

test("a word given with -q stays exact, and Y keeps the options that place times", async () => {
  const log = await tempLog(["scraped by prometheus"]);
  const user = await open(["--year", "2024", "--tz", "Asia/Tokyo", "-q", "promethues", log.path]);
  await user.sees("No event matches");
  user.presses("Y");
  await user.until(() => user.clipboard().startsWith("kaplore --year 2024 --tz Asia/Tokyo "));
});

test("inside tmux, a copy goes through tmux too", async () => {
  const log = await tempLog(["copy me"]);
  const script = '#!/bin/sh\nprintf "tmux %s: %s" "$1" "$(cat)" >/dev/tty\n';
  await writeFile(join(log.folder, "tmux"), script, { mode: 0o700 });
  const user = await open([log.path], { env: { TMUX: "mock", PATH: `${log.folder}:${process.env.PATH}` } });
  user.presses("y");
  await user.until(() => /tmux load-buffer: I0226.*copy me/.test(user.output()));
});

test.each([
  ["2", /^ended +took .*\n15:31:35.000 +16.5 s /, { request: { verb: "PATCH" } }],
  ["3", /^count +when +first +last +pattern\n/, { pattern: expect.any(String), count: expect.any(Number) }],
  ["4", /^severity +when +what happened\n■ critical .* etcd/, { id: "f1" }],
  ["5", /^15:30:\d\d +► kube-apiserver started/, { program: "kube-apiserver" }],
])("Ctrl-s saves the table of view %s, as text or as JSON Lines", async (key, text, json) => {
  const [user, { folder }] = [await open([INCIDENT]), await tempLog([])];
  user.presses(key);
  await user.sees(/^(?!.*counting).*row \d+\//s);
  const saved = async (name) => {
    user.presses("ctrl+s", `${folder}/${name}`, "enter");
    await user.sees(`rows to ${folder}/${name}`);
    return readFile(`${folder}/${name}`, "utf8");
  };
  expect((await saved("table.txt")).trimStart()).toMatch(text);
  expect(JSON.parse((await saved("table.jsonl")).split("\n")[0])).toMatchObject(json);
});
