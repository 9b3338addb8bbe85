// OpenSSH's real server on loopback, with keys and settings of its own, behind a relay that can break the connection.

import { type ChildProcess, execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { type AddressInfo, createServer, type Socket } from "node:net";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { findTool } from "./tools.ts";

export const sshd = findTool("sshd");

/** Whether a process can have a private view of /etc/sudoers, which needs root and a mount namespace. */
export function canIsolateSudo(): boolean {
  if (!findTool("sudo")) return false;
  if (spawnSync("unshare", ["--mount", "mount", "--bind", "/dev/null", "/etc/sudoers"]).status === 0) return true;
  process.stderr.write("Skipping the tests with the real sudo, which need root and a mount namespace.\n");
  return false;
}

type Options = {
  /** The path of BusyBox, to give the other side its utilities and nothing else. */
  busybox?: string;
  /** The round trip to add, in milliseconds. */
  delayMs?: number;
  /** What the server shows before the login. */
  banner?: string;
};

export type SshServer = Awaited<ReturnType<typeof startSshd>>;

/** With `env` added to a program's environment, its `ssh node` reaches this server. */
export async function startSshd({ busybox, delayMs = 0, banner = "" }: Options = {}) {
  const home = mkdtempSync(join(tmpdir(), "kaplore-sshd-"));
  const at = (name: string) => join(home, name);
  for (const key of ["host", "user"]) execFileSync("ssh-keygen", ["-q", "-t", "ed25519", "-N", "", "-f", at(key)]);
  // sshd insists on this directory when it is run by root, and only its service makes it.
  if (process.getuid?.() === 0) mkdirSync("/run/sshd", { recursive: true });
  const remoteBin = at("remote-bin");
  mkdirSync(remoteBin);
  if (busybox) {
    for (const name of ["sh", "stat", "find", "readlink", "dd", "sed"]) symlinkSync(busybox, join(remoteBin, name));
  }
  const remotePath = busybox ? remoteBin : remoteBin + delimiter + process.env.PATH;
  writeFileSync(at("banner"), banner);
  writeFileSync(
    at("sshd_config"),
    `HostKey ${at("host")}
AuthorizedKeysFile ${at("user.pub")}
${banner && `Banner ${at("banner")}`}
StrictModes no
UsePAM no
PasswordAuthentication no
PermitUserRC no
SetEnv HOME=${home}
ForceCommand PATH='${remotePath}'; echo Welcome >&2; eval "$SSH_ORIGINAL_COMMAND"
`,
  );

  const sessions = new Map<Socket, ChildProcess>();
  const link = { refusing: false, bytesUntilCut: Infinity, connections: 0, bytesSent: 0 };
  const frozen = new WeakSet<Socket>();
  const relay = createServer({ noDelay: true }, (socket) => {
    if (link.refusing) return void socket.destroy();
    link.connections++;
    const server = spawn(sshd as string, ["-i", "-e", "-f", at("sshd_config")], { stdio: ["pipe", "pipe", "ignore"] });
    sessions.set(socket, server);
    const later = (send: () => void) => {
      if (frozen.has(socket)) return;
      if (delayMs) setTimeout(send, delayMs / 2);
      else send();
    };
    socket.on("data", (bytes) => later(() => server.stdin.write(bytes)));
    server.stdout.on("data", (bytes: Buffer) => {
      link.bytesSent += bytes.length;
      link.bytesUntilCut -= bytes.length;
      if (link.bytesUntilCut >= 0) return later(() => socket.write(bytes));
      socket.end(bytes.subarray(0, link.bytesUntilCut));
      frozen.add(socket);
      link.bytesUntilCut = Infinity;
    });
    for (const stream of [socket, server.stdin]) stream.on("error", () => {});
    socket.on("close", () => server.stdin.end());
    server.on("close", () => {
      sessions.delete(socket);
      setTimeout(() => socket.end(), delayMs);
    });
  });
  await once(relay.listen(0, "127.0.0.1"), "listening");

  const configure = (settings = "") =>
    writeFileSync(
      at("ssh_config"),
      `${settings}
Host *
HostName 127.0.0.1
Port ${(relay.address() as AddressInfo).port}
IdentityFile ${at("user")}
IdentitiesOnly yes
IdentityAgent none
UserKnownHostsFile ${at("known_hosts")}
StrictHostKeyChecking accept-new
LogLevel ${banner ? "INFO" : "ERROR"}
`,
    );
  configure();
  mkdirSync(at("bin"));
  writeFileSync(at("bin/ssh"), `#!/bin/sh\nexec ${findTool("ssh")} -F ${at("ssh_config")} "$@"\n`, { mode: 0o755 });

  function cut() {
    for (const socket of sessions.keys()) socket.destroy();
  }
  return {
    env: { PATH: at("bin") + delimiter + process.env.PATH },
    port: (relay.address() as AddressInfo).port,
    /** A directory that is removed with the server. */
    home,
    /** Puts these lines before the client's usual settings, over which they win. */
    configure,
    /** First on the other side's PATH. */
    remoteBin,
    /** Set `refusing` to turn new connections away, or `bytesUntilCut` to break one in mid-flow. */
    link,
    /** How many connections still have a server process. */
    sessions: () => sessions.size,
    /** Makes the other side's `sudo` the real one, run by `nobody` under these rules, which no other process sees. */
    useSudoers(rules: string) {
      const defaults = `Defaults !fqdn, !syslog, !mailerpath, !pam_session, timestampdir=${at("sudo-stamps")}`;
      writeFileSync(at("sudoers"), `${defaults}\n${rules}\n`, { mode: 0o440 });
      const asNobody = `setpriv --reuid=nobody --regid=65534 --clear-groups ${findTool("sudo")}`;
      const isolated = `mount --bind ${at("sudoers")} /etc/sudoers && exec ${asNobody} "$@"`;
      const script = `#!/bin/sh\nexec unshare --mount sh -c '${isolated}' sh "$@"\n`;
      writeFileSync(join(remoteBin, "sudo"), script, { mode: 0o755 });
    },
    cut,
    /** Keeps the present connections open, and lets nothing through them. */
    freeze() {
      for (const socket of sessions.keys()) frozen.add(socket);
    },
    stop() {
      cut();
      relay.close();
      rmSync(home, { recursive: true, force: true });
    },
  };
}
