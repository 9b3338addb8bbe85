// One event's header, whatever its format. The text may be decoded, or bytes read as Latin-1.

import type { Format, Severity } from "../decode/format.ts";
import { formatAt, type HeaderGroups, lineEnd, textHeaderAt } from "../decode/header.ts";
import { clockAt, type KlogHeader, readKlogHeader, stemOf } from "../decode/klog.ts";
import { severityInText } from "../kube/json-severities.ts";
import type { JsonObject } from "../util/json.ts";
import { asObject, asText, isObject, tryJson } from "../util/json.ts";
import { latin1View } from "../util/latin1.ts";
import { matchAt } from "../util/matching.ts";
import { hashOfBytes } from "../util/recent.ts";
import { NO_YEAR, NO_ZONE, readDated, readEpoch, readHeaderTime, type Stamp } from "../util/time.ts";
import { type Audit, readAudit } from "./audit.ts";
import { readPairs, writeStructured } from "./pairs.ts";

/** Formats other than klog come taken apart. `logger` names the library or subsystem, where the record does. */
type Parts = { stamp?: Stamp; message: string; fields: JsonObject; logger?: string };

export type LogRecord = {
  readonly format: Format;
  readonly severity: Severity;
  /** `dispatcher.go:210`, or empty. */
  readonly source: string;
  /** The source's stem: `dispatcher`. */
  readonly file: string;
  /** All that follows the header, as klog's text format has it. */
  readonly body: string;
  /** Where the body lies, if it stands in a page as it is. V8 reads bytes far sooner than a slice's characters. */
  readonly bytes?: DataView;
  readonly bodyAt?: number;
  readonly stamp: Stamp;
  readonly parts: Parts | undefined;
};

/** Of so many of the body's last characters. Nothing if it does not stand in a page. */
export const hashOfBody = ({ bytes, bodyAt = 0, body }: LogRecord, length = body.length): number | undefined =>
  bytes && hashOfBytes(bytes, bodyAt + body.length - length, bodyAt + body.length);

const NO_STAMP: Stamp = { time: Number.NaN, zone: NO_ZONE };
const SPACE = " ".charCodeAt(0);

/** One is made for every event in each pass, so all but the body is read only when asked for. */
export class KlogRecord implements LogRecord {
  readonly body: string;
  readonly bytes: DataView | undefined;
  readonly bodyAt: number;
  private readonly header: KlogHeader;
  private readonly text: string;
  private readonly start: number;

  constructor(header: KlogHeader, text: string, bytes: DataView | undefined, start: number, end: number) {
    const headerEnd = start + header.length;
    this.bodyAt = headerEnd < end && text.charCodeAt(headerEnd) === SPACE ? headerEnd + 1 : headerEnd;
    this.body = text.slice(this.bodyAt, end);
    this.header = header;
    this.text = text;
    this.bytes = bytes;
    this.start = start;
  }

  get format(): Format {
    return "klog";
  }

  get parts(): undefined {
    return undefined;
  }

  get severity(): Severity {
    return this.header.severity;
  }

  get source(): string {
    return this.header.source;
  }

  get file(): string {
    return this.header.file;
  }

  get stamp(): Stamp {
    const { header, text, bytes, start } = this;
    const clock = bytes ? clockAt(bytes, start) : clockAt(latin1View(text.slice(start, start + header.length)), 0);
    return { time: header.day + clock, zone: NO_YEAR };
  }
}

/** Levels by any logger's name for them: a word, etcd's letter or syslog's number. The rest are information. */
const LEVELS: readonly (readonly [Severity, RegExp])[] = [
  ["warning", /^[w4]/i],
  ["error", /^(?:e(?!merg)|dpanic|fail|3)/i],
  ["fatal", /^(?:[fpc0-2]|emerg|alert)/i],
];

const severityNamed = (level = ""): Severity => LEVELS.find(([, names]) => names.test(level))?.[0] ?? "info";

function record(format: Format, severity: Severity, parts: Parts, source = ""): LogRecord {
  const isTrace = parts.message.startsWith("Trace[");
  const body = isTrace ? parts.message : writeStructured(parts.message, parts.fields);
  return { format, severity, source, file: stemOf(source), body, stamp: parts.stamp ?? NO_STAMP, parts };
}

const stampIn = (value: unknown): Stamp | undefined =>
  typeof value === "number" ? (value > 0 && value < 1e19 ? readEpoch(value) : undefined) : readDated(String(value));

/** As with klog, each part is read only when it is asked for. */
export class AuditRecord implements LogRecord {
  readonly audit: Audit;
  #body: string | undefined;
  #stamp: Stamp | undefined;

  constructor(audit: Audit) {
    this.audit = audit;
  }

  get format(): Format {
    return "audit";
  }

  get source(): string {
    return "";
  }

  get file(): string {
    return "";
  }

  get severity(): Severity {
    const { code = 0, stage } = this.audit;
    if (stage === "Panic" || code >= 500) return "error";
    return code === 401 || code === 403 || code === 429 ? "warning" : "info";
  }

  get body(): string {
    const { audit } = this;
    this.#body ??= [audit.verb, audit.url, audit.code || audit.stage, audit.message].filter(Boolean).join(" ");
    return this.#body;
  }

  get stamp(): Stamp {
    const { audit } = this;
    this.#stamp ??= stampIn(audit.stagedAt ?? audit.receivedAt ?? asText(audit.fields.timestamp)) ?? NO_STAMP;
    return this.#stamp;
  }

  get parts(): Parts {
    return { message: this.body, fields: this.audit.fields };
  }
}

function auditRecord(text: string): LogRecord | undefined {
  const end = lineEnd(text, 0);
  // A record that was cut from an array keeps its comma.
  const audit = readAudit(text.slice(0, text[end - 1] === "," ? end - 1 : end));
  return audit && new AuditRecord(audit);
}

function jsonRecord(text: string, format: Format): LogRecord | undefined {
  if (format === "audit") return auditRecord(text);
  const end = lineEnd(text, 0);
  const json = tryJson(text.slice(0, end));
  if (!isObject(json)) return undefined;
  const { ts, time, caller, msg, v, level, ...fields } = json;
  const stamp = stampIn(typeof ts === "number" ? ts : asText(ts ?? time));
  const parts = {
    stamp,
    message: (asText(msg) ?? "").trimEnd() + text.slice(end),
    fields,
    logger: asText(fields.logger),
  };
  const source = asText(caller) ?? "";
  if (format === "zap") return record(format, severityNamed(asText(level)), parts, source);
  // Errors have no verbosity. Releases too old to log a caller gave them one, and only `err` hints at them.
  const isError = v === undefined || (!source && "err" in fields);
  return record(format, isError ? "error" : v === 0 ? severityInText(parts.message) : "info", parts, source);
}

function logrusRecord(text: string): LogRecord {
  const { fields: pairs, rest } = readPairs(text, 0);
  const { time, level, msg, ...fields } = pairs;
  const parts = { stamp: stampIn(asText(time)), message: (asText(msg) ?? "") + rest, fields };
  return record("logrus", severityNamed(asText(level)), parts);
}

const PREAMBLE = "Log file created at: ";

/** Text of no known format may still begin with a date. */
const leadingStamp = (text: string): Stamp | undefined =>
  readDated(text, text.startsWith(PREAMBLE) ? PREAMBLE.length : Number(text[0] === "["));

/** zap's console format has the fields of its JSON after a tab. */
function consoleRecord(rest: string, stamp: Stamp | undefined, { level, logger, caller }: HeaderGroups): LogRecord {
  const end = lineEnd(rest, 0);
  const tab = rest.lastIndexOf("\t{", end);
  const fields = tab < 0 ? undefined : tryJson(rest.slice(tab, end));
  const message = isObject(fields) ? rest.slice(0, tab) + rest.slice(end) : rest;
  return record("zap", severityNamed(level), { stamp, message, fields: asObject(fields), logger }, caller);
}

function textRecord(text: string): LogRecord {
  const header = textHeaderAt(text, 0);
  if (header && text.startsWith("time=")) return logrusRecord(text);
  const format = header?.format ?? "plain";
  const match = header && matchAt(header.pattern, text, 0);
  const groups: HeaderGroups = match?.groups ?? {};
  const { time, uptime, level, logger } = groups;
  const body = text.slice(match?.[0].length);
  const stamp = (time ? readHeaderTime(time) : leadingStamp(text)) ?? NO_STAMP;
  if (format === "zap") return consoleRecord(body, stamp, groups);
  const parts = { stamp, message: body, logger, fields: uptime ? { uptime: Number(uptime) } : {} };
  return { format, severity: severityNamed(level), source: "", file: "", body, stamp, parts };
}

/** `text` is one event, without its final newline. */
export function readRecord(text: string): LogRecord {
  if (text[0] === "{") return readJsonRecord(text, formatAt(text, 0));
  const header = readKlogHeader(text, 0);
  return header ? new KlogRecord(header, text, undefined, 0, text.length) : textRecord(text);
}

/** For an event that begins with a brace, and whose format is known. */
export const readJsonRecord = (text: string, format: Format | undefined): LogRecord =>
  (format && jsonRecord(text, format)) || textRecord(text);
