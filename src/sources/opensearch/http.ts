// Requests to one server. Redirects are not followed, so credentials go nowhere else.
import { Agent as HttpAgent, request as httpRequest, type IncomingMessage, type OutgoingHttpHeaders } from "node:http";
import { Agent as HttpsAgent } from "node:https";
import { buffer } from "node:stream/consumers";
import { gunzipSync } from "node:zlib";
import { messageOf, UserError } from "../../util/errors.ts";
import { asObject, asText, isObject, type JsonObject, tryJson } from "../../util/json.ts";
import { MINUTE, SECOND } from "../../util/time.ts";
import { PassingFailure, type Patience, withBackoff } from "../engine/backoff.ts";
import type { Context } from "../opener.ts";
import type { Address } from "./address.ts";
import { type Authorise, authoriser, type Outgoing, secureContext } from "./credentials.ts";

const CONNECT_MS = 10 * SECOND;
const LONGEST_SILENCE_MS = 5 * MINUTE;
const LONGEST_REASON = 300;
const PASSING_STATUSES = [429, 502, 503, 504];
/** A node that leaves while it is being searched gives these, with status 500 or 404. */
const LOST_NODE =
  /node_(?:disconnected|not_connected|closed)|connect_transport|no_shard_available|search_context_missing/;
const LOOPBACK = /^(?:localhost|127\.[\d.]+|\[::1\])$/;

const ADVICE: readonly (readonly [RegExp, string])[] = [
  [/SELF_SIGNED|UNABLE_TO_(?:VERIFY|GET_ISSUER)/, "if a private CA signed it, set OPENSEARCH_CA_CERT"],
  [/CERTIFICATE_REQUIRED|BAD_CERTIFICATE/, "set OPENSEARCH_CLIENT_CERT and OPENSEARCH_CLIENT_KEY"],
  [/EPROTO|WRONG_VERSION/, "if it speaks plain HTTP, write opensearch+http://"],
];

/** The engine understood a request and would not do it. */
export class Refusal extends UserError {}

/** The innermost of the engine's explanations. */
export function reasonIn(error: unknown): string | undefined {
  if (!isObject(error)) return asText(error);
  const { caused_by: cause, root_cause: roots, reason } = error;
  return reasonIn(cause) ?? reasonIn(Array.isArray(roots) ? roots[0] : undefined) ?? reasonIn(reason);
}

function failureOf({ name }: Address, { statusCode: status = 0, headers }: IncomingMessage, text: string): UserError {
  if (status < 400)
    return new UserError(`${name} redirects elsewhere, and kaplore follows no redirect: name the engine itself`);
  if (status === 401) {
    const how = "OPENSEARCH_USERNAME and OPENSEARCH_PASSWORD, OPENSEARCH_API_KEY or OPENSEARCH_TOKEN";
    return new UserError(`${name} wants valid credentials (401): set ${how}`);
  }
  if (text.includes("index_not_found_exception")) return new UserError(`${name} matches no index`);
  // What a proxy says is left out: it may repeat the request's headers.
  const reason = reasonIn(asObject(tryJson(text)).error)?.slice(0, LONGEST_REASON);
  const message = `${name} answered ${status}${reason ? `: ${reason}` : ""}`;
  if (!(PASSING_STATUSES.includes(status) || LOST_NODE.test(text))) return new Refusal(message);
  return new PassingFailure(message, Math.min(MINUTE, Number(headers["retry-after"]) * SECOND || 0));
}

export type Call<Result> = {
  method?: string;
  path: string;
  body?: object;
  /** May throw a `PassingFailure`, to have the request made again. */
  read(answer: JsonObject, bytes: number): Result;
};

export class Server {
  readonly #address: Address;
  readonly #agent: HttpAgent;
  readonly #authorise: Authorise | undefined;
  #hasAnswered = false;

  static async connect(address: Address, { signal, notes }: Context): Promise<Server> {
    const { protocol, hostname } = address.base;
    const authorise = await authoriser(address.base, signal);
    if (authorise && protocol === "http:" && !LOOPBACK.test(hostname)) {
      notes.push(`${address.name}: credentials are sent unencrypted; opensearch:// uses TLS`);
    }
    const server = new Server(address, authorise);
    signal.addEventListener("abort", () => server.#agent.destroy());
    return server;
  }

  private constructor(address: Address, authorise: Authorise | undefined) {
    this.#address = address;
    this.#authorise = authorise;
    const options = { keepAlive: true, timeout: CONNECT_MS };
    const isPlain = address.base.protocol === "http:";
    this.#agent = isPlain ? new HttpAgent(options) : new HttpsAgent({ ...options, secureContext: secureContext() });
  }

  call<Result>({ method = "GET", path, body, read }: Call<Result>, patience: Patience): Promise<Result> {
    const url = new URL(`./${path}`, this.#address.base);
    const headers = { "accept-encoding": "gzip", ...(body && { "content-type": "application/json" }) };
    const request = { method, url, headers, body: body ? JSON.stringify(body) : "" };
    return withBackoff(async () => {
      const signed = await (this.#authorise?.(request) ?? headers);
      const [response, text] = await this.#exchange(request, signed, patience.signal).catch((error) => {
        throw this.#unreachable(error);
      });
      this.#hasAnswered = true;
      if (response.statusCode !== 200) throw failureOf(this.#address, response, text);
      const answer = tryJson(text);
      if (!isObject(answer)) throw new UserError(`${this.#address.name} does not answer as OpenSearch does`);
      return read(answer, text.length);
    }, patience);
  }

  async #exchange(
    sent: Outgoing,
    headers: OutgoingHttpHeaders,
    signal: AbortSignal,
  ): Promise<[IncomingMessage, string]> {
    const response = await new Promise<IncomingMessage>((resolve, reject) => {
      const request = httpRequest(sent.url, { method: sent.method, headers, agent: this.#agent, signal }, resolve);
      // This takes over from the agent's timeout once there is a connection.
      request.setTimeout(LONGEST_SILENCE_MS, () => request.destroy(new Error("no answer")));
      if (sent.body) request.setHeader("content-length", Buffer.byteLength(sent.body));
      request.on("error", reject).end(sent.body);
    });
    const bytes = await buffer(response);
    return [response, String(response.headers["content-encoding"] === "gzip" ? gunzipSync(bytes) : bytes)];
  }

  /** A server that has never answered is more likely misnamed than restarting, so it is not waited for. */
  #unreachable(error: NodeJS.ErrnoException): UserError {
    const { base } = this.#address;
    const { code = "" } = error;
    const isPlainReset = code === "ECONNRESET" && base.protocol === "http:" && !this.#hasAnswered;
    const advice = isPlainReset
      ? "if it speaks HTTPS, write opensearch://"
      : ADVICE.find(([codes]) => codes.test(code))?.[1];
    const cause = /SSL routines/.test(error.message) ? "TLS failed" : messageOf(error) || code;
    const message = `cannot reach ${base.host}: ${cause}${advice ? `; ${advice}` : ""}`;
    return this.#hasAnswered ? new PassingFailure(message) : new UserError(message);
  }
}
