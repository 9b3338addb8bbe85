// moto on loopback, with dummy keys and a config of its own, and a front for what moto cannot show.
import { execFile, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { createServer as createTlsServer } from "node:https";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { promisify } from "node:util";
import { onTestFinished } from "vitest";
import { BIN } from "./command.ts";
import { findTool } from "./tools.ts";

/** Version 1 cannot export credentials, and an old one would ignore AWS_ENDPOINT_URL. */
function hasVersion2() {
  if (spawnSync("aws", ["--version"], { encoding: "utf8" }).stdout.startsWith("aws-cli/2.")) return true;
  // No file has this name, so it is reported as any missing program is.
  return findTool("version 2 of the aws CLI");
}

export const hasAws = Boolean(findTool("moto_server") && findTool("aws") && hasVersion2());

const REGION = "eu-west-1";
const EVENTS_A_CALL = 5000;

/** Starts the built command without blocking, as a server in this process must go on answering. */
export function startKaplore(args: string[], env) {
  const child = spawn(process.execPath, [BIN, ...args], { env, stdio: ["ignore", "pipe", "pipe"] });
  onTestFinished(() => void child.kill());
  const output = { stdout: "", stderr: "" };
  for (const stream of ["stdout", "stderr"])
    child[stream].setEncoding("utf8").on("data", (text) => (output[stream] += text));
  return { child, output, ended: once(child, "close").then(([status]) => ({ status, ...output })) };
}

export type Moto = Awaited<ReturnType<typeof startMoto>>;

export async function startMoto() {
  const home = mkdtempSync(join(tmpdir(), "kaplore-aws-"));
  const bare = { PATH: process.env.PATH, HOME: home, AWS_EC2_METADATA_DISABLED: "true" };
  const server = spawn("moto_server", ["-H", "127.0.0.1", "-p", "0"], {
    env: bare,
    stdio: ["ignore", "ignore", "pipe"],
  });
  const url: string = await new Promise((resolve, reject) => {
    let said = "";
    server.on("exit", () => reject(new Error(`moto ended: ${said}`)));
    server.stderr.on("data", (text) => {
      said = (said + text).slice(-2000);
      const [address] = /http:\/\/127\.0\.0\.1:\d+(?=\D)/.exec(said) ?? [];
      if (address) resolve(address);
    });
  });
  const files = { AWS_CONFIG_FILE: join(home, "config"), AWS_SHARED_CREDENTIALS_FILE: join(home, "credentials") };
  const keys = { AWS_ACCESS_KEY_ID: "testing", AWS_SECRET_ACCESS_KEY: "testing" };
  const env = { ...bare, ...files, ...keys, AWS_REGION: REGION, AWS_ENDPOINT_URL: url };

  async function call(action: string, parameters: object) {
    const headers = {
      "X-Amz-Target": `Logs_20140328.${action}`,
      "Content-Type": "application/x-amz-json-1.1",
      Authorization: `AWS4-HMAC-SHA256 Credential=testing/20260101/${REGION}/logs/aws4_request, SignedHeaders=host, Signature=0`,
    };
    const response = await fetch(url, { method: "POST", headers, body: JSON.stringify(parameters) });
    return { status: response.status, body: JSON.parse((await response.text()) || "{}") };
  }

  let clusters = 0;
  return {
    url,
    env,
    call,
    aws: async (...args: string[]) => (await promisify(execFile)("aws", args, { env, maxBuffer: 2 ** 28 })).stdout,

    /** An environment in which everything comes from this config file. */
    envOfConfig(config: string) {
      const path = join(mkdtempSync(join(home, "config-")), "config");
      writeFileSync(path, config);
      return { ...bare, ...files, AWS_CONFIG_FILE: path };
    },

    /** For the rest of the test, moto checks signatures and permissions. */
    async requireSignatures() {
      const allowUnsigned = (calls: string) => fetch(`${url}/moto-api/reset-auth`, { method: "POST", body: calls });
      await allowUnsigned("0");
      onTestFinished(async () => void (await allowUnsigned("inf")));
    },

    /** A cluster whose logging is on. `put` takes `[time, message]` pairs, oldest first. */
    async addCluster() {
      const name = `prod-${++clusters}`;
      const logGroupName = `/aws/eks/${name}/cluster`;
      await call("CreateLogGroup", { logGroupName });
      async function put(logStreamName: string, events) {
        await call("CreateLogStream", { logGroupName, logStreamName });
        for (let at = 0; at < events.length; at += EVENTS_A_CALL) {
          const logEvents = events
            .slice(at, at + EVENTS_A_CALL)
            .map(([timestamp, message]) => ({ timestamp, message }));
          const { status, body } = await call("PutLogEvents", { logGroupName, logStreamName, logEvents });
          if (status !== 200 || body.rejectedLogEventsInfo)
            throw new Error(`moto refused events: ${JSON.stringify(body)}`);
        }
      }
      return { name, logGroupName, address: `eks://${name}`, put };
    },

    /**
     * A server in front of moto, for one test. `answer(action, parameters, forward)` gives `{status, body}`, or nothing
     * to break the connection.
     */
    async addFront(answer = (_action, parameters, forward) => forward(parameters), tls?) {
      const calls = [];
      async function serve(request, response) {
        const action = request.headers["x-amz-target"].split(".")[1];
        const parameters = await json(request);
        calls.push({ action, ...parameters });
        const reply = await answer(action, parameters, (changed) => call(action, changed));
        if (reply) response.writeHead(reply.status, reply.headers).end(JSON.stringify(reply.body));
        else response.destroy();
      }
      const front = tls ? createTlsServer(tls, serve) : createServer(serve);
      await once(front.listen(0, "127.0.0.1"), "listening");
      onTestFinished(() => void front.close().closeAllConnections());
      const frontUrl = `${tls ? "https" : "http"}://127.0.0.1:${front.address().port}`;
      return { calls, url: frontUrl, env: { ...env, AWS_ENDPOINT_URL: frontUrl } };
    },

    stop() {
      server.kill();
      rmSync(home, { recursive: true, force: true });
    },
  };
}
