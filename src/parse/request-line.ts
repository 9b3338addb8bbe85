// The line that the server writes for each request from -v=3.

import { readDuration, unescaped } from "../util/go.ts";
import { matchAt } from "../util/matching.ts";
import type { LoggedRequest } from "./request.ts";

const STRING = String.raw`"([^"\\]*(?:\\.[^"\\]*)*)"`;
const OPENING = new RegExp(String.raw`(?:"HTTP" )?verb="(\w+)" URI=${STRING} latency="?([^" ]+)`, "y");
const CALLER = new RegExp(
  String.raw`"?(?: resp=(\d+))? [uU]serAgent=${STRING}(?: audit-ID=${STRING})? srcIP="([^"]*)"`,
  "y",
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

/** A verbose log is little else, and most jobs ask nothing about the caller, so that is read only on demand. */
class RequestLine implements LoggedRequest {
  readonly verb: string;
  readonly url: string;
  readonly durationMs: number | undefined;
  private readonly body: string;
  private readonly callerAt: number;
  private callerMatch: readonly string[] | undefined = undefined;

  constructor(body: string, opening: RegExpExecArray) {
    const durationMs = readDuration(opening[3]);
    this.verb = opening[1];
    this.url = unescaped(opening[2]);
    this.durationMs = Number.isNaN(durationMs) ? undefined : durationMs;
    this.body = body;
    this.callerAt = opening[0].length;
  }

  private get caller(): readonly (string | undefined)[] {
    this.callerMatch ??= matchAt(CALLER, this.body, this.callerAt) ?? [];
    return this.callerMatch;
  }

  /** It ends the line, unless a stack follows or the release is 1.18. */
  get code(): number | undefined {
    const { body } = this;
    return (
      statusAt(body, body.length - STATUS.length - 3) ??
      statusAt(body, body.indexOf(STATUS, this.callerAt + (this.caller[1] ? 0 : (this.caller[0]?.length ?? 0))))
    );
  }

  get userAgent(): string | undefined {
    return unescaped(this.caller[2] ?? "") || undefined;
  }

  get auditId(): string | undefined {
    return this.caller[3] || undefined;
  }

  get client(): string | undefined {
    return withoutPort(this.caller[4]);
  }
}

function oldRequestLine(body: string): LoggedRequest | undefined {
  const opening = matchAt(OLD_OPENING, body, 0);
  if (!opening) return undefined;
  const caller = OLD_CALLER.exec(body);
  const durationMs = readDuration(opening[3]);
  return {
    verb: opening[1],
    url: opening[2],
    client: withoutPort(caller?.[2]),
    userAgent: caller?.[1],
    code: Number(opening[4]) || undefined,
    durationMs: Number.isNaN(durationMs) ? undefined : durationMs,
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
  return opening ? new RequestLine(body, opening) : undefined;
}
