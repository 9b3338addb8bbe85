// Logging in: masters, proxies, banners and sudo, with the real programs.

import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { firstOptions } from "../../src/sources/ssh/options.ts";
import { canIsolateSudo, sshd, startSshd } from "../support/sshd.ts";
import { folder, follow, line, lines, read, until } from "./watch.ts";

async function node(options = {}) {
  const server = await startSshd(options);
  vi.stubEnv("PATH", server.env.PATH);
  onTestFinished(() => {
    vi.unstubAllEnvs();
    server.stop();
  });
  const at = folder({ "api.log": line(1) });
  return { server, at, spec: `node:${at("api.log")}` };
}

/** A session of the user's own, which echoes what it is sent. */
async function session() {
  const child = spawn("ssh", ["node", "cat"]);
  onTestFinished(() => void child.kill());
  async function echoes(text: string) {
    child.stdin.write(text);
    const [reply] = await Promise.race([once(child.stdout, "data"), once(child, "close")]);
    expect(String(reply)).toBe(text);
  }
  await echoes("first");
  return { echoes };
}

const failureOf = (spec: string, options = {}) =>
  read([spec], options).then(
    () => "no failure",
    ({ message }) => message,
  );

describe.skipIf(!sshd || process.platform !== "linux")("logging in over ssh", () => {
  const sharing = (server) => server.configure(`ControlMaster auto\nControlPath ${join(server.home, "master")}`);

  test("quitting leaves alone a session that the user began meanwhile", async () => {
    const { server, spec } = await node();
    sharing(server);
    const { close } = await follow([spec]);
    const user = await session();
    close();
    await until(() => expect(server.sessions()).toBeLessThan(2));
    await user.echoes("second");
    expect(server.link.connections).toBe(2);
  });

  test("the user's master is used, until it falls silent", async () => {
    const { server, at, spec } = await node();
    sharing(server);
    await session();
    const { log } = await follow([spec]);
    expect(server.link.connections).toBe(1);
    server.freeze();
    fs.appendFileSync(at("api.log"), line(2));
    await log.shows(lines(1, 2));
    expect(log.states).toEqual(["live", expect.stringContaining("no answer"), "live"]);
  });

  test.each([
    ["", ["ConnectTimeout=10"]],
    ["ProxyCommand none", ["ConnectTimeout=10"]],
    ["ConnectTimeout 60", []],
    ["Host node\nProxyJump bastion", []],
    ["ProxyCommand false", []],
  ])("only a direct connection with no timeout of the user's gets one: %j", async (settings, timers) => {
    const { server } = await node();
    server.configure(settings);
    const options = await firstOptions("node", new AbortController().signal);
    expect(options.filter((option) => /Timeout|Alive/.test(option))).toEqual(timers);
  });

  test("a proxy's address to sign in at is shown while it waits", async () => {
    const { server, at, spec } = await node();
    const proxy = `printf 'Sign in at https://login.test/\\033[2Jabc\\n' >&2
until [ -e ${at("signed-in")} ]; do sleep 0.1; done
exec ssh -W 127.0.0.1:${server.port} bastion`;
    fs.writeFileSync(at("proxy"), proxy);
    server.configure(`Host node\nProxyCommand sh ${at("proxy")}`);
    const stderr = vi.spyOn(process.stderr, "write").mockReturnValue(true);
    onTestFinished(() => stderr.mockRestore());
    const reading = read([spec]);
    await until(() => expect(stderr).toHaveBeenCalledWith("Sign in at https://login.test/abc\n"));
    fs.writeFileSync(at("signed-in"), "");
    expect((await reading).log.text()).toBe(line(1));
  });

  test("a proxy's reason for failing is the error", async () => {
    const { server, spec } = await node();
    server.configure(`ProxyCommand sh -c 'echo Your session has lapsed >&2'`);
    expect(await failureOf(spec)).toMatch(/^cannot read from node: Your session has lapsed; check/);
  });

  describe("a banner is never the reason", () => {
    const banner = "Authorised use only.\nAll use of sudo: is recorded.\n";

    test("for a refused login", async () => {
      const { server, spec } = await node({ banner });
      server.configure("PubkeyAuthentication no");
      expect(await failureOf(spec, { sudo: true })).toMatch(/^cannot read from node: \S+ Permission denied \S+; check/);
    });

    test.each([
      ["exit 1", "the login ended with status 1 before it ran sh"],
      ["echo This account is not available.; exit 1", "This account is not available"],
    ])("for a login that runs no shell: %s", async (script, reason) => {
      const { server, spec } = await node({ banner });
      fs.writeFileSync(join(server.remoteBin, "sh"), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
      expect(await failureOf(spec)).toContain(`cannot read from node: ${reason}; check`);
    });

    test("for a shell that dies later", async () => {
      const { server, at, spec } = await node({ banner });
      const { log } = await follow([spec]);
      const once = `#!/bin/sh\nrm "$0"; kill -9 "$(cut -d' ' -f4 /proc/$PPID/stat)"\n`;
      fs.writeFileSync(join(server.remoteBin, "dd"), once, { mode: 0o755 });
      fs.appendFileSync(at("api.log"), line(2));
      await log.shows(lines(1, 2));
      await until(() => expect(log.states).toEqual(["live", "reconnecting: node: the connection was closed", "live"]));
    });
  });

  describe.skipIf(!canIsolateSudo())("--sudo", () => {
    const MAY_RUN_SH = "nobody ALL=(root) NOPASSWD: /bin/sh, /usr/bin/sh";

    test("follows a file that only root may read, to its end, under log_output", async () => {
      const { server, at, spec } = await node();
      server.useSudoers(`Defaults log_output, use_pty, iolog_dir=${join(server.home, "io")}\n${MAY_RUN_SH}`);
      const { log } = await follow([spec], { sudo: true });
      const writer = fs.openSync(at("api.log"), "a");
      fs.rmSync(at("api.log"));
      fs.writeSync(writer, line(2));
      fs.closeSync(writer);
      await log.shows(lines(1, 2));
      expect(fs.readdirSync(join(server.home, "io"))).toContain("seq");
    });

    test.each([
      ["nobody ALL=(root) ALL", /a password is required; --sudo needs sudo to run sh without a password$/],
      [`Defaults requiretty\n${MAY_RUN_SH}`, /must have a tty to run sudo; sudoers sets requiretty/],
      [`Defaults noexec\n${MAY_RUN_SH}`, /sudoers sets noexec/],
    ])("names what stands in the way: %j", async (rules, message) => {
      const { server, spec } = await node();
      server.useSudoers(rules);
      expect(await failureOf(spec, { sudo: true })).toMatch(message);
    });
  });
});
