import fs from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { type SshServer, sshd, startSshd } from "../support/sshd.ts";
import { findTool } from "../support/tools.ts";
import { rotationStories } from "./rotations.ts";
import { folder, follow, line, lines, read, until } from "./watch.ts";

const busybox = findTool("busybox");
let server: SshServer;

function serve(options = {}) {
  beforeAll(async () => {
    server = await startSshd(options);
    vi.stubEnv("PATH", server.env.PATH);
  });
  afterAll(() => {
    vi.unstubAllEnvs();
    server.stop();
  });
}

function readingStories() {
  test("any file name is only a name", async () => {
    const names = ["a b.log", "it's.log", "$(touch x);`id`.log", "-rf.log", "two\nlines.log", "[1]*.log", "é\\n%s.log"];
    const at = folder(Object.fromEntries(names.map((name, index) => [name, line(index)])));
    const { logs } = await read(names.map((name) => `node:${at(name)}`));
    expect(logs.map((log) => [log.name, log.text()])).toEqual(names.map((name, n) => [`node:${name}`, line(n)]));
  });

  test("wildcards, gzip and a chain of rotated files", async () => {
    const at = folder({ "p 1/api.log": line(3), "p 1/api.log.1": line(2), "p 1/api.log.2.gz": gzipSync(line(1)) });
    const { logs } = await read([`node:${at("p [0-9]/a?i.*")}`]);
    expect(logs.map((log) => log.text())).toEqual([lines(1, 3)]);
  });

  test("a path that matches nothing is named", async () => {
    const path = folder()("*.log");
    await expect(read([`node:${path}`])).rejects.toThrow(`node:${path} does not exist`);
  });
}

// The other side is this machine, and macOS has neither GNU's stat nor BusyBox's.
describe.skipIf(!sshd || process.platform !== "linux")("over ssh", () => {
  describe("with GNU utilities", () => {
    serve();
    readingStories();
    rotationStories("node:");

    test("a connection that is cut in mid-line resumes at the byte", async () => {
      const text = lines(1, 40_000);
      server.link.bytesUntilCut = 777_777;
      const { log } = await read([`node:${folder({ "api.log": text })("api.log")}`]);
      expect(log.text() === text).toBe(true);
      expect(log.states).toEqual([expect.stringMatching(/^reconnecting: node: /), "reading", "ended"]);
    });

    test("two rotations while the host is out of reach lose nothing", async () => {
      const at = folder({ "api.log": line(1) });
      const { log } = await follow([`node:${at("api.log")}`]);
      server.link.refusing = true;
      server.cut();
      await log.is("reconnecting");
      fs.writeFileSync(at("api.log.2.gz"), gzipSync(lines(1, 2)));
      fs.writeFileSync(at("api.log.1"), line(3));
      fs.rmSync(at("api.log"));
      fs.writeFileSync(at("api.log"), line(4));
      server.link.refusing = false;
      await log.shows(lines(1, 4));
      await log.is(/^live$/);
    });

    test("a connection that dies silently is noticed", async () => {
      const path = folder({ "api.log": line(1) })("api.log");
      const { log } = await follow([`node:${path}`]);
      server.freeze();
      fs.appendFileSync(path, line(2));
      await log.shows(lines(1, 2));
      expect(log.states).toEqual(["live", expect.stringContaining("no answer"), "live"]);
    });

    test("--tail fetches little of a long file, and closing ends the other side", async () => {
      const before = server.link.bytesSent;
      const { log, close } = await follow([`node:${folder({ "a.log": lines(1, 99_999) })("a.log")}`], { tail: 1 });
      await log.shows(line(99_999));
      expect(server.link.bytesSent - before).toBeLessThan(200_000);
      close();
      await until(() => expect(server.sessions()).toBe(0));
    });

    test("--sudo goes through sudo -n, and passes on its refusal", async () => {
      const spec = `node:${folder({ "api.log": line(1) })("api.log")}`;
      const sudo = (script: string) =>
        fs.writeFileSync(join(server.remoteBin, "sudo"), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
      sudo('[ "$1" = -n ] && shift && exec "$@"');
      expect((await read([spec], { sudo: true })).log.text()).toBe(line(1));
      sudo("echo 'sudo: a password is required' >&2; exit 1");
      await expect(read([spec], { sudo: true })).rejects.toThrow("a password is required; --sudo needs");
    });

    test("a host that turns us away is an error", async () => {
      server.link.refusing = true;
      onTestFinished(() => {
        server.link.refusing = false;
      });
      await expect(read(["node:/api.log"])).rejects.toThrow(/^cannot read from node: /);
    });

    test("what looks like an option is never a host, and a local file with a colon wins", async () => {
      const { connections } = server.link;
      await expect(read(["-oProxyCommand=false:x"])).rejects.toThrow("does not exist");
      await expect(read(["me@-oProxyCommand=false:x"])).rejects.toThrow("does not exist");
      const cwd = process.cwd();
      process.chdir(folder({ "node:api.log": line(1) })());
      const { log } = await read(["node:api.log"]).finally(() => process.chdir(cwd));
      expect(log.text()).toBe(line(1));
      expect(server.link.connections).toBe(connections);
    });
  });

  describe.skipIf(!busybox)("with BusyBox", () => {
    serve({ busybox });
    readingStories();
    rotationStories("node:");
  });
});
