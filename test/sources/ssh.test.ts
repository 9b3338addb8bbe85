import fs from "node:fs";
import { userInfo } from "node:os";
import { join, relative } from "node:path";
import { Readable } from "node:stream";
import { gzipSync } from "node:zlib";
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { openSources } from "../../src/sources/open.ts";
import { connectDisk } from "../../src/sources/ssh/remote.ts";
import { RemoteShell } from "../../src/sources/ssh/shell.ts";
import { type SshServer, sshd, startSshd } from "../support/sshd.ts";
import { findTool } from "../support/tools.ts";
import { rotationStories } from "./rotations.ts";
import { folder, follow, line, lines, read, until } from "./watch.ts";

const busybox = findTool("busybox");
const bash = findTool("bash");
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

/** How many processes have this file as their descriptor 3. */
function holdersOf(path: string) {
  const holds = (pid: string) => {
    try {
      return fs.readlinkSync(`/proc/${pid}/fd/3`) === path;
    } catch {
      return false;
    }
  };
  return fs.readdirSync("/proc").filter(holds).length;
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

  test("any number of followed files are read to their ends after their removal", async () => {
    const names = Array.from({ length: 12 }, (_, n) => `log-${"abcdefghijkl"[n]}.log`);
    const at = folder(Object.fromEntries(names.map((name, n) => [name, line(n)])));
    const { logs } = await follow(names.map((name) => `node:${at(name)}`));
    for (const [n, name] of names.entries()) {
      const writer = fs.openSync(at(name), "a");
      fs.rmSync(at(name));
      fs.writeSync(writer, line(n + 1));
      fs.closeSync(writer);
    }
    for (const [n, log] of logs.entries()) await log.shows(lines(n, n + 1));
    expect(logs).toHaveLength(12);
  });

  test("a hidden file is read only if it is named", async () => {
    const at = folder({ "api.log": line(1), ".old/api.log": line(2), ".other.log": line(3) });
    const texts = async (path: string) => (await read([`node:${path}`])).logs.map((log) => log.text());
    expect(await texts(at())).toEqual([line(1)]);
    expect(await texts(at(".other.log"))).toEqual([line(3)]);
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

    test("without following, it gives up on a host that stays away", async () => {
      const sources = await openSources([`node:${folder({ "api.log": lines(1, 9000) })("api.log")}`], {
        follow: false,
      });
      server.link.refusing = true;
      onTestFinished(() => {
        sources.close();
        server.link.refusing = false;
      });
      server.cut();
      await expect(Readable.from(sources.initial[0].read()).toArray()).rejects.toThrow("lost the connection to node");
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

    test("a location is absolute, and has no user", async () => {
      const path = folder({ "api.log": line(1) })("api.log");
      const { username, homedir } = userInfo();
      const { log } = await read([`${username}@node:${relative(homedir, path)}`]);
      expect(log.location).toBe(`node:${path}`);
    });

    test("an idle log is polled ever more seldom, and many logs' polls are one command", async () => {
      const closing = new AbortController();
      onTestFinished(() => closing.abort());
      const disk = await connectDisk("node", { follow: true, signal: closing.signal, notes: [], losses: [] });
      const clock = vi.spyOn(Date, "now").mockReturnValue(16_000_030);
      const delays = [0, 1000, 4000, 3_600_000].map((idleMs) => disk.pollDelay(idleMs));
      clock.mockRestore();
      expect(delays).toEqual([70, 170, 770, 1570]);

      const run = vi.spyOn(RemoteShell.prototype, "run");
      onTestFinished(() => run.mockRestore());
      const at = folder({ "a.log": "a", "b.log": "bb" });
      const files = await Promise.all(["a.log", "none", "b.log"].map((name) => disk.stat(at(name))));
      expect(files.map((file) => file?.size)).toEqual([1, undefined, 2]);
      expect(run).toHaveBeenCalledTimes(1);
    });

    test("a file that is no longer followed is let go, so that its space comes back", async () => {
      const closing = new AbortController();
      onTestFinished(() => closing.abort());
      const disk = await connectDisk("node", { follow: true, signal: closing.signal, notes: [], losses: [] });
      const path = folder({ "a.log": line(1) })("a.log");
      const info = await disk.stat(path);
      const [first] = [disk.open(info), disk.open(info)];
      await until(() => expect(holdersOf(path)).toBe(2));
      first.close();
      await until(() => expect(holdersOf(path)).toBe(1));
      closing.abort();
      await until(() => expect(holdersOf(path)).toBe(0));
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

  describe.skipIf(!bash)("with bash as sh, as on Red Hat", () => {
    serve();
    beforeAll(() => fs.symlinkSync(bash, join(server.remoteBin, "sh")));
    readingStories();
  });

  describe.skipIf(!busybox)("with BusyBox", () => {
    serve({ busybox });
    readingStories();
    rotationStories("node:");
  });
});
