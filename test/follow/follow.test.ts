// The built command, following real files, pipes, sshd and kubectl.

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { dirname } from "node:path";
import { createInterface } from "node:readline";
import { describe, expect, onTestFinished, test } from "vitest";
import { folder, line, lines, until } from "../sources/watch.ts";
import { kubectl, startKubeServer } from "../support/kube-server.ts";
import { sshd, startSshd } from "../support/sshd.ts";
import { KAPLORE, launch } from "../support/terminal.ts";

function start(args: string[], env = {}) {
  const child = spawn(process.execPath, [KAPLORE, ...args], { env: { ...process.env, ...env } });
  onTestFinished(() => void child.kill());
  child.stdin.on("error", () => {});
  return child;
}

function printing(input: string, env = {}) {
  const child = start(["-f", "-o", "json", input], env);
  const events = [];
  createInterface(child.stdout).on("line", (json) => events.push(JSON.parse(json)));
  const printed = (count: number) => {
    const expected = Array.from({ length: count }, (_, n) => `event ${n + 1}`);
    return until(() => expect(events.map(({ message }) => message)).toEqual(expected));
  };
  return { child, events, printed };
}

function processes() {
  const table = execFileSync("ps", ["-A", "-o", "pid=,ppid=,stat="], { encoding: "utf8" });
  const rows = table.split("\n").map((row) => row.trim().split(/\s+/));
  return rows.filter(([, , state]) => state && !state.startsWith("Z")).map(([pid, parent]) => [+pid, +parent]);
}

async function expectNoSurvivors(child) {
  const family = [child.pid];
  const all = processes();
  for (const pid of family) family.push(...all.filter(([, parent]) => parent === pid).map(([each]) => each));
  expect(family.length).toBeGreaterThan(1);
  child.kill("SIGKILL");
  await until(() => expect(processes().filter(([pid]) => family.includes(pid))).toEqual([]));
}

test("a file, through a rotation", async () => {
  const at = folder({ "api.log": line(1) });
  const { printed } = printing(at("api.log"));
  await printed(1);
  fs.appendFileSync(at("api.log"), line(2));
  fs.renameSync(at("api.log"), at("api.log.1"));
  fs.writeFileSync(at("api.log"), line(3));
  await printed(3);
});

test("more logs than may be open at once, each through a rotation", async () => {
  const count = 120;
  const names = Array.from({ length: count }, (_, n) => `server${n}.log`);
  const at = folder(Object.fromEntries(names.map((name, n) => [name, line(n)])));
  const child = spawn("sh", [
    "-c",
    'ulimit -n 80; exec "$@"',
    "sh",
    process.execPath,
    KAPLORE,
    "-f",
    "-o",
    "json",
    at(),
  ]);
  onTestFinished(() => void child.kill());
  const numbers = [];
  createInterface(child.stdout).on("line", (json) => numbers.push(Number(JSON.parse(json).message.slice(6))));
  await until(() => expect(numbers).toHaveLength(count));
  for (const [n, name] of names.entries()) {
    fs.appendFileSync(at(name), line(count + n));
    fs.renameSync(at(name), at(`${name}.1`));
    fs.writeFileSync(at(name), line(2 * count + n));
  }
  await until(() => expect(numbers.toSorted((a, b) => a - b)).toEqual([...Array(3 * count).keys()]));
});

test.each([
  ["klog's files of two severities", "api.INFO", "api.WARNING", ""],
  ["two copies of a log", "a.log", "b.log", line(1)],
])("%s, which both grow", async (_, one, other, start) => {
  const at = folder({ [one]: line(1), [other]: start });
  const { printed } = printing(at());
  await printed(1);
  for (const n of [2, 3]) {
    for (const name of n === 2 ? [one, other] : [other, one]) fs.appendFileSync(at(name), line(n));
    await printed(n);
  }
  fs.appendFileSync(at(other), line(4));
  await printed(4);
});

test("a pipe, with a trace that arrives in pieces", async () => {
  const { child, events, printed } = printing("-");
  const trace = `I0304 10:15:03.000000       1 trace.go:236] Trace[7]: "Get" url:/api/v1/nodes/a (04-Mar-2026 10:15:02.000) (total time: 1000ms):
Trace[7]: ---"About to write a response" 999ms (10:15:02.999)
Trace[7]: [1.0001s] [1.0001s] END
`;
  child.stdin.write(line(1) + trace.slice(0, 150));
  await printed(1);
  child.stdin.end(trace.slice(150));
  expect(await once(child, "close")).toEqual([0, null]);
  expect(events).toHaveLength(2);
  expect(events[1].trace.children[0].name).toBe("About to write a response");
});

test("a reader that is slow to start gets every line", async () => {
  const child = start(["-f", "-"]);
  const text = lines(1, 200_000);
  child.stdin.end(text);
  await until(() => expect(child.stdout.readableLength).toBeGreaterThan(0));
  expect(Buffer.concat(await child.stdout.toArray()).toString() === text).toBe(true);
});

describe.skipIf(!sshd || process.platform !== "linux")("over ssh", () => {
  async function node() {
    const server = await startSshd();
    onTestFinished(server.stop);
    return { server, path: folder({ "api.log": line(1) })("api.log") };
  }

  test("a cut in mid-line, and then SIGKILL, which leaves nothing on either side", async () => {
    const { server, path } = await node();
    const { child, printed } = printing(`node:${path}`, server.env);
    await printed(1);
    server.link.bytesUntilCut = 50_000;
    fs.appendFileSync(path, lines(2, 3000));
    await printed(3000);
    expect(server.link.connections).toBe(2);
    await expectNoSurvivors(child);
    await until(() => expect(server.sessions()).toBe(0));
  });

  test("an archive on the node", async () => {
    const { server, path } = await node();
    execFileSync("tar", ["czf", "bundle.tgz", "api.log"], { cwd: dirname(path) });
    await printing(`node:${dirname(path)}/bundle.tgz`, server.env).printed(1);
  });

  test("the screen says that it is reconnecting, and catches up", async () => {
    const { server, path } = await node();
    const user = launch(["-f", `node:${path}`], { env: server.env });
    await user.sees("event 1");
    server.link.refusing = true;
    server.cut();
    await user.sees(/reconnecting/i);
    fs.appendFileSync(path, line(2));
    server.link.refusing = false;
    await user.sees("event 2");
    await user.noLongerSees(/reconnecting/i);
    user.presses("q");
    expect((await user.exited).exitCode).toBe(0);
  });

  test("the screen itself runs on the node, through ssh -t", async () => {
    const { server, path } = await node();
    const user = launch(`ssh -t node "'${process.execPath}' '${KAPLORE}' -f '${path}'"`, { env: server.env });
    await user.sees("event 1");
    fs.appendFileSync(path, line(2));
    await user.sees("event 2");
    user.presses("q");
    expect((await user.exited).exitCode).toBe(0);
  });
});

test.skipIf(!kubectl)("a pod, through a restart, and then SIGKILL, which leaves no kubectl", async () => {
  const server = await startKubeServer();
  onTestFinished(server.stop);
  const pod = server.addPod("api-1");
  pod.log(line(1));
  const { child, events, printed } = printing("k8s://kube-system/api-1", server.env);
  await printed(1);
  pod.cutWithin(line(2));
  pod.restart();
  pod.log(line(3));
  await printed(3);
  expect(events[2].time).toMatch(/^2026-03-04T10:15:02/);
  await expectNoSurvivors(child);
});
