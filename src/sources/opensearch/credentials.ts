// Who kaplore says it is, and whom it trusts, from the environment.
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import type { OutgoingHttpHeaders } from "node:http";
import { createSecureContext, type SecureContext } from "node:tls";
import aws4 from "aws4";
import { messageOf, UserError } from "../../util/errors.ts";
import { AwsCredentials } from "../cloudwatch/credentials.ts";
import { readAwsSetup } from "../cloudwatch/setup.ts";

export type Outgoing = { method: string; url: URL; headers: OutgoingHttpHeaders; body: string };

/** Gives a request's headers, with its credentials. */
export type Authorise = (request: Outgoing) => Promise<OutgoingHttpHeaders>;

const AWS_HOST = /\.([a-z\d-]+)\.(es|aoss)\.amazonaws\.com$/;

function fileIn(variable: string): Buffer | undefined {
  const path = process.env[variable];
  try {
    return path ? readFileSync(path) : undefined;
  } catch (error) {
    // The variable may hold a key, where its path was meant.
    throw new UserError(`${variable} must name a file that can be read (${(error as NodeJS.ErrnoException).code})`);
  }
}

export function secureContext(): SecureContext {
  const [ca, cert, key] = ["CA_CERT", "CLIENT_CERT", "CLIENT_KEY"].map((name) => fileIn(`OPENSEARCH_${name}`));
  try {
    return createSecureContext({ ca, cert, key: key ?? cert });
  } catch (error) {
    throw new UserError(`OPENSEARCH_CLIENT_CERT and OPENSEARCH_CLIENT_KEY must be a pair in PEM: ${messageOf(error)}`);
  }
}

function fixedAuthorization(): string | undefined {
  const { OPENSEARCH_USERNAME: user, OPENSEARCH_PASSWORD: password = "" } = process.env;
  const { OPENSEARCH_API_KEY: key, OPENSEARCH_TOKEN: token } = process.env;
  if (key) return `ApiKey ${key.trim()}`;
  if (token) return `Bearer ${token.trim()}`;
  return user ? `Basic ${Buffer.from(`${user}:${password}`).toString("base64")}` : undefined;
}

function awsSigner(service: string, region: string, signal: AbortSignal): Authorise {
  const credentials = new AwsCredentials(undefined, signal);
  return async ({ method, url, headers, body }): Promise<OutgoingHttpHeaders> => {
    // The serverless service insists on this header.
    const hashed = { ...headers, "x-amz-content-sha256": createHash("sha256").update(body).digest("hex") };
    const request = { service, region, method, host: url.host, path: url.pathname + url.search, headers: hashed, body };
    return aws4.sign(request, await credentials.get()).headers ?? {};
  };
}

/** Nothing, if the environment gives no credentials for this host. */
export async function authoriser({ hostname }: URL, signal: AbortSignal): Promise<Authorise | undefined> {
  const authorization = fixedAuthorization();
  const [, hostRegion, hostService] = AWS_HOST.exec(hostname) ?? [];
  const service = process.env.OPENSEARCH_AWS_SERVICE || (authorization ? undefined : hostService);
  if (service) return awsSigner(service, (await readAwsSetup({ region: hostRegion })).region, signal);
  return authorization
    ? async ({ headers }): Promise<OutgoingHttpHeaders> => ({ ...headers, authorization })
    : undefined;
}
