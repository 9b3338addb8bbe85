// The headers that begin a record, in every format. Text here is bytes read as Latin-1, so that offsets are byte offsets.

import { asObject, tryJson } from "../util/json.ts";
import { matchesAt } from "../util/matching.ts";
import type { Format } from "./format.ts";

/** The parts of `W0304 10:15:02.123456       1 dispatcher.go:210]`, as patterns with no capturing groups. */
export const KLOG_PARTS = {
  severity: "[IWEF]",
  date: String.raw`(?:0[1-9]|1[0-2])[0-3]\d`,
  // Written out, the six digits are quicker than a counted repeat.
  clock: String.raw`\d\d:\d\d:\d\d\.\d\d\d\d\d\d`,
  pid: String.raw`\d+`,
  source: String.raw`[^ :\]\n]+:\d+`,
} as const;

/** `W0304` */
export const KLOG_START = KLOG_PARTS.severity + KLOG_PARTS.date;
/** `W0304 10:15:02.123456` */
export const KLOG_STAMP = `${KLOG_START} ${KLOG_PARTS.clock}`;
export const KLOG_HEADER = new RegExp(String.raw`${KLOG_STAMP} +${KLOG_PARTS.pid} ${KLOG_PARTS.source}\]`, "y");

/** Where the parts begin. The process id is padded to seven columns, unless the text has been squeezed. */
export const KLOG_COLUMNS = {
  clock: "I0304 ".length,
  point: "I0304 10:15:02".length,
  pid: "I0304 10:15:02.123456 ".length,
  source: "I0304 10:15:02.123456       1 ".length,
} as const;

/** The time that Go's standard log writes. */
export const GO_STAMP = String.raw`\d{4}/\d\d/\d\d \d\d:\d\d:\d\d(?:\.\d+)?`;
const LEVEL = "DEBUG|INFO|WARN|WARNING|ERROR|FATAL";
const CLOCK = String.raw`\d\d:\d\d:\d\d`;
/** What journalctl's `short-monotonic` has after a time like the kernel's. That is a wrapper. */
const HOST_AND_UNIT = String.raw`[\w.-]+ (?:[\w.@/()-]+\[\d+\]|kernel):`;

/** A header of a text format other than klog. */
export type TextHeader = { format: Format; pattern: RegExp };

/** What the groups of its pattern may capture. */
export type HeaderGroups = Partial<Record<"time" | "uptime" | "level" | "logger" | "caller", string>>;

const header = (format: Format, source: string): TextHeader => ({ format, pattern: new RegExp(source, "y") });

/** The first that fits is taken. The message begins where the pattern ends. */
const TEXT_HEADERS: readonly TextHeader[] = [
  header("logrus", String.raw`(?=time="[^"\n]{1,60}" level=)`),
  header("logrus", String.raw`(?<level>TRAC|DEBU|INFO|WARN|ERRO|FATA|PANI)\[\d[^\]\n]{0,40}\] `),
  // Go's standard log. gRPC puts a level after its time, or in older releases before it.
  header("go", `(?<logger>raft)?(?<time>${GO_STAMP}) (?:(?<level>${LEVEL}): )?`),
  header("go", `(?<level>${LEVEL}): (?<time>${GO_STAMP}) `),
  header("go", "(?=http2: (?:server|panic)|(?<level>panic|fatal error): )"),
  // etcd before 3.5
  header("go", String.raw`(?<time>\d{4}-\d\d-\d\d ${CLOCK}\.\d{6}) (?<level>[TDINWEC]) \| `),
  // etcd with --log-format=console
  header(
    "zap",
    String.raw`(?<time>\d{4}-\d\d-\d\dT${CLOCK}[\d.:Z+-]{1,16})\t(?<level>[A-Za-z]{4,6})\t` +
      String.raw`(?:(?<logger>[\w.-]{1,40})\t)?(?<caller>\S{1,200}\.go:\d+)\t`,
  ),
  header("e2e", String.raw`(?<time>[A-Z][a-z]{2} [ \d]?\d ${CLOCK}\.\d{3}): (?:(?<level>${LEVEL}|FAIL): )?`),
  header("e2e", String.raw`(?=STEP: .{1,999}? (?<time>\d\d/\d\d/\d\d ${CLOCK}(?:\.\d+)?)(?:\n|$))`),
  // dmesg, with seconds since boot or with -T. -r and -x put a level first.
  header(
    "kernel",
    String.raw`(?:(?:<|[a-z]{3,8} {0,3}:)(?<level>\d|[a-z]{3,6})(?:>| {0,3}: ))?` +
      String.raw`\[(?: {0,4}(?<uptime>\d{1,9}\.\d{6})|[A-Z][a-z]{2} (?<time>[A-Z][a-z]{2} [ \d]?\d ${CLOCK} \d{4}))\]` +
      String.raw`(?:\[ *[TC]\d+\])?(?! ${HOST_AND_UNIT}) ?`,
  ),
  header("plain", String.raw`(?=\[(?<level>WARNING)\] Deprecated '--)`),
  header("plain", "(?=Flag --|(?<level>Error): |Command env: |Log file created at: )"),
];

/** `letter` begins the first key, and spares most records the other patterns. */
const JSON_HEADERS: readonly { letter: number; format: Format; start: RegExp }[] = (
  [
    ["json", /\{"ts":[\d.e+]+,"(?:caller|logger|msg)":/y],
    ["zap", /\{"level":"[a-z]+","ts":/y],
    ["audit", /\{"kind":"Event","apiVersion":"audit\.k8s\.io/y],
  ] as const
).map(([format, start]) => ({ letter: start.source.charCodeAt('\\{"'.length), format, start }));

// For records that another tool has written again, with its own spacing and order of keys.
const JSON_KEYS: readonly (readonly [Format, string, string])[] = [
  ["audit", "auditID", "stage"],
  ["zap", "msg", "level"],
  ["json", "msg", "ts"],
];

const POINT = ".".charCodeAt(0);

function isKlogAt(text: string, at: number): boolean {
  // Most other lines lack the point of the clock, and are spared the call.
  const hasPoint = at + KLOG_COLUMNS.pid < text.length && text.charCodeAt(at + KLOG_COLUMNS.point) === POINT;
  return hasPoint && matchesAt(KLOG_HEADER, text, at);
}

export function lineEnd(text: string, from: number): number {
  const newline = text.indexOf("\n", from);
  return newline < 0 ? text.length : newline;
}

function jsonFormatAt(text: string, at: number): Format | undefined {
  const first = at + 2 < text.length ? text.charCodeAt(at + 2) : 0;
  for (const { letter, format, start } of JSON_HEADERS)
    if (letter === first && matchesAt(start, text, at)) return format;
  const line = text.slice(at, lineEnd(text, at));
  if (!line.includes('"msg"') && !line.includes('"auditID"')) return undefined;
  // Only the outermost keys count: an export may hold a whole record inside its own.
  const record = asObject(tryJson(line));
  return JSON_KEYS.find(([, one, other]) => one in record && other in record)?.[0];
}

export const textHeaderAt = (text: string, at: number): TextHeader | undefined =>
  TEXT_HEADERS.find(({ pattern }) => matchesAt(pattern, text, at));

/** The format of the record that begins at `at`, the start of a line. None if the line continues another. */
export function formatAt(text: string, at: number): Format | undefined {
  const first = text[at];
  // Nearly every line without a header is one of these, and no header begins so.
  if (first === "\t" || first === " " || (first === "T" && text[at + 1] === "r")) return undefined;
  if (first === "{") return jsonFormatAt(text, at);
  if (isKlogAt(text, at)) return "klog";
  return textHeaderAt(text, at)?.format;
}
