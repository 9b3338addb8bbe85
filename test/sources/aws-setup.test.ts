import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { connect } from "node:net";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { readAwsSetup } from "../../src/sources/cloudwatch/setup.ts";
import { hasAws, type Moto, startKaplore, startMoto } from "../support/aws.ts";
import { saved } from "../support/command.ts";
import { findTool } from "../support/tools.ts";
import { folder, until } from "./watch.ts";

const CONFIG = `
[default]
region = us-east-2
[profile fips]
region = us-west-2
use_fips_endpoint = true
[profile private]
region = eu-west-1
endpoint_url = https://all.example
services = mine
[services mine]
cloudwatch_logs =
  endpoint_url = https://logs.example
`;

test.each([
  [{}, {}, "logs.us-east-2.amazonaws.com"],
  [{}, { AWS_REGION: "cn-north-1" }, "logs.cn-north-1.amazonaws.com.cn"],
  [
    { region: "eu-north-1" },
    { AWS_REGION: "us-east-1", AWS_USE_DUALSTACK_ENDPOINT: "true" },
    "logs.eu-north-1.api.aws",
  ],
  [{ profile: "fips" }, { AWS_PROFILE: "private" }, "logs-fips.us-west-2.amazonaws.com"],
  [{}, { AWS_PROFILE: "private" }, "logs.example"],
  [{}, { AWS_PROFILE: "private", AWS_ENDPOINT_URL: "https://env.example" }, "env.example"],
  [{}, { AWS_PROFILE: "private", AWS_IGNORE_CONFIGURED_ENDPOINT_URLS: "true" }, "logs.eu-west-1.amazonaws.com"],
])("the endpoint for %j and %j is %s", async (choice, env, host) => {
  const files = { AWS_CONFIG_FILE: saved(CONFIG), AWS_SHARED_CREDENTIALS_FILE: saved("") };
  expect((await readAwsSetup(choice, { ...files, ...env })).endpoint.host).toBe(host);
});

describe.skipIf(!hasAws)("the user's AWS set-up", () => {
  const LINE = "I0304 10:15:02.000000       1 app.go:1] it works";
  let moto: Moto;
  let cluster: Awaited<ReturnType<Moto["addCluster"]>>;
  beforeAll(async () => {
    moto = await startMoto();
    cluster = await moto.addCluster();
    await cluster.put("kube-apiserver-9f2c", [[Date.now(), LINE]]);
  });
  afterAll(() => moto?.stop());

  const run = (env, query = "") => startKaplore([cluster.address + query], env).ended;
  const works = { status: 0, stdout: `${LINE}\n` };
  const failsWith = (text: string) => ({ status: 2, stderr: expect.stringContaining(text) });
  const profile = (name: string, settings: string) =>
    `[profile ${name}]\nregion = eu-west-1\nendpoint_url = ${moto.url}\n${settings}\n`;

  test("a role is assumed by the CLI, the signature holds, and two permissions are enough", async () => {
    const allow = (statement) =>
      JSON.stringify({ Version: "2012-10-17", Statement: [{ Effect: "Allow", ...statement }] });
    const policy = (...Action) => ["--policy-name", "p", "--policy-document", allow({ Action, Resource: "*" })];
    const trust = allow({ Action: "sts:AssumeRole", Principal: { AWS: "arn:aws:iam::123456789012:user/dana" } });
    await moto.aws("iam", "create-user", "--user-name", "dana");
    await moto.aws("iam", "put-user-policy", "--user-name", "dana", ...policy("sts:AssumeRole"));
    await moto.aws("iam", "create-role", "--role-name", "reader", "--assume-role-policy-document", trust);
    await moto.aws(
      "iam",
      "put-role-policy",
      "--role-name",
      "reader",
      ...policy("logs:DescribeLogStreams", "logs:FilterLogEvents"),
    );
    const { AccessKeyId, SecretAccessKey } = JSON.parse(
      await moto.aws("iam", "create-access-key", "--user-name", "dana"),
    ).AccessKey;
    const env = moto.envOfConfig(
      profile("dana", `aws_access_key_id = ${AccessKeyId}\naws_secret_access_key = ${SecretAccessKey}`) +
        profile("reader", "role_arn = arn:aws:iam::123456789012:role/reader\nsource_profile = dana"),
    );
    await moto.requireSignatures();
    expect(await run({ ...env, AWS_PROFILE: "reader" })).toMatchObject(works);
    expect(await run({ ...env, AWS_PROFILE: "dana" })).toMatchObject(
      failsWith("kaplore needs logs:DescribeLogStreams"),
    );
    expect(await run(moto.env)).toMatchObject(failsWith("CloudWatch answered"));
    expect(await run({ ...moto.env, ...env }, "?profile=reader")).toMatchObject(works);
  });

  test("keys that run out are renewed while following", async () => {
    const at = folder({
      "keys.cjs": `
        require("fs").appendFileSync(__dirname + "/runs", "x");
        const Expiration = new Date(Date.now() + 6000).toISOString();
        console.log(JSON.stringify({ Version: 1, AccessKeyId: "a", SecretAccessKey: "b", SessionToken: "c", Expiration }));`,
    });
    const env = moto.envOfConfig(profile("brief", `credential_process = ${process.execPath} ${at("keys.cjs")}`));
    const { output } = startKaplore(["-f", `${cluster.address}?profile=brief`], env);
    await until(() => expect(output.stdout).toContain(LINE));
    const before = readFileSync(at("runs")).length;
    await until(() => expect(readFileSync(at("runs")).length).toBeGreaterThan(before));
  });

  test("a profile's own keys need no CLI", async () => {
    const env = moto.envOfConfig(profile("plain", "aws_access_key_id = a\naws_secret_access_key = b"));
    expect(await run({ ...env, AWS_PROFILE: "plain", PATH: folder()() })).toMatchObject(works);
  });

  test("says what is missing", async () => {
    const env = moto.envOfConfig(`[default]\nendpoint_url = ${moto.url}\n${profile("keyless", "")}`);
    expect(await run(env)).toMatchObject(failsWith("set AWS_REGION"));
    expect(await run(env, "?profile=keyless")).toMatchObject(failsWith("no credentials found"));
    expect(await run({ ...env, PATH: folder()() }, "?profile=keyless")).toMatchObject(
      failsWith("aws is not installed"),
    );
  });

  test("a session's token is not shown, and a redirect is not followed", async () => {
    const message = "Bad signature for token-123.\n\nThe request was\nx-amz-security-token:token-123";
    const refusing = await moto.addFront(() => ({
      status: 400,
      body: { __type: "InvalidSignatureException", message },
    }));
    const { stderr } = await run({ ...refusing.env, AWS_SESSION_TOKEN: "token-123" });
    expect(stderr).toContain("Bad signature");
    expect(stderr).not.toContain("token-123");

    const target = await moto.addFront();
    const redirecting = await moto.addFront(() => ({ status: 307, headers: { Location: target.url } }));
    expect(await run(redirecting.env)).toMatchObject(failsWith("status 307"));
    expect(target.calls).toEqual([]);
  });

  test.skipIf(!findTool("openssl"))(
    "certificates are verified, by AWS_CA_BUNDLE if it is set, also through HTTPS_PROXY",
    async () => {
      const at = folder();
      const subject = ["-subj", "/CN=logs", "-addext", "subjectAltName=IP:127.0.0.1,DNS:localhost"];
      execFileSync(
        "openssl",
        ["req", "-x509", "-newkey", "rsa:2048", "-nodes", ...subject, "-keyout", at("key"), "-out", at("cert")],
        { stdio: "ignore" },
      );
      const { env } = await moto.addFront(undefined, { key: readFileSync(at("key")), cert: readFileSync(at("cert")) });
      expect(await run(env)).toMatchObject(failsWith("AWS_CA_BUNDLE"));

      let tunnels = 0;
      const proxy = createServer().on("connect", (request, client) => {
        tunnels++;
        const upstream = connect(Number(request.url.split(":")[1]), "127.0.0.1");
        client.write("HTTP/1.1 200 OK\r\n\r\n");
        client
          .on("error", () => {})
          .pipe(upstream.on("error", () => {}))
          .pipe(client);
      });
      await once(proxy.listen(0, "127.0.0.1"), "listening");
      onTestFinished(() => void proxy.close());
      const trusting = { ...env, AWS_CA_BUNDLE: at("cert"), HTTPS_PROXY: `http://127.0.0.1:${proxy.address().port}` };
      expect(await run({ ...trusting, NO_PROXY: "127.0.0.1" })).toMatchObject(works);
      expect(tunnels).toBe(0);
      expect(await run(trusting)).toMatchObject(works);
      expect(tunnels).toBeGreaterThan(0);
    },
  );
});
