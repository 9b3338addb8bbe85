import { execSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { BIN } from "./support/command.ts";
import { launch } from "./support/terminal.ts";

const readme = readFileSync("README.md", "utf8");
const examples = Array.from(readme.matchAll(/^\$ (.*)\n((?:(?!\$ |```).*\n)*)/gm), ([, command, output]) => [
  command,
  output,
]);
const shell = (command: string) => execSync(`kaplore() { node '${BIN}' "$@"; }; ${command}`, { encoding: "utf8" });

test("the README has worked examples", () => expect(examples.length).toBeGreaterThan(2));

test.each(examples)("%s prints what the README says", (command, output) => expect(shell(command)).toBe(output));

test("the README's commands for local files run on the samples", () => {
  const commands = readme.match(/^kaplore (?!-f).*/gm);
  expect(commands.length).toBeGreaterThan(2);
  for (const command of commands) {
    const onSamples = command
      .replace(/(apiserver|bad)\.log/, "samples/incident.log")
      .replace("good.log", "samples/healthy.log");
    expect(shell(onSamples), command).toContain("webhook");
  }
});

test("npm start opens the sample", async () => {
  const user = launch("npm start");
  await user.sees("was unreachable");
  user.presses("q");
  expect((await user.exited).exitCode).toBe(0);
});

test("every link in the manual leads to a file", () => {
  for (const page of [
    "README.md",
    ...readdirSync("docs")
      .filter((name) => name.endsWith(".md"))
      .map((name) => `docs/${name}`),
  ]) {
    for (const [, target] of readFileSync(page, "utf8").matchAll(/\]\(([\w./-]+)[#)]/g)) {
      expect(existsSync(join(dirname(page), target)), `${target} in ${page}`).toBe(true);
    }
  }
});
