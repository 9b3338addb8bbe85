// Whole investigations, by keyboard.
import { readFile, writeFile } from "node:fs/promises";
import { gzipSync } from "node:zlib";
import { afterEach, expect, test } from "vitest";
import { closeAll, INCIDENT, open, SIZES, SMALL, tempLog } from "./support.ts";

afterEach(closeAll);

const CLUSTER = INCIDENT.replace("incident.log", "cluster");

const laneOf = (user, label) => user.lines().find((line) => line.startsWith(` ${label} `));

test.each(SIZES)(
  "a bundle at $columns×$rows: from the story to the slow disk's lines, and back with a mark",
  async (size) => {
    const user = await open([CLUSTER], size);
    await user.sees("■ etcd's disk on cp1 was slow");
    user.presses("5");
    await user.sees(/▌11:09:39 .*■ etcd's disk on cp1/);
    const [disk, server, scheduler] = ["etcd cp1", "apiserver cp1", "scheduler cp2"].map((label) =>
      laneOf(user, label),
    );
    expect(disk).toContain("█ etcd-slow-disk █");
    expect(server.indexOf("▒")).toBe(disk.indexOf("█"));
    expect(scheduler.indexOf("×")).toBeGreaterThan(disk.indexOf("█"));
    expect(
      user
        .lines()
        .find((line) => /^ +11:\S+ .*▲.* 11:\S+$/.test(line))
        .indexOf("▲"),
    ).toBe(disk.indexOf("█"));

    user.presses("enter");
    await user.sees(/▌11:09:\d\d.*slow fdatasync/);
    user.types("mask storage\r5");
    await user.sees("◆ mark");
    expect(laneOf(user, "etcd cp1")).toContain("◆");
    user.presses("g");
    await user.sees(/▌.*► etcd on cp\d started/);
    user.presses("enter");
    await user.sees(/▌11:08:58.* I etcd cp/);
  },
);

test("findings are causes with their effects beneath, and an effect names its cause", async () => {
  const user = await open([CLUSTER], SMALL);
  user.presses("4");
  await user.sees(/▌■ +etcd's disk on cp1.*\n ■ +├ etcd stalled/);
  await user.sees(/└ kube-scheduler on cp2 lost its lease/);
  user.presses("j");
  await user.sees(/Cause +etcd's disk on cp1 was slow/);
});

test("lanes that do not fit are counted, and the cursor's is always shown", async () => {
  const user = await open([CLUSTER], { columns: 80, rows: 18 });
  user.presses("5");
  await user.sees(/\+\d more/);
  expect(laneOf(user, "scheduler cp2")).toBeUndefined();
  user.presses("G");
  await user.until(() => laneOf(user, "scheduler cp2"));
});

test.each(SIZES)(
  "a live outage at $columns×$rows: from the headline to a marked line, and on with the log",
  async (size) => {
    const log = await tempLog(["all is well"]);
    const user = await open(["-f", log.path], size);
    await user.sees("No trouble found");
    const outage = (await readFile(INCIDENT, "utf8"))
      .split("\n")
      .filter((line) => /createTransport.*refused/.test(line));
    await log.append(...outage.map((line) => `W ${line.slice(line.indexOf("] ") + 2)}`));
    await user.sees(/■ Going on now: etcd.* unreachable.*r fold repeats/s);
    user.presses("!");
    await user.sees(/paused.*all is well *\n.*▌.*connection refused/s);
    user.types("mpaged\rr");
    await user.sees(new RegExp(`▌.*×${outage.length} paged`));

    user.presses("5");
    await user.sees(/etcd-down.*◆ paged.*Next +Check etcd.*\/ search, or filter/s);
    user.presses("1", "G");
    await log.append("etcd is back");
    await user.sees(/● live.*▌.*etcd is back/s);
  },
);

test("etcd's slow operations show how long they took", async () => {
  await (await open(["-q", "fdatasync", CLUSTER])).sees(/▌.* \d\.\d\d s slow fdatasync/);
});

test("a log that could not all be read is not called healthy", async () => {
  const log = await tempLog(Array.from({ length: 5000 }, (_, n) => `line ${n}`));
  await writeFile(`${log.path}.gz`, gzipSync(await readFile(log.path)).subarray(0, -2000));
  await (await open([`${log.path}.gz`], SMALL)).sees("? No trouble found in what could be read");
});
