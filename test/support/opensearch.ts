// A real OpenSearch on loopback, and logs put into it as shippers would.
import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, existsSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

export const START_MS = 240_000;
const NOBODY = 65_534;

export async function freePorts(count: number) {
  const servers = Array.from({ length: count }, () => createServer().listen(0, "127.0.0.1"));
  await Promise.all(servers.map((server) => once(server, "listening")));
  const ports = servers.map((server) => (server.address() as AddressInfo).port);
  await Promise.all(servers.map((server) => once(server.close(), "close")));
  return ports;
}

function startNode(program: string, folder: string, heap: string, settings: Record<string, string | number>) {
  const home = dirname(dirname(realpathSync(program)));
  // conda-forge's build lacks this folder, and has its Java two levels up.
  if (!existsSync(join(home, "plugins"))) mkdirSync(join(home, "plugins"));
  const java = [join(home, "../../lib/jvm"), join(home, "jdk")].find(existsSync);
  const config = join(folder, "config");
  cpSync(join(home, "config"), config, { recursive: true });
  const options = join(config, "jvm.options");
  writeFileSync(options, readFileSync(options, "utf8").replace(/^.*(?:logs\/|HeapDump).*$/gm, ""));
  // It refuses to run as root.
  const user = process.getuid?.() === 0 ? { uid: NOBODY, gid: NOBODY } : undefined;
  if (user) execFileSync("chown", ["-R", `${NOBODY}`, folder]);
  const all = {
    "network.host": "127.0.0.1",
    "path.data": join(folder, "data"),
    "path.logs": join(folder, "logs"),
    "cluster.routing.allocation.disk.threshold_enabled": false,
    ...settings,
  };
  return spawn("nice", [program, ...Object.entries(all).map(([name, value]) => `-E${name}=${value}`)], {
    ...user,
    cwd: folder,
    env: {
      PATH: process.env.PATH,
      OPENSEARCH_JAVA_HOME: java ?? process.env.JAVA_HOME,
      OPENSEARCH_PATH_CONF: config,
      OPENSEARCH_TMPDIR: folder,
      OPENSEARCH_JAVA_OPTS: `-Xms${heap} -Xmx${heap}`,
    },
  });
}

/** Talks to the engine on this port, to set it up. */
export function engineAt(port: number) {
  async function call(method: string, path: string, body?: object | string) {
    const response = await fetch(`http://127.0.0.1:${port}/${path}`, {
      method,
      headers: { "content-type": "application/json" },
      body: typeof body === "object" ? JSON.stringify(body) : body,
    });
    const text = await response.text();
    if (!response.ok) throw new Error(`${method} ${path}: ${text}`);
    return JSON.parse(text);
  }

  /** A document's `_id`, if it has one, is the shipper's own. */
  async function add(index: string, documents: object[]) {
    for (let at = 0; at < documents.length; at += 5000) {
      const lines = documents
        .slice(at, at + 5000)
        .flatMap(({ _id, ...source }: { _id?: string }) => [{ index: { _id } }, source]);
      const body = `${lines.map((line) => JSON.stringify(line)).join("\n")}\n`;
      const { items } = await call("POST", `${index}/_bulk?filter_path=errors,items.*.error`, body);
      if (items) throw new Error(JSON.stringify(items[0]));
    }
    await call("POST", `${index}/_refresh`);
  }

  const url = (index: string) => `opensearch+http://127.0.0.1:${port}/${index}`;

  /** Makes an index of three shards, and gives its URL. */
  async function seed(index: string, documents: object[], { settings = {}, mappings = {} } = {}) {
    await call("PUT", index, { settings: { number_of_shards: 3, number_of_replicas: 0, ...settings }, mappings });
    await add(index, documents);
    return url(index);
  }
  return { port, call, add, seed, url };
}

/** The first node manages the cluster and is the one that is asked, so any other can be killed. */
export async function startOpenSearch(program: string, { nodes = 1, heap = "384m" } = {}) {
  const ports = await freePorts(2 * nodes);
  const folders = ports.slice(nodes).map(() => mkdtempSync(join(tmpdir(), "kaplore-opensearch-")));
  let output = "";
  const children = folders.map((folder, node) => {
    const child = startNode(program, folder, heap, {
      "node.name": `n${node}`,
      "node.roles": node ? "data" : "data,cluster_manager",
      "http.port": ports[node],
      "transport.port": ports[nodes + node],
      "discovery.seed_hosts": `127.0.0.1:${ports[nodes]}`,
      "cluster.initial_cluster_manager_nodes": "n0",
    });
    for (const stream of [child.stdout, child.stderr]) {
      stream.on("data", (text) => (output = (output + text).slice(-4000)));
    }
    return child;
  });
  const hasEnded = (child: ChildProcess) => child.exitCode !== null || child.signalCode !== null;
  const kill = async (child: ChildProcess) => hasEnded(child) || (child.kill("SIGKILL") && once(child, "exit"));
  process.once("exit", () => children.map(kill));
  async function stop() {
    await Promise.all(children.map(kill));
    for (const folder of folders) rmSync(folder, { recursive: true, force: true });
  }

  const engine = engineAt(ports[0]);
  const isUp = () => engine.call("GET", `_cluster/health?wait_for_nodes=${nodes}&timeout=2s`).catch(() => false);
  for (const deadline = Date.now() + START_MS; !(await isUp()); await sleep(250)) {
    if (!children.some(hasEnded) && Date.now() < deadline) continue;
    await stop();
    throw new Error(`OpenSearch did not start:\n${output}`);
  }
  return { ...engine, stop, killNode: (node: number) => kill(children[node]) };
}

export type OpenSearch = Awaited<ReturnType<typeof startOpenSearch>>;
