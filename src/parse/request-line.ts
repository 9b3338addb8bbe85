// The line that the server writes for each request from -v=3.

import { readDuration, unescaped } from "../util/go.ts";
import { matchAt } from "../util/matching.ts";
import type { LoggedRequest } from "./event.ts";

const STRING = String.raw`[^"\\]*(?:\\.[^"\\]*)*`;
/** Releases add keys and move them about, so each is found by its name. Its value is in one of two groups. */
const pairOf = (key: string): string =>
  String.raw`(?:[\w./-]+=(?:"${STRING}"|[^\s"]*) )*?${key}=(?:"(${STRING})|([^\s"]*))`;
const linePattern = (source: string): RegExp => new RegExp(`(?:"HTTP" )?${source}`, "y");
/** Nearly every job that asks for one of these asks for the others. The server writes the latency after the URI. */
const OPENING = linePattern(`(?=${pairOf("verb")})${pairOf("URI")}(?:"? ${pairOf("latency")})?`);
const [LATENCY, AGENT, AUDIT_ID, ADDRESS, RESP] = ["latency", "[uU]serAgent", "audit-ID", "srcIP", "resp"].map((key) =>
  linePattern(pairOf(key)),
);
const STATUS = " resp=";
/** Up to 1.17. A stack may stand between the status and the client. */
const OLD_OPENING = /([A-Z]{3,7}) (\/\S*): \(([^) ]+)\) (\d{3}|hijacked)/y;
const OLD_CALLER = /\[([^[\]]*) (\S+:\d+)\]$/;

function withoutPort(address: string | undefined): string | undefined {
  const host = address?.slice(0, address.lastIndexOf(":") >>> 0);
  return host?.[0] === "[" ? host.slice(1, -1) : host;
}

function statusAt(body: string, at: number): number | undefined {
  return (body.startsWith(STATUS, at) && Number(body.slice(at + STATUS.length, at + STATUS.length + 3))) || undefined;
}

const valueAt = (match: RegExpExecArray | null, group: number): string | undefined =>
  (match && unescaped(match[group] ?? match[group + 1] ?? "")) || undefined;

const valueIn = (body: string, pattern: RegExp): string | undefined => valueAt(matchAt(pattern, body, 0), 1);

function durationIn(text: string | undefined): number | undefined {
  const ms = readDuration(text ?? "");
  return Number.isNaN(ms) ? undefined : ms;
}

/** A verbose log is little else, and most jobs ask about few of its keys, so the later ones are read only on demand. */
class RequestLine implements LoggedRequest {
  readonly verb: string;
  readonly url: string;
  readonly durationMs: number | undefined;
  private readonly body: string;

  constructor(body: string, verb: string, url: string, durationMs: number | undefined) {
    this.verb = verb;
    this.url = url;
    this.durationMs = durationMs;
    this.body = body;
  }

  /** It nearly always ends the line. */
  get code(): number | undefined {
    const { body } = this;
    return statusAt(body, body.length - STATUS.length - 3) ?? (Number(valueIn(body, RESP)) || undefined);
  }

  get userAgent(): string | undefined {
    return valueIn(this.body, AGENT);
  }

  get auditId(): string | undefined {
    return valueIn(this.body, AUDIT_ID);
  }

  get client(): string | undefined {
    return withoutPort(valueIn(this.body, ADDRESS));
  }
}

function oldRequestLine(body: string): LoggedRequest | undefined {
  const opening = matchAt(OLD_OPENING, body, 0);
  if (!opening) return undefined;
  const caller = OLD_CALLER.exec(body);
  return {
    verb: opening[1],
    url: opening[2],
    client: withoutPort(caller?.[2]),
    userAgent: caller?.[1],
    code: Number(opening[4]) || undefined,
    durationMs: durationIn(opening[3]),
  };
}

const [QUOTE, V, A, H, Z] = [...'"vAHZ'].map((character) => character.charCodeAt(0));

export function readRequestLine(body: string): LoggedRequest | undefined {
  if (body.length < 2) return undefined;
  // Two letters spare nearly every other message a regular expression.
  const first = body.charCodeAt(0);
  const second = body.charCodeAt(1);
  if (first !== QUOTE && first !== V) return second >= A && second <= Z ? oldRequestLine(body) : undefined;
  const opening = first === V || second === H ? matchAt(OPENING, body, 0) : null;
  const verb = valueAt(opening, 1);
  const url = verb && valueAt(opening, 3);
  return url ? new RequestLine(body, verb, url, durationIn(valueAt(opening, 5) ?? valueIn(body, LATENCY))) : undefined;
}
