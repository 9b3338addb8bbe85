// One signed call to CloudWatch Logs.

import { request as httpRequest, type IncomingMessage } from "node:http";
import { request as httpsRequest } from "node:https";
import { text } from "node:stream/consumers";
import aws4 from "aws4";
import { HttpsProxyAgent } from "https-proxy-agent";
import { getProxyForUrl } from "proxy-from-env";
import { messageOf, UserError } from "../../util/errors.ts";
import { asText, isObject, type JsonObject, tryJson } from "../../util/json.ts";
import { SECOND } from "../../util/time.ts";
import { PassingFailure } from "../engine/backoff.ts";
import type { AwsCredentials, AwsKeys } from "./credentials.ts";
import type { AwsSetup } from "./setup.ts";

/** Neither is billed by the gigabyte scanned, as Logs Insights is, or by the minute, as Live Tail is. */
export type LogsAction = "DescribeLogStreams" | "FilterLogEvents";

export class NoSuchGroup extends UserError {}

const SILENCE_MS = 60 * SECOND;
const PASSING_ERRORS = /^(?:Throttl|TooManyRequests|RequestLimitExceeded|LimitExceeded|ServiceUnavailable)/;
/** Node's codes for a certificate that it does not trust. Asking again would not help. */
const UNTRUSTED = /CERT|SIGNATURE/;

const PERMISSIONS = "kaplore needs logs:DescribeLogStreams and logs:FilterLogEvents on the log group";
const ADVICE: Record<string, string> = {
  AccessDeniedException: PERMISSIONS,
  "status 403": PERMISSIONS,
  ExpiredTokenException: "sign in to AWS again",
  UnrecognizedClientException: "check your AWS keys, and that the region is enabled for the account",
};

function failureOf(action: LogsAction, status: number, body: JsonObject, { sessionToken }: AwsKeys): UserError {
  const type = asText(body.__type)?.replace(/^.*#/, "") ?? `status ${status}`;
  // After its first line, an answer about a bad signature quotes the request, with the session's token.
  const [reason] = (asText(body.message ?? body.Message) ?? "").split("\n");
  const parts = [`CloudWatch answered ${action} with ${type}`, reason.replace(/\.$/, "")].filter(Boolean).join(": ");
  const message =
    (sessionToken ? parts.replaceAll(sessionToken, "…") : parts) + (ADVICE[type] ? `; ${ADVICE[type]}` : "");
  if (type === "ResourceNotFoundException") return new NoSuchGroup(message);
  return status === 429 || status >= 500 || PASSING_ERRORS.test(type)
    ? new PassingFailure(message)
    : new UserError(message);
}

export class LogsApi {
  private readonly agent: HttpsProxyAgent<string> | undefined;

  constructor(
    private readonly setup: AwsSetup,
    private readonly credentials: AwsCredentials,
  ) {
    const proxy = setup.endpoint.protocol === "https:" ? getProxyForUrl(setup.endpoint.href) : "";
    // ALL_PROXY often names a SOCKS proxy, which the aws CLI does not use either.
    this.agent = /^https?:/.test(proxy) ? new HttpsProxyAgent(proxy, { keepAlive: true }) : undefined;
  }

  /** Throws a `PassingFailure` where another try may succeed. */
  async call(action: LogsAction, parameters: JsonObject, signal: AbortSignal): Promise<JsonObject> {
    const keys = await this.credentials.get();
    const { status, content } = await this.post(action, JSON.stringify(parameters), keys, signal).catch((error) => {
      const message = `cannot reach CloudWatch at ${this.setup.endpoint.host}: ${messageOf(error) || error.code}`;
      throw UNTRUSTED.test(error.code)
        ? new UserError(`${message}; AWS_CA_BUNDLE names a private CA`)
        : new PassingFailure(message);
    });
    const body = tryJson(content);
    if (status !== 200) throw failureOf(action, status, isObject(body) ? body : {}, keys);
    if (!isObject(body)) throw new UserError(`${this.setup.endpoint.host} does not answer as CloudWatch Logs does`);
    return body;
  }

  /** A redirect is not followed, so the keys go nowhere else. */
  private async post(
    action: LogsAction,
    body: string,
    keys: AwsKeys,
    signal: AbortSignal,
  ): Promise<{ status: number; content: string }> {
    const { region, endpoint, ca } = this.setup;
    const unsigned = { "Content-Type": "application/x-amz-json-1.1", "X-Amz-Target": `Logs_20140328.${action}` };
    const { headers } = aws4.sign(
      {
        service: "logs",
        region,
        method: "POST",
        host: endpoint.host,
        path: endpoint.pathname,
        headers: unsigned,
        body,
      },
      keys,
    );
    const send = endpoint.protocol === "https:" ? httpsRequest : httpRequest;
    const response = await new Promise<IncomingMessage>((resolve, reject) => {
      const options = { method: "POST", headers, ca, agent: this.agent, signal, timeout: SILENCE_MS };
      const request = send(endpoint, options, resolve).on("error", reject);
      request.on("timeout", () => request.destroy(new Error("no answer for a minute"))).end(body);
    });
    return { status: response.statusCode ?? 0, content: await text(response) };
  }
}
