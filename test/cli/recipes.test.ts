// Runs the commands of docs/cloud.md as they are printed there.
import { execFile } from "node:child_process";
import { once } from "node:events";
import { chmodSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { promisify } from "node:util";
import { gunzipSync } from "node:zlib";
import { describe, expect, onTestFinished, test } from "vitest";
import { folder } from "../sources/watch.ts";
import { BIN, jsonLines, kaplore, sample } from "../support/command.ts";
import { findTool } from "../support/tools.ts";

const RECIPES = Array.from(readFileSync("docs/cloud.md", "utf8").matchAll(/```sh\n(.*?)```/gs), ([, text]) => text);
const POD = "kube-apiserver-cp1";
const [LOG, AUDIT] = [sample("incident.log"), sample("incident-audit.log.gz")];

/** The sample's lines, each with the time of its record. */
function stampedLines() {
  let time = "";
  return readFileSync(LOG, "utf8")
    .trimEnd()
    .split("\n")
    .map((line) => {
      const [, clock] = /^[IWEF]0102 (\S+)/.exec(line) ?? [];
      if (clock) time = `2027-01-02T${clock}Z`;
      return { line, time };
    });
}
const auditRecords = () =>
  gunzipSync(readFileSync(AUDIT))
    .toString()
    .trimEnd()
    .split("\n")
    .map((line) => JSON.parse(line));

/** What the recipe with this text prints as JSON. */
async function follow(mark: string, env) {
  const script = `kaplore() { '${process.execPath}' '${BIN}' "$@" -o json; }\n${RECIPES.find((recipe) => recipe.includes(mark))}`;
  const { stdout } = await promisify(execFile)("sh", ["-c", script], { env, maxBuffer: 2 ** 28 });
  return stdout
    .trimEnd()
    .split("\n")
    .map((line) => JSON.parse(line));
}

/** An environment in which this program prints this text. */
function standingIn(program: string, output: string) {
  const at = folder({ output, [program]: '#!/bin/sh\nexec cat "$(dirname "$0")/output"\n' });
  chmodSync(at(program), 0o755);
  return { PATH: `${at()}:${process.env.PATH}` };
}

/** In no order, as a cloud sorts by time and a server writes a few lines out of turn. */
const events = (all) =>
  all
    .map(({ severity, source, message, fields, trace }) =>
      JSON.stringify([severity, source, message, fields, trace?.durationMs, trace?.children.length]),
    )
    .sort();
const callers = (rows) => Object.fromEntries(rows.map(({ user, count }) => [user, count]));
const topOfFile = () =>
  kaplore(["top", "-o", "json", AUDIT])
    .stdout.trimEnd()
    .split("\n")
    .map((line) => JSON.parse(line));

test("Loki", async () => {
  const rows = stampedLines().map(({ line, time }) => JSON.stringify({ labels: { pod: POD }, line, timestamp: time }));
  const piped = await follow("logcli", standingIn("logcli", `${rows.join("\n")}\n`));
  expect(events(piped)).toEqual(events(jsonLines([LOG])));
  expect(piped[0]).toMatchObject({ program: "kube-apiserver", host: "cp1" });
});

describe("AKS", () => {
  /** az prints each cell as Python's text for it. */
  const cell = (value) => (value === undefined ? "None" : typeof value === "string" ? value : JSON.stringify(value));
  const az = (rows) =>
    standingIn(
      "az",
      JSON.stringify(
        rows.map((row) => ({ ...row, TableName: "PrimaryResult" })),
        null,
        2,
      ),
    );

  test("the control plane", async () => {
    const rows = stampedLines().map(({ line, time }) => ({
      Category: "kube-apiserver",
      Level: "INFO",
      Message: `${line}\n`,
      PodName: POD,
      Stream: "stderr",
      TimeGenerated: time,
    }));
    expect(events(await follow("AKSControlPlane", az(rows)))).toEqual(events(jsonLines([LOG])));
  });

  test("the audit log", async () => {
    const columns = {
      ...{
        Annotations: "annotations",
        AuditId: "auditID",
        Level: "level",
        ObjectRef: "objectRef",
        RequestObject: "requestObject",
      },
      ...{
        RequestReceivedTime: "requestReceivedTimestamp",
        RequestUri: "requestURI",
        ResponseStatus: "responseStatus",
      },
      ...{
        SourceIps: "sourceIPs",
        Stage: "stage",
        StageReceivedTime: "stageTimestamp",
        TimeGenerated: "stageTimestamp",
      },
      ...{ User: "user", UserAgent: "userAgent", Verb: "verb" },
    };
    const rows = auditRecords().map((record) =>
      Object.fromEntries(Object.entries(columns).map(([column, field]) => [column, cell(record[field])])),
    );
    expect(await follow("AKSAudit", az(rows))).toEqual(topOfFile());
  });
});

describe.skipIf(!findTool("gcloud"))("GKE", () => {
  const PAGE = 500;

  /** An environment in which gcloud knows only a server on loopback, which gives these entries newest first. */
  async function cloudLogging(entries) {
    const newestFirst = entries.toReversed();
    const server = createServer(async (request, response) => {
      if (request.method !== "POST") return response.writeHead(404).end();
      const from = Number((await json(request)).pageToken ?? 0);
      const nextPageToken = from + PAGE < entries.length ? String(from + PAGE) : undefined;
      response.setHeader("Content-Type", "application/json");
      return response.end(JSON.stringify({ entries: newestFirst.slice(from, from + PAGE), nextPageToken }));
    });
    await once(server.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => void server.close().closeAllConnections());
    const home = folder()();
    const address = `127.0.0.1:${server.address().port}`;
    return {
      PATH: process.env.PATH,
      HOME: home,
      CLOUDSDK_CONFIG: home,
      CLOUDSDK_API_ENDPOINT_OVERRIDES_LOGGING: `http://${address}/`,
      // gcloud looks for a metadata service even when it needs no credentials.
      ...{ GCE_METADATA_ROOT: address, GCE_METADATA_HOST: address, GCE_METADATA_IP: address },
      CLOUDSDK_AUTH_DISABLE_CREDENTIALS: "true",
      CLOUDSDK_CORE_PROJECT: "test",
      CLOUDSDK_CORE_CHECK_GCE_METADATA: "false",
      CLOUDSDK_CORE_DISABLE_USAGE_REPORTING: "true",
      CLOUDSDK_COMPONENT_MANAGER_DISABLE_UPDATE_CHECK: "true",
    };
  }

  test("the control plane", async () => {
    const resource = {
      type: "k8s_control_plane_component",
      labels: { component_name: "apiserver", component_location: "europe-west1-b" },
    };
    const severities = { I: "INFO", W: "WARNING", E: "ERROR" };
    const entries = stampedLines().map(({ line, time }) => {
      const [, letter, pid, file, number, message] = /^([IWE])\d{4} \S+ +(\d+) (\S+):(\d+)\] (.*)/.exec(line) ?? [];
      const parsed = letter && {
        severity: severities[letter],
        sourceLocation: { file, line: number },
        jsonPayload: { message, pid },
      };
      return { resource, timestamp: time, ...(parsed || { textPayload: line }) };
    });
    const piped = await follow("k8s_control_plane_component", await cloudLogging(entries));
    expect(events(piped)).toEqual(events(jsonLines([LOG])));
    expect(piped[0].program).toBe("kube-apiserver");
  });

  test("the audit log", async () => {
    const entries = auditRecords().map(({ auditID, stage, stageTimestamp, user, verb, objectRef }) => ({
      resource: { type: "k8s_cluster" },
      timestamp: stageTimestamp,
      operation: { id: auditID, first: true, last: stage === "ResponseComplete" },
      protoPayload: {
        "@type": "type.googleapis.com/google.cloud.audit.AuditLog",
        serviceName: "k8s.io",
        methodName: `io.k8s.core.v1.${objectRef?.resource}.${verb}`,
        resourceName: `core/v1/${objectRef?.resource}`,
        authenticationInfo: { principalEmail: user.username },
      },
    }));
    expect(callers(await follow("k8s_cluster", await cloudLogging(entries)))).toEqual(callers(topOfFile()));
  });
});
