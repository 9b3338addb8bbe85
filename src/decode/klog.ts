// Reads klog's header. A big log has millions, but apart from their clocks only about a thousand different ones. Each
// is parsed once and then looked up by its bytes, which are several times quicker to read than a string's characters.
import { detached } from "../util/latin1.ts";
import { endOfMatch } from "../util/matching.ts";
import { HOUR, MINUTE, SECOND, twoDigits, yearlessDay } from "../util/time.ts";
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

const pairAt = (bytes: DataView, at: number): number => bytes.getUint8(at) * 10 + bytes.getUint8(at + 1) - 528;

/** The clock of the header that begins at `start`, in milliseconds since midnight. */
export function clockAt(bytes: DataView, start: number): number {
  const at = start + CLOCK_AT;
  const whole = pairAt(bytes, at) * HOUR + pairAt(bytes, at + 3) * MINUTE + pairAt(bytes, at + 6) * SECOND;
  return whole + (pairAt(bytes, at + 9) * 10_000 + pairAt(bytes, at + 11) * 100 + pairAt(bytes, at + 13)) / 1000;
}

const ZEROS = Buffer.from("00:00:00.000000 ");
/** For each byte of a clock, what carries it into the top bit if it is further from `ZEROS` than it may be. */
const CARRIES = Buffer.from(ZEROS.map((code) => (code === "0".charCodeAt(0) ? 0x7f - 9 : 0x7f)));
const [ZERO_WORDS, CARRY_WORDS] = [ZEROS, CARRIES].map((bytes) => new Int32Array(new Uint8Array(bytes).buffer));

/** Checks four characters at a time. */
function hasClock(bytes: DataView, at: number): boolean {
  let tops = 0;
  for (let word = 0; word < 4; word++) {
    const apart = bytes.getInt32(at + CLOCK_AT + 4 * word, true) ^ ZERO_WORDS[word];
    tops |= apart | (apart + CARRY_WORDS[word]);
  }
  return (tops & 0x80808080) === 0;
}

/** Text begins with this header if it has each of the four-byte `words` at its offset. */
type KnownHeader = { header: KlogHeader; offsets: number[]; words: number[]; next: KnownHeader | undefined };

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

function isAt({ offsets, words }: KnownHeader, bytes: DataView, at: number): boolean {
  for (let index = 0; index < offsets.length; index++) {
    if (bytes.getInt32(at + offsets[index], true) !== words[index]) return false;
  }
  return true;
}

function learn(text: string, bytes: DataView, at: number, next: KnownHeader | undefined): KlogHeader | undefined {
  const read = readKlogHeader(text, at);
  if (!read) return undefined;
  const header = { ...read, source: detached(read.source), file: detached(read.file) };
  // The line number comes first, as it tells the places in one file apart.
  const offsets: number[] = [];
  for (let offset = header.length - 4; offset > CLOCK_END; offset -= 4) offsets.push(offset);
  offsets.push(CLOCK_END, 0, CLOCK_AT - 4);
  const words = offsets.map((offset) => bytes.getInt32(at + offset, true));
  const isFull = ++knownCount % MAX_KNOWN === 0;
  if (isFull) buckets.fill(undefined);
  buckets[bucketOf(bytes, at)] = { header, offsets, words, next: isFull ? undefined : next };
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
    if (known.header.length <= room && isAt(known, bytes, at)) return known.header;
  }
  return learn(text, bytes, at, passed < MAX_IN_BUCKET ? first : undefined);
}
