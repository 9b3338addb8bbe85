import { readFile, rename, writeFile } from "node:fs/promises";
import { afterEach, expect, test } from "vitest";
import { closeAll, INCIDENT, open, SMALL, tempLog } from "./support.ts";

afterEach(closeAll);

/** Every run of one test shares its saved state. */
const run = (...args) => open(args, { ...SMALL, env: { XDG_STATE_HOME: process.env.XDG_STATE_HOME } });

test("marks and queries are there the next day, after the log has been rotated", async () => {
  const log = await tempLog(["first", "E second", "third"]);
  const today = await run(log.path);
  today.types("gjmit began here\rjm\r/severity:error\rq");
  await today.exited;

  await rename(log.path, `${log.path}.1`);
  await log.append("fourth");
  const tomorrow = await run(`${log.path}.1`, log.path);
  await tomorrow.sees(/◆E .*it began here second *\n.*◆I .*third/);
  tomorrow.presses("/", "up", "enter");
  await tomorrow.sees(/\/ severity:error +1 of 4/);
  tomorrow.presses("'");
  await tomorrow.sees(/▌.*third/);
  await tomorrow.sees("in context");
  tomorrow.presses("'");
  await tomorrow.sees(/▌.*second/);
});

test("m edits a note or removes the mark, for good", async () => {
  const log = await tempLog(["first", "second"]);
  const user = await run(log.path);
  user.types("mdraft\rjmgone\rkm two\r");
  await user.sees(/◆I .*draft two first/);
  user.presses("j", "m");
  await user.sees("Ctrl-x remove the mark");
  user.presses("ctrl+x", "q");
  await user.exited;
  const again = await run("--tail", "2", log.path);
  await again.sees(/◆I .*draft two first *\n.* I .*second/);
  expect(again.screen()).not.toContain("gone");
});

test("a state folder that cannot be written costs a word, not the mark", async () => {
  const log = await tempLog(["first"]);
  await writeFile(process.env.XDG_STATE_HOME, "in the way");
  const user = await run(log.path);
  user.types("mnote\r");
  await user.sees("last only for this run");
  await user.sees(/◆I .*note first/);
  expect(await readFile(process.env.XDG_STATE_HOME, "utf8")).toBe("in the way");
});

test("! goes to the headline's evidence, in context, and Esc comes back", async () => {
  const user = await run(INCIDENT);
  user.presses("g", "!");
  await user.sees(/▌15:31:.*refused/);
  await user.sees("in context");
  user.presses("escape");
  await user.noLongerSees("in context");
  user.presses("escape");
  await user.sees(/▌15:30:43/);
});
