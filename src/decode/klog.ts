// Reads klog's header. A big log has millions, but apart from their clocks only about a thousand different ones. Each
// is parsed once and then looked up by its bytes, which are several times quicker to read than a string's characters.
import { detached } from "../util/latin1.ts";
import { endOfMatch } from "../util/matching.ts";
import { SECOND, twoDigits, yearlessDay } from "../util/time.ts";
import type { Severity } from "./format.ts";
import { KLOG_COLUMNS, KLOG_HEADER } from "./header.ts";

/** All that a header says but its clock. `length` reaches just past the `]`. */
export type KlogHeader = { severity: Severity; day: number; source: string; file: string; length: number };

const CLOCK_AT = KLOG_COLUMNS.clock;
const CLOCK_END = KLOG_COLUMNS.pid - 1;
const SOURCE_AT = KLOG_COLUMNS.source;
const SEVERITIES: Record<string, Severity> = { I: "info", W: "warning", E: "error", F: "fatal" };

/** `mutating/dispatcher.go:210` is `dispatcher`. */
export const stemOf = (source: string): string => /^[^.:]*/.exec(source.slice(source.lastIndexOf("/") + 1))?.[0] ?? "";

/** The header that begins at `at`, if one does. */
export function readKlogHeader(text: string, at: number): KlogHeader | undefined {
  const end = endOfMatch(KLOG_HEADER, text, at);
  if (!end) return undefined;
  const source = text.slice(text.lastIndexOf(" ", end - 1) + 1, end - 1);
  const day = yearlessDay(twoDigits(text, at + 1), twoDigits(text, at + 3));
  return { severity: SEVERITIES[text[at]], day, source, file: stemOf(source), length: end - at };
}

/** The two-digit numbers at the start of four bytes and, in the third byte, at their end. */
function pairsAt(bytes: DataView, at: number): number {
  const digits = bytes.getInt32(at, true) & 0x0f0f0f0f;
  return (Math.imul(digits, 10) + (digits >>> 8)) & 0x00ff00ff;
}

/** The clock of the header that begins at `start`, in milliseconds since midnight. */
export function clockAt(bytes: DataView, start: number): number {
  const at = start + CLOCK_AT;
  const seconds =
    (pairsAt(bytes, at) & 0xff) * 3600 + (pairsAt(bytes, at + 3) & 0xff) * 60 + (pairsAt(bytes, at + 6) & 0xff);
  const last = pairsAt(bytes, at + 11);
  const micros = (pairsAt(bytes, at + 9) & 0xff) * 10_000 + (last & 0xff) * 100 + (last >>> 16);
  return seconds * SECOND + micros / 1000;
}

const ZEROS = Buffer.from("00:00:00.000000 ");
/** For each byte of a clock, what carries it into the top bit if it is further from `ZEROS` than it may be. */
const CARRIES = Buffer.from(ZEROS.map((code) => (code === "0".charCodeAt(0) ? 0x7f - 9 : 0x7f)));
const [ZERO_0, ZERO_1, ZERO_2, ZERO_3] = new Int32Array(new Uint8Array(ZEROS).buffer);
const [CARRY_0, CARRY_1, CARRY_2, CARRY_3] = new Int32Array(new Uint8Array(CARRIES).buffer);

/** Checks four characters at a time. */
function hasClock(bytes: DataView, at: number): boolean {
  const a = bytes.getInt32(at + CLOCK_AT, true) ^ ZERO_0;
  const b = bytes.getInt32(at + CLOCK_AT + 4, true) ^ ZERO_1;
  const c = bytes.getInt32(at + CLOCK_AT + 8, true) ^ ZERO_2;
  const d = bytes.getInt32(at + CLOCK_AT + 12, true) ^ ZERO_3;
  return ((a | b | c | d | (a + CARRY_0) | (b + CARRY_1) | (c + CARRY_2) | (d + CARRY_3)) & 0x80808080) === 0;
}

/**
 * A header's bytes but for its clock. `start` and `date` come before that, and `end` is its last four, which tell the
 * places in one file apart. `words` are the rest, eight at a time.
 */
type KnownHeader = {
  header: KlogHeader;
  length: number;
  start: number;
  date: number;
  end: number;
  words: number[];
  next: KnownHeader | undefined;
};

const BUCKET_BITS = 12;
/** A server has about a thousand places that log, and a bucket those of one source file. */
const MAX_KNOWN = 8192;
const MAX_IN_BUCKET = 64;
const buckets: (KnownHeader | undefined)[] = new Array(2 ** BUCKET_BITS).fill(undefined);
let knownCount = 0;

function bucketOf(bytes: DataView, at: number): number {
  const source = bytes.getInt32(at + SOURCE_AT, true) ^ Math.imul(bytes.getInt32(at + SOURCE_AT + 4, true), 31);
  const run = bytes.getInt32(at + 1, true) ^ Math.imul(bytes.getInt32(at + SOURCE_AT - 5, true), 131);
  return Math.imul(source ^ run, 0x9e3779b1) >>> (32 - BUCKET_BITS);
}

/** The last word overlaps the one before it. */
const wordAt = (bytes: DataView, at: number, length: number, word: number): number =>
  bytes.getFloat64(at + Math.min(CLOCK_END + 8 * word, length - 12), true);

function isAt({ length, start, date, end, words }: KnownHeader, bytes: DataView, at: number): boolean {
  if (bytes.getInt32(at + length - 4, true) !== end || bytes.getInt32(at, true) !== start) return false;
  for (let word = 0; word < words.length; word++) if (wordAt(bytes, at, length, word) !== words[word]) return false;
  return bytes.getUint16(at + 4, true) === date;
}

function learn(text: string, bytes: DataView, at: number, next: KnownHeader | undefined): KlogHeader | undefined {
  const read = readKlogHeader(text, at);
  if (!read) return undefined;
  const header = { ...read, source: detached(read.source), file: detached(read.file) };
  const { length } = header;
  // A word of so short a header would take in some of its clock.
  if (length < CLOCK_END + 12) return header;
  const words = Array.from({ length: Math.ceil((length - 4 - CLOCK_END) / 8) }, (_, word) =>
    wordAt(bytes, at, length, word),
  );
  const [start, date, end] = [
    bytes.getInt32(at, true),
    bytes.getUint16(at + 4, true),
    bytes.getInt32(at + length - 4, true),
  ];
  const isFull = ++knownCount % MAX_KNOWN === 0;
  if (isFull) buckets.fill(undefined);
  buckets[bucketOf(bytes, at)] = { header, length, start, date, end, words, next: isFull ? undefined : next };
  return header;
}

/** As `readKlogHeader`. `text` is the bytes read as Latin-1. */
export function klogHeaderAt(text: string, bytes: DataView, at: number): KlogHeader | undefined {
  const room = text.length - at;
  if (room < SOURCE_AT + 8) return readKlogHeader(text, at);
  if (!hasClock(bytes, at)) return undefined;
  const first = buckets[bucketOf(bytes, at)];
  let passed = 0;
  for (let known = first; known; known = known.next, passed++) {
    if (known.length <= room && isAt(known, bytes, at)) return known.header;
  }
  return learn(text, bytes, at, passed < MAX_IN_BUCKET ? first : undefined);
}
