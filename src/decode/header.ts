// How a record announces itself. Text here is bytes read as Latin-1, so that offsets are byte offsets.

import { asObject, tryJson } from "../util/json.ts";
import { matchesAt } from "../util/matching.ts";
import type { Format } from "./format.ts";

// Written out, the six digits are quicker than a counted repeat.
export const KLOG_HEADER = /[IWEF](?:0[1-9]|1[0-2])[0-3]\d \d\d:\d\d:\d\d\.\d\d\d\d\d\d +\d+ [^ :\]\n]+:\d+\]/y;

const TEXT_HEADERS: readonly (readonly [Format, RegExp])[] = [
  ["logrus", /time="[^"\n]{1,60}" level=|(?:TRAC|DEBU|INFO|WARN|ERRO|FATA|PANI)\[\d[^\]\n]{0,40}\] /y],
  ["go", /\d{4}\/\d\d\/\d\d \d\d:\d\d:\d\d(?:\.\d+)? |http2: (?:server|panic)|panic: |fatal error: /y],
  // etcd before 3.5
  ["go", /\d{4}-\d\d-\d\d \d\d:\d\d:\d\d\.\d{6} [TDINWEC] \| /y],
  ["plain", /Flag --|Error: |Command env: |Log file created at: /y],
];

const JSON_HEADERS: readonly (readonly [Format, RegExp])[] = [
  ["json", /\{"ts":[\d.e+]+,"(?:caller|logger|msg)":/y],
  ["zap", /\{"level":"[a-z]+","ts":/y],
  ["audit", /\{"kind":"Event","apiVersion":"audit\.k8s\.io/y],
];

// For records that another tool has written again, with its own spacing and order of keys.
const JSON_KEYS: readonly (readonly [Format, string, string])[] = [
  ["audit", "auditID", "stage"],
  ["zap", "msg", "level"],
  ["json", "msg", "ts"],
];

const PID_COLUMN = "I0304 10:15:02.123456 ".length;
const POINT_COLUMN = "I0304 10:15:02".length;
const POINT = ".".charCodeAt(0);

function isKlogAt(text: string, at: number): boolean {
  // Most other lines lack the point of the clock, and are spared the call.
  const hasPoint = at + PID_COLUMN < text.length && text.charCodeAt(at + POINT_COLUMN) === POINT;
  return hasPoint && matchesAt(KLOG_HEADER, text, at);
}

export function lineEnd(text: string, from: number): number {
  const newline = text.indexOf("\n", from);
  return newline < 0 ? text.length : newline;
}

function jsonFormatAt(text: string, at: number): Format | undefined {
  for (const [format, header] of JSON_HEADERS) if (matchesAt(header, text, at)) return format;
  const line = text.slice(at, lineEnd(text, at));
  if (!line.includes('"msg"') && !line.includes('"auditID"')) return undefined;
  // Only the outermost keys count: an export may hold a whole record inside its own.
  const record = asObject(tryJson(line));
  return JSON_KEYS.find(([, one, other]) => one in record && other in record)?.[0];
}

/** The format of the record that begins at `at`, the start of a line. None if the line continues another. */
export function formatAt(text: string, at: number): Format | undefined {
  const first = text[at];
  // Nearly every line without a header is one of these, and no header begins so.
  if (first === "\t" || first === " " || (first === "T" && text[at + 1] === "r")) return undefined;
  if (first === "{") return jsonFormatAt(text, at);
  if (isKlogAt(text, at)) return "klog";
  return TEXT_HEADERS.find(([, header]) => matchesAt(header, text, at))?.[0];
}
