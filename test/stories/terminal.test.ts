// The terminal is the user's: kaplore borrows it, spends few bytes on it, and always gives it back.
import { writeFile } from "node:fs/promises";
import { afterEach, expect, test } from "vitest";
import { KAPLORE } from "../support/terminal.ts";
import { closeAll, INCIDENT, open, start, tempLog } from "./support.ts";

afterEach(closeAll);

const RUN = `"${process.execPath}" "${KAPLORE}"`;

async function atShell() {
  const user = start("PS1='ready> ' exec bash --norc --noprofile -i");
  await user.sees("ready>");
  return user;
}

async function expectRestored(user) {
  await user.until(() => user.emulator.buffer.active.type === "normal");
  expect(user.emulator.modes.wraparoundMode).toBe(true);
  expect(user.output().lastIndexOf("\x1b[?25h")).toBeGreaterThan(user.output().lastIndexOf("\x1b[?25l"));
}

test.each([
  ["q", 0],
  ["ctrl+c", 0],
  ["SIGTERM", 143],
  ["SIGINT", 130],
])("%s leaves the terminal as it was", async (way, status) => {
  const user = start(`sh -c 'echo "pid $$"; exec ${RUN} "${INCIDENT}"'; echo "status $?"; stty -a`);
  await user.sees("q quit");
  if (way.startsWith("SIG")) process.kill(Number(/pid (\d+)/.exec(user.output())[1]), way);
  else user.presses(way);
  await user.sees(/\secho\s/);
  await expectRestored(user);
  expect(user.screen()).toContain(`status ${status}`);
  expect(user.screen()).toMatch(/\sicanon\s/);
});

test("Ctrl-Z stops a whole pipeline, and fg draws the screen again", async () => {
  const user = await atShell();
  user.types(`cat "${INCIDENT}" | ${RUN}\r`);
  await user.sees("q quit");
  user.presses("ctrl+z");
  await user.sees("Stopped");
  await expectRestored(user);
  user.types("fg\r");
  await user.sees("q quit");
  user.presses("?");
  await user.sees("Half a page");
});

test("a resize is followed, down to a window too small to use", async () => {
  const user = await open([INCIDENT], { columns: 250, rows: 70 });
  user.resize(30, 8);
  await user.sees("Enlarge");
  user.resize(80, 24);
  await user.until(() => user.lines()[23].endsWith("q quit") && user.lines()[0].endsWith("events"));
});

test("a move costs at most 700 bytes on average, scrolling included", async () => {
  const user = await open([INCIDENT]);
  user.presses("s");
  await user.sees(/▌.*▸/);
  const lineNumber = () => /line ([\d,]+)/.exec(user.screen())?.[1];
  const [moves, before] = [150, user.bytes()];
  for (let move = 0; move < moves; move++) {
    const line = lineNumber();
    user.presses("j");
    await user.until(() => lineNumber() !== line);
  }
  expect((user.bytes() - before) / moves).toBeLessThanOrEqual(700);
});

test("NO_COLOR sends no colour", async () => {
  const user = await open([INCIDENT], { env: { NO_COLOR: "1" } });
  const codes = [...user.output().matchAll(/\x1b\[([\d;]*)m/g)].flatMap(([, list]) => list.split(";"));
  expect(new Set(codes)).toEqual(new Set(["", "0", "1", "2", "7"]));
});

test("a log's control characters are shown, not obeyed, and wide characters keep the columns", async () => {
  const log = await tempLog(["title \x1b]0;changed\x07 here", `${"日本語".repeat(40)}end`, "last"]);
  const user = await open([log.path], { columns: 80, rows: 24 });
  await user.sees("title ^[]0;changed^G here");
  expect(user.output()).not.toContain("\x1b]0;");
  const row = user.emulator.buffer.active.getLine(user.lines().findIndex((line) => line.includes("日本語")));
  expect(row.getCell(78).getChars()).toBe("…");
});

test("a file that is no log gets one line, and no screen", async () => {
  const log = await tempLog([]);
  await writeFile(log.path, Buffer.from(Array.from({ length: 4096 }, (_, n) => (n * n) % 23)));
  const user = start([log.path]);
  expect((await user.exited).exitCode).toBe(2);
  expect(user.emulator.buffer.active.type).toBe("normal");
  expect(user.screen().trim()).toMatch(/^kaplore: [^\n]*binary[^\n]*$/);
});

test("Ctrl-l mends a screen that something else wrote on", async () => {
  const user = await open([INCIDENT]);
  await new Promise((resolve) => user.emulator.write("\x1b[1;1HBroadcast message", resolve));
  await user.sees("Broadcast message");
  user.presses("ctrl+l");
  await user.noLongerSees("Broadcast message");
});
