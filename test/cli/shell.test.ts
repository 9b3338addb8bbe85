import { execFileSync, spawnSync } from "node:child_process";
import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { commandLine } from "../../src/cli/options.ts";
import { folder } from "../sources/watch.ts";
import { BIN, kaplore } from "../support/command.ts";
import { kubectl } from "../support/kube-server.ts";
import { launch } from "../support/terminal.ts";
import { findTool } from "../support/tools.ts";

const ROOT = dirname(dirname(BIN));
const manifest = JSON.parse(readFileSync(join(ROOT, "package.json"), "utf8"));

const KUBECONFIG = JSON.stringify({
  contexts: ["staging", "arn:aws:eks:eu-west-1:123456789012:cluster/prod"].map((name) => ({ name, context: {} })),
});

/** A home with the package's commands on its PATH, as npm links them. */
function home() {
  const at = folder({
    "work/apiserver.log": "",
    "work/my logs/etcd.log": "",
    "work/tomorrow.log": "",
    kubeconfig: KUBECONFIG,
  });
  mkdirSync(at("bin"));
  for (const [name, path] of Object.entries(manifest.bin)) symlinkSync(join(ROOT, path), at(`bin/${name}`));
  const folders = { HOME: at(), ZDOTDIR: at(), XDG_CONFIG_HOME: at("config"), XDG_DATA_HOME: at("data") };
  return { at, env: { ...folders, PATH: `${at("bin")}:${process.env.PATH}`, KUBECONFIG: at("kubeconfig") } };
}

const SHELLS = [
  ["bash", "rc", `PS1='ready> '; eval "$(kaplore completion bash)"`, "bash --noprofile --rcfile ../rc"],
  ["zsh", ".zshrc", "PS1='ready> '; autoload compinit; compinit -u -D; source <(kaplore completion zsh)", "zsh -d"],
  [
    "zsh",
    ".zshrc",
    "PS1='ready> '; kaplore completion zsh >~/_kaplore; fpath+=(~); autoload compinit; compinit -u -D",
    "zsh -d",
  ],
  [
    "fish",
    "rc",
    "function fish_prompt; echo 'ready> '; end; set fish_autosuggestion_enabled 0; kaplore completion fish | source",
    "fish --no-config --init-command 'source ../rc'",
  ],
];

/** What is typed before Tab, and the line after it. */
const COMPLETIONS = [
  ["rep", "report "],
  ["--since 10m hist", "--since 10m history "],
  ["report --fail", "report --fail-on "],
  ["report -o m", "report -o markdown "],
  ["report --output=m", "report --output=markdown "],
  ["top --by user,subr", "top --by user,subresource"],
  ["-fq sever", "-fq severity:"],
  ["-q severity:warning,er", "-q severity:warning,error"],
  ["-q 'webhook is:tr", "-q 'webhook is:trace"],
  ["--tz Europe/Par", "--tz Europe/Paris "],
  ["help comp", "help completion "],
  ["completion z", "completion zsh "],
  ["-q 'a b' api", "-q 'a b' apiserver.log "],
  ["tom", "tomorrow.log "],
  ["report to", "report tomorrow.log "],
  ["diff apiserver.log my", "diff apiserver.log my\\ logs/"],
  ["--kubeconfig ../kubec", "--kubeconfig ../kubeconfig "],
  ...(kubectl ? [["--kube-context arn:aws:e", "--kube-context arn:aws:eks:eu-west-1:123456789012:cluster/prod "]] : []),
];

for (const [shell, file, setUp, command] of SHELLS) {
  test.skipIf(!findTool(shell))(`Tab completes in ${shell}, after: ${setUp}`, async () => {
    const { at, env } = home();
    writeFileSync(at(file), setUp);
    const user = launch(`exec ${command}`, { env, cwd: at("work") });
    onTestFinished(() => user.close());
    await user.sees("ready>");
    for (const [typed, completed] of COMPLETIONS) {
      // The mark shows where the cursor was left. Some shells close a quote, or end a list with a space.
      user.types(`kaplore ${typed}\t@`);
      await user.sees(/ready> kaplore .*@/);
      const [, line] = /ready> kaplore (.*)@/.exec(user.screen());
      expect(/[ :/]$/.test(completed) ? line : line.replace(/'? ?$/, "")).toBe(completed);
      user.presses("ctrl+u");
      await user.noLongerSees("@");
    }
  });
}

test("a command is offered only its own options, and no files where a value belongs", () => {
  const offered = (...words: string[]) =>
    kaplore(["__complete", ...words])
      .stdout.replace(/\t.*/g, "")
      .trimEnd()
      .split("\n");
  expect(offered("--f")).toEqual(["--follow", ":4"]);
  expect(offered("report", "--f")).toEqual(["--fail-on", ":4"]);
  expect(offered("report", "--con")).toEqual([":4"]);
  expect(offered("--since", "")).toEqual([":4"]);
  expect(offered("history", "")).toEqual([":4"]);
  expect(offered("--", "--f")).toEqual([":0"]);
});

test.skipIf(!kubectl)("kubectl completes its plug-in's words, and runs it", () => {
  const options = { env: home().env, encoding: "utf8" };
  expect(execFileSync("kubectl", ["__complete", "kaplore", "report", "--fail"], { ...options, stdio: "pipe" })).toMatch(
    /^--fail-on\t.*\n:4\n$/,
  );
  expect(execFileSync("kubectl", ["kaplore", "help", "top"], options)).toContain("Usage: kubectl kaplore top");
});

test.skipIf(!findTool("man"))("man shows every command and option, as text that can be pasted", () => {
  const env = { ...process.env, MANWIDTH: "200", LC_ALL: "C.UTF-8" };
  const { stdout, stderr } = spawnSync("man", ["--warnings", "-l", join(ROOT, manifest.man[0])], {
    env,
    encoding: "utf8",
  });
  expect(stderr).toBe("");
  const program = commandLine();
  for (const command of [program, ...program.commands]) {
    expect(stdout).toContain(command.name());
    for (const { flags, description, hidden } of command.options) {
      if (!hidden) expect(stdout.replace(/\s+/g, " ")).toContain(`${flags} ${description}`);
    }
  }
  expect(stdout).toContain("kaplore -q 'took>1s' --sort took");
  expect(stdout).toContain('~webhok  re:"lease.*lock"');
});

describe("help", () => {
  test.each([[[]], [["report"]], [["history"]]])("%j is the same as --help", (words) => {
    const help = kaplore(["help", ...words]);
    expect(help).toEqual(kaplore([...words, "--help"]));
    expect(help).toMatchObject({
      status: 0,
      stderr: "",
      stdout: expect.stringContaining(`Usage: ${["kaplore", ...words].join(" ")} [`),
    });
  });

  test.each([
    [["help", "reprot"], "report, diff"],
    [["completion", "tcsh"], "bash, zsh, fish"],
    [["--context", "prod", "k8s://"], "give --kube-context"],
    [["report", "--context=prod", "k8s://"], "give --kube-context"],
  ])("%j says what was meant", (words, hint) => {
    expect(kaplore(words, { env: { PATH: "" } })).toMatchObject({ status: 2, stderr: expect.stringContaining(hint) });
  });
});
