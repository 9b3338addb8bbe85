// This build of OpenSearch has no security plug-in, so TLS and credentials are checked by a proxy.
import { execFileSync } from "node:child_process";
import { createHash, createHmac } from "node:crypto";
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { saved } from "../../support/command.ts";
import type { OpenSearch } from "../../support/opensearch.ts";
import { findTool } from "../../support/tools.ts";
import { type Exchange, INCIDENT, run, startProxy } from "./support.ts";

const WHOLE = { status: 0, stdout: INCIDENT, stderr: "" };
const refusedWith = (text: string) => ({ status: 2, stdout: "", stderr: expect.stringContaining(text) });

function certificate(openssl: string, name: string) {
  const [cert, key] = ["cert.pem", "key.pem"].map((file) => join(dirname(saved("")), file));
  const request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 2 -subj /CN=test".split(" ");
  execFileSync(openssl, [...request, "-addext", `subjectAltName=${name}`, "-keyout", key, "-out", cert], {
    stdio: "ignore",
  });
  return { paths: { cert, key }, cert: readFileSync(cert), key: readFileSync(key) };
}

/** Signature version 4, worked out from the request as it arrived. */
function isSigned({ request, body }: Exchange, secret: string) {
  const [, scope = "", names = "", signature] =
    /Credential=\w+\/(\S+), SignedHeaders=(\S+), Signature=(\w+)/.exec(request.headers.authorization ?? "") ?? [];
  const hash = (text: string) => createHash("sha256").update(text).digest("hex");
  const encode = (text: string) =>
    encodeURIComponent(text).replace(/[!'()*]/g, (sign) => `%${sign.charCodeAt(0).toString(16).toUpperCase()}`);
  const url = new URL(request.url ?? "", "http://engine");
  const query = [...url.searchParams]
    .map((pair) => pair.map(encode).join("="))
    .sort()
    .join("&");
  const headers = names
    .split(";")
    .map((name) => `${name}:${request.headers[name]}\n`)
    .join("");
  const canonical = [
    request.method,
    url.pathname.split("/").map(encode).join("/"),
    query,
    headers,
    names,
    hash(body),
  ].join("\n");
  const signed = ["AWS4-HMAC-SHA256", request.headers["x-amz-date"], scope, hash(canonical)].join("\n");
  const mac = [...scope.split("/"), signed].reduce(
    (key, part) => createHmac("sha256", key).update(part).digest(),
    Buffer.from(`AWS4${secret}`),
  );
  return scope.includes("/eu-west-1/es/") && mac.toString("hex") === signature;
}

export function accessTests(engine: OpenSearch) {
  const openssl = findTool("openssl") as string;
  const guardedBy = (admits: (exchange: Exchange) => boolean) =>
    startProxy(engine.port, {
      before: (exchange) =>
        admits(exchange) || exchange.response.writeHead(401).end(JSON.stringify(exchange.request.headers)),
    });

  test.for([
    [
      { OPENSEARCH_USERNAME: "dana", OPENSEARCH_PASSWORD: "pä:ss" },
      `Basic ${Buffer.from("dana:pä:ss").toString("base64")}`,
    ],
    [{ OPENSEARCH_API_KEY: "a2V5" }, "ApiKey a2V5"],
    [{ OPENSEARCH_TOKEN: "t0ken" }, "Bearer t0ken"],
  ] as const)("signs in with %j, below a path", async ([env, header]) => {
    const proxy = await guardedBy(({ request }) => request.headers.authorization === header);
    expect(await run([proxy.url("behind/incident")], env)).toEqual(WHOLE);
  });

  test("says that credentials are wrong without showing them", async () => {
    const proxy = await guardedBy(() => false);
    const result = await run([proxy.url("incident")], { OPENSEARCH_TOKEN: "s3cret" });
    expect(result).toEqual(refusedWith("wants valid credentials (401): set OPENSEARCH_USERNAME"));
    expect(result.stderr).not.toContain("s3cret");
  });

  test("signs for AWS", async () => {
    const proxy = await guardedBy((exchange) => isSigned(exchange, "secret"));
    const env = {
      ...{ OPENSEARCH_AWS_SERVICE: "es", AWS_REGION: "eu-west-1", AWS_EC2_METADATA_DISABLED: "true" },
      ...{
        AWS_CONFIG_FILE: saved(""),
        AWS_SHARED_CREDENTIALS_FILE: saved(""),
        AWS_ENDPOINT_URL: `http://${proxy.authority}`,
      },
      ...{ AWS_ACCESS_KEY_ID: "testing", AWS_SECRET_ACCESS_KEY: "secret", AWS_SESSION_TOKEN: "session" },
    };
    expect(await run([proxy.url("incid*")], env)).toEqual(WHOLE);
    expect(await run([proxy.url("incid*")], { ...env, AWS_SECRET_ACCESS_KEY: "other" })).toEqual(refusedWith("401"));
  });

  test("follows no redirect", async () => {
    const elsewhere = await startProxy(engine.port);
    const location = `http://${elsewhere.authority}/incident/_search`;
    const proxy = await startProxy(engine.port, {
      before: ({ response }) => response.writeHead(307, { location }).end(),
    });
    expect(await run([proxy.url("incident")], { OPENSEARCH_TOKEN: "t0ken" })).toEqual(
      refusedWith("follows no redirect"),
    );
    expect(elsewhere.passed.requests).toBe(0);
  });

  test.skipIf(!openssl)("verifies the server's certificate, and shows its own", async () => {
    const [server, client, misnamed] = ["IP:127.0.0.1", "DNS:dana", "DNS:other"].map((name) =>
      certificate(openssl, name),
    );
    const proxy = await startProxy(engine.port, { tls: { ...server, ca: client.cert, requestCert: true } });
    const url = proxy.url("incident");
    const trusting = { OPENSEARCH_CA_CERT: server.paths.cert };
    const known = { OPENSEARCH_CLIENT_CERT: client.paths.cert, OPENSEARCH_CLIENT_KEY: client.paths.key };
    expect(await run([url], known)).toEqual(refusedWith("set OPENSEARCH_CA_CERT"));
    expect(await run([url], trusting)).toEqual(refusedWith("set OPENSEARCH_CLIENT_CERT"));
    expect(proxy.passed.requests).toBe(0);
    expect(await run([url], { ...trusting, ...known })).toEqual(WHOLE);

    const other = await startProxy(engine.port, { tls: misnamed });
    expect(await run([other.url("incident")], { OPENSEARCH_CA_CERT: misnamed.paths.cert })).toEqual(
      refusedWith("does not match"),
    );
    expect(await run([url.replace(":", "+http:")])).toEqual(refusedWith("write opensearch://"));
    const plain = await startProxy(engine.port);
    expect(await run([plain.url("incident").replace("+http", "")])).toEqual(refusedWith("write opensearch+http://"));
  });
}
