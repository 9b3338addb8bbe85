// A segment's text as strings, for the parsers. V8 maps fresh memory for each string over 128 kB, which costs more
// than reading the file, so a segment is cut into smaller pages of whole events.
import { firstIndex } from "../collections.ts";
import { formatAt } from "../parse/header.ts";
import { mostEventsIn, type Split, splitPlain } from "../parse/split.ts";

/** `text` is bytes read as Latin-1, from `offset` in the segment. It holds the events `from` up to `to`. */
export type Page = { text: string; offset: number; from: number; to: number };
export type Paged = Pick<Split, "starts"> & { pages: Page[]; headers?: Split["headers"] };

const PAGE_BYTES = 96 * 1024;
const NEWLINE = 10;

export const startIn = ({ starts }: Paged, page: Page, index: number): number => starts[index] - page.offset;

export const endIn = (paged: Paged, page: Page, index: number): number =>
  index + 1 < page.to ? startIn(paged, page, index + 1) : page.text.length;

export function pagesOf(bytes: Buffer, starts: Uint32Array): Paged {
  const pages: Page[] = [];
  for (let from = 0, to = 0; from < starts.length; from = to) {
    const offset = starts[from];
    to = firstIndex(starts.length, (index) => starts[index] > offset + PAGE_BYTES);
    pages.push({
      text: bytes.toString("latin1", offset, to < starts.length ? starts[to] : bytes.length),
      offset,
      from,
      to,
    });
  }
  return { pages, starts };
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

let whole = { starts: new Uint32Array(0), lines: new Uint32Array(0), headers: new Uint32Array(0) };

/** Finds the events as well. Gives nothing if the text is not plain. The arrays are valid only until the next call. */
export function plainPages(bytes: Buffer): (Paged & Split) | undefined {
  const room = mostEventsIn(bytes.length);
  if (whole.starts.length < room) {
    whole = { starts: new Uint32Array(2 * room), lines: new Uint32Array(2 * room), headers: new Uint32Array(2 * room) };
  }
  const { starts, lines, headers } = whole;
  const pages: Page[] = [];
  let count = 0;
  let lineCount = 0;
  for (let offset = 0, end = 0; offset < bytes.length; offset = end) {
    end = eventAfter(bytes, offset + PAGE_BYTES);
    const text = bytes.toString("latin1", offset, end);
    const split = splitPlain(text);
    if (!split) return undefined;
    pages.push({ text, offset, from: count, to: count + split.starts.length });
    headers.set(split.headers, count);
    for (let index = 0; index < split.starts.length; index++, count++) {
      starts[count] = offset + split.starts[index];
      lines[count] = lineCount + split.lines[index];
    }
    lineCount += split.lineCount;
  }
  return { pages, starts: starts.subarray(0, count), lines: lines.subarray(0, count), headers, lineCount };
}
