import { rm } from "node:fs/promises";
import { afterEach, expect, test } from "vitest";
import { KAPLORE } from "../support/terminal.ts";
import { closeAll, open, tempLog } from "./support.ts";

afterEach(closeAll);

test("moving up pauses and counts what is new; G resumes", async () => {
  const log = await tempLog(["first", "second"]);
  const user = await open(["-f", log.path]);
  await user.sees("● live");
  await log.append("third");
  await user.sees(/▌.*third/);

  user.presses("k");
  await user.sees("paused");
  await log.append("fourth", "fifth");
  await user.sees("paused, 2 new");
  expect(user.screen()).toMatch(/▌.*second/);

  user.presses("G");
  await user.sees("● live");
  await user.sees(/▌.*fifth/);
});

test("f follows a file that was opened without -f, and keeps the query", async () => {
  const log = await tempLog(["all is well", "E card declined"]);
  const user = await open(["-q", "severity:error", log.path]);
  user.presses("f");
  await user.sees("● live");
  await log.append("still well", "E gateway timed out");
  await user.sees(/▌.*gateway timed out/);
  await user.sees("2 of 4");
});

test("with the log on a pipe, keys work, and the screen stays when the producer ends", async () => {
  const log = await tempLog(["first", "E second"]);
  const user = await open(`cat "${log.path}" | "${process.execPath}" "${KAPLORE}" -f`);
  await user.sees("ended");
  user.types("/severity:error\r");
  await user.sees("1 of 2");
  user.presses("q");
  expect((await user.exited).exitCode).toBe(0);
});

test("says while a followed file is gone", async () => {
  const log = await tempLog(["first"]);
  const user = await open(["-f", log.path]);
  await rm(log.path);
  await user.sees(`! ${log.path} is gone`);
  await log.append("second");
  await user.sees(/▌.*second/);
  await user.noLongerSees("is gone");
});

test("says when old events were let go", async () => {
  const log = await tempLog(["first"]);
  const user = await open(["-f", "--keep", "2M", log.path]);
  user.presses("g");
  await user.sees("paused");
  await log.append(...Array.from({ length: 12_000 }, () => "filler ".repeat(60)), "newest");
  await user.sees(/Let go of the oldest [\d,]+ events/);
  user.presses("G");
  await user.sees(/▌.*newest/);
});

test("several inputs get a column and a pane", async () => {
  const [one, two] = [await tempLog(["from the first"], "one.log"), await tempLog(["from the second"], "two.log")];
  const user = await open(["-f", one.path, two.path]);
  await user.sees(/I two .*from the second/);
  user.presses("shift+tab", "shift+tab", "space");
  await user.sees("input:one.log");
  await user.noLongerSees("from the second");
});
