// The line that the server writes for each request from -v=3.

import { readDuration, unescaped } from "../util/go.ts";
import { matchAt } from "../util/matching.ts";
import type { LoggedRequest } from "./event.ts";

const STRING = String.raw`[^"\\]*(?:\\.[^"\\]*)*`;
/** Releases add keys and move them about, so each is found by its name, stepping over whole pairs. */
const valuePattern = (key: string): RegExp =>
  new RegExp(String.raw`(?:"HTTP" )?(?:[\w./-]+=(?:"${STRING}"|[^\s"]*) )*?${key}=(?:"(${STRING})|([^\s"]*))`, "y");
const [VERB, URI, LATENCY, AGENT, AUDIT_ID, ADDRESS, RESP] = [
  "verb",
  "URI",
  "latency",
  "[uU]serAgent",
  "audit-ID",
  "srcIP",
  "resp",
].map(valuePattern);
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

function valueIn(body: string, pattern: RegExp): string | undefined {
  const match = matchAt(pattern, body, 0);
  return match ? unescaped(match[1] ?? match[2]) || undefined : undefined;
}

function durationIn(text: string | undefined): number | undefined {
  const ms = readDuration(text ?? "");
  return Number.isNaN(ms) ? undefined : ms;
}

/** A verbose log is little else, and most jobs ask about few of its keys, so each is read only on demand. */
class RequestLine implements LoggedRequest {
  readonly verb: string;
  readonly url: string;
  private readonly body: string;

  constructor(body: string, verb: string, url: string) {
    this.verb = verb;
    this.url = url;
    this.body = body;
  }

  get durationMs(): number | undefined {
    return durationIn(valueIn(this.body, LATENCY));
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
  const verb = first === V || second === H ? valueIn(body, VERB) : undefined;
  const url = verb && valueIn(body, URI);
  return url ? new RequestLine(body, verb, url) : undefined;
}
