// A segment's text as strings, for the parsers. V8 maps fresh memory for each string over 128 kB, which costs more
// than reading the file, so a segment is cut into smaller pages of whole events.

import { formatAt } from "../../decode/header.ts";
import { klogHeaderAt } from "../../decode/klog.ts";
import { mostEventsIn, type Split, splitPlain } from "../../decode/split.ts";
import { KlogRecord, type LogRecord, readRecord } from "../../parse/record.ts";
import { firstIndex } from "../../util/collections.ts";
import { NEWLINE, toLatin1, viewOf } from "../../util/latin1.ts";
import { readText, type Text, trimmedEnd } from "../text.ts";

const PAGE_BYTES = 96 * 1024;

const WIDE_ESCAPE = /\\u(?!00[0-7])[\da-fA-F]{4}/;
const WIDE_ESCAPES = new RegExp(String.raw`\\\\|(?:${WIDE_ESCAPE.source})+`, "g");

/** Undone later, `\u00e9` would put one character among bytes. So it is written as its UTF-8 first. */
const withEscapesAsBytes = (text: string): string =>
  text.replace(WIDE_ESCAPES, (escapes) => (escapes === "\\\\" ? escapes : toLatin1(JSON.parse(`"${escapes}"`))));

/** Whole events. Page and segment count their events alike, but offsets here are the page's own. */
export class Page {
  /** The bytes, read as Latin-1. */
  readonly text: string;
  /** The segment's index of the page's first event, and of the first after it. */
  readonly from: number;
  to: number;
  private readonly bytes: DataView;
  private readonly offset: number;
  private readonly starts: Uint32Array;
  private hasWideEscape: boolean | undefined = undefined;
  private headings: Split["headings"] | undefined = undefined;

  constructor(segment: Buffer, starts: Uint32Array, from: number, to: number, offset: number, end: number) {
    this.text = segment.toString("latin1", offset, end);
    this.from = from;
    this.to = to;
    this.bytes = viewOf(segment.subarray(offset, end));
    this.offset = offset;
    this.starts = starts;
  }

  startOf(index: number): number {
    return this.starts[index] - this.offset;
  }

  endOf(index: number): number {
    return index + 1 < this.to ? this.startOf(index + 1) : this.text.length;
  }

  record(index: number): LogRecord {
    const { text, bytes, headings } = this;
    const start = this.startOf(index);
    const end = trimmedEnd(text, start, this.endOf(index));
    this.hasWideEscape ??= text.includes("\\u") && WIDE_ESCAPE.test(text);
    if (this.hasWideEscape) return readRecord(withEscapesAsBytes(text.slice(start, end)));
    const heading = headings ? headings[index - this.from] : klogHeaderAt(text, bytes, start);
    return heading ? new KlogRecord(heading, text, bytes, start, end) : readRecord(text.slice(start, end));
  }

  /** Finds the events of a page that was made without them, and counts its lines. Nothing if it is not plain. */
  split(): number | undefined {
    const split = splitPlain(this.text, this.bytes);
    if (!split) return undefined;
    const { starts, from, offset } = this;
    for (let index = 0; index < split.starts.length; index++) starts[from + index] = offset + split.starts[index];
    this.to = this.from + split.starts.length;
    this.headings = split.headings;
    return split.lineCount;
  }
}

export const eventsIn = (pages: readonly Page[]): number => pages.at(-1)?.to ?? 0;

export function readPages(text: Text, starts: Uint32Array): Page[] {
  const bytes = readText(text);
  const pages: Page[] = [];
  for (let from = 0, to = 0; from < starts.length; from = to) {
    const offset = starts[from];
    to = firstIndex(starts.length, (index) => starts[index] > offset + PAGE_BYTES);
    pages.push(new Page(bytes, starts, from, to, offset, to < starts.length ? starts[to] : bytes.length));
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
  const starts = new Uint32Array(mostEventsIn(bytes.length));
  const pages: Page[] = [];
  let lineCount = 0;
  for (let offset = 0, end = 0; offset < bytes.length; offset = end) {
    end = eventAfter(bytes, offset + PAGE_BYTES);
    const page = new Page(bytes, starts, eventsIn(pages), eventsIn(pages), offset, end);
    const lines = page.split();
    if (lines === undefined) return undefined;
    pages.push(page);
    lineCount += lines;
  }
  return { pages, starts: starts.slice(0, eventsIn(pages)), lineCount };
}
