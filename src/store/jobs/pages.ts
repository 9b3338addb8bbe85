// A segment's text as strings, for the parsers. V8 maps fresh memory for each string over 128 kB, which costs more
// than reading the file, so a segment is cut into smaller pages of whole events.

import { formatAt } from "../../decode/header.ts";
import { klogHeaderAt } from "../../decode/klog.ts";
import { type Split, splitPlain } from "../../decode/split.ts";
import { KlogRecord, type LogRecord, readJsonRecord, readRecord } from "../../parse/record.ts";
import { firstIndex, sum } from "../../util/collections.ts";
import { NEWLINE, toLatin1, viewOf } from "../../util/latin1.ts";
import { trimmedEnd } from "../text.ts";

const PAGE_BYTES = 96 * 1024;

const WIDE_ESCAPE = /\\u(?!00[0-7])[\da-fA-F]{4}/;
const WIDE_ESCAPES = new RegExp(String.raw`\\\\|(?:${WIDE_ESCAPE.source})+`, "g");

/** Undone later, `\u00e9` would put one character among bytes. So it is written as its UTF-8 first. */
const withEscapesAsBytes = (text: string): string =>
  text.replace(WIDE_ESCAPES, (escapes) => (escapes === "\\\\" ? escapes : toLatin1(JSON.parse(`"${escapes}"`))));

/** Some bytes of a segment, from `offset` on, and the same read as Latin-1. */
type PageText = { text: string; bytes: DataView; offset: number };

const pageTextOf = (segment: Buffer, offset: number, end: number): PageText => ({
  text: segment.toString("latin1", offset, end),
  bytes: viewOf(segment.subarray(offset, end)),
  offset,
});

/** Whole events. Page and segment count their events alike, but offsets here are the page's own. */
export class Page {
  /** The bytes, read as Latin-1. */
  readonly text: string;
  /** The segment's index of the page's first event, and of the first after it. */
  readonly from: number;
  readonly to: number;
  private readonly bytes: DataView;
  private readonly offset: number;
  private readonly starts: Uint32Array;
  private readonly headers: Split["headers"] | undefined;
  private hasWideEscape: boolean | undefined = undefined;

  constructor(own: PageText, starts: Uint32Array, from: number, to: number, headers?: Split["headers"]) {
    this.text = own.text;
    this.from = from;
    this.to = to;
    this.bytes = own.bytes;
    this.offset = own.offset;
    this.starts = starts;
    this.headers = headers;
  }

  startOf(index: number): number {
    return this.starts[index] - this.offset;
  }

  endOf(index: number): number {
    return index + 1 < this.to ? this.startOf(index + 1) : this.text.length;
  }

  record(index: number): LogRecord {
    const { text, bytes, headers } = this;
    const start = this.startOf(index);
    const end = trimmedEnd(text, start, this.endOf(index));
    this.hasWideEscape ??= text.includes("\\u") && WIDE_ESCAPE.test(text);
    if (this.hasWideEscape) return readRecord(withEscapesAsBytes(text.slice(start, end)));
    const header = headers ? headers[index - this.from] : klogHeaderAt(text, bytes, start);
    if (typeof header === "string") return readJsonRecord(text.slice(start, end), header);
    return header ? new KlogRecord(header, text, bytes, start, end) : readRecord(text.slice(start, end));
  }
}

export const eventsIn = (pages: readonly Page[]): number => pages.at(-1)?.to ?? 0;

export function readPages(bytes: Buffer, starts: Uint32Array): Page[] {
  const pages: Page[] = [];
  for (let from = 0, to = 0; from < starts.length; from = to) {
    const offset = starts[from];
    to = firstIndex(starts.length, (index) => starts[index] > offset + PAGE_BYTES);
    pages.push(new Page(pageTextOf(bytes, offset, to < starts.length ? starts[to] : bytes.length), starts, from, to));
  }
  return pages;
}

/** The start of the first event that begins after this offset, or else the end. */
function eventAfter(bytes: Buffer, offset: number): number {
  for (let end = bytes.indexOf(NEWLINE, offset); end >= 0; ) {
    const start = end + 1;
    end = bytes.indexOf(NEWLINE, start);
    if (formatAt(bytes.toString("latin1", start, end < 0 ? bytes.length : end), 0)) return start;
  }
  return bytes.length;
}

/** Finds the events as well. Gives nothing if the text is not plain. */
export function plainPages(bytes: Buffer): { pages: Page[]; starts: Uint32Array; lineCount: number } | undefined {
  const found: [PageText, Split][] = [];
  for (let offset = 0, end = 0; offset < bytes.length; offset = end) {
    end = eventAfter(bytes, offset + PAGE_BYTES);
    const own = pageTextOf(bytes, offset, end);
    const split = splitPlain(own.text, own.bytes);
    if (!split) return undefined;
    found.push([own, split]);
  }
  const starts = new Uint32Array(sum(found, ([, split]) => split.starts.length));
  const pages: Page[] = [];
  for (const [own, split] of found) {
    const from = eventsIn(pages);
    for (let at = 0; at < split.starts.length; at++) starts[from + at] = own.offset + split.starts[at];
    pages.push(new Page(own, starts, from, from + split.starts.length, split.headers));
  }
  return { pages, starts, lineCount: sum(found, ([, split]) => split.lineCount) };
}
