import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import { createServer as createTlsServer, type ServerOptions } from "node:https";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import { BIN, sample } from "../../support/command.ts";
import { podLines, SHIPPERS } from "../../support/shippers.ts";

export const INCIDENT = readFileSync(sample("incident.log"), "utf8");
export const INCIDENT_LINES = podLines(INCIDENT);
export const INCIDENT_DOCUMENTS = INCIDENT_LINES.map(SHIPPERS["fluent-bit"]);

/** With none of the user's own credentials. It does not block, so a proxy in this process can answer it. */
export function start(args: string[], env = {}) {
  const child = spawn(process.execPath, [BIN, ...args], { env: { PATH: process.env.PATH, ...env } });
  const seen = { stdout: "", stderr: "" };
  child.stdout.setEncoding("utf8").on("data", (more) => (seen.stdout += more));
  child.stderr.setEncoding("utf8").on("data", (more) => (seen.stderr += more));
  onTestFinished(() => void child.kill());
  return { child, seen, ended: once(child, "close").then(([status]) => ({ status, ...seen })) };
}

export const run = (args: string[], env = {}) => start(args, env).ended;

export type Exchange = { request: IncomingMessage; body: string; response: ServerResponse };

type ProxyOptions = {
  tls?: ServerOptions;
  /** May answer a request itself. */
  before?(exchange: Exchange): unknown;
  /** May change the engine's answer. */
  after?(answer: Record<string, unknown>, body: string): void;
};

/** A page of whole lines, as against a count or a sample. */
export const isPage = (body: string) => /"size":\d{3,}.*"sort":\[\{/.test(body);

/** Stands before the engine for one test, and counts the documents that pass. */
export async function startProxy(port: number, { tls, before, after }: ProxyOptions = {}) {
  const passed = { requests: 0, documents: 0 };
  async function serve(request: IncomingMessage, response: ServerResponse) {
    const body = await text(request);
    passed.requests++;
    await before?.({ request, body, response });
    if (response.writableEnded || response.destroyed) return;
    const headers = { "content-type": "application/json" };
    const path = request.url?.replace(/^\/behind/, "");
    const sent = await fetch(`http://127.0.0.1:${port}${path}`, {
      method: request.method,
      headers,
      body: body || null,
    });
    const answer = JSON.parse(await sent.text());
    after?.(answer, body);
    passed.documents += answer.hits?.hits.length ?? 0;
    response.writeHead(sent.status, headers).end(JSON.stringify(answer));
  }
  const listener = (request, response) => void serve(request, response).catch(() => response.destroy());
  const server = (tls ? createTlsServer(tls, listener) : createServer(listener)).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  const authority = `127.0.0.1:${(server.address() as AddressInfo).port}`;
  return { passed, authority, url: (index: string) => `opensearch${tls ? "" : "+http"}://${authority}/${index}` };
}
