// From a file's unpacked bytes to UTF-8, and what its first bytes say about it.

export const NOTHING: Buffer = Buffer.alloc(0);
export const SAMPLE_BYTES = 4096;

const ZEROS = Buffer.alloc(SAMPLE_BYTES);
const MARKS = [
  { mark: Buffer.of(0xef, 0xbb, 0xbf), encoding: "utf-8" },
  { mark: Buffer.of(0xff, 0xfe), encoding: "utf-16le" },
  { mark: Buffer.of(0xfe, 0xff), encoding: "utf-16be" },
];

export const startsWith = (bytes: Buffer, start: Buffer): boolean => bytes.subarray(0, start.length).equals(start);

export const markedEncoding = (head: Buffer): string | undefined =>
  MARKS.find(({ mark }) => startsWith(head, mark))?.encoding;

/** A writer that keeps its offset through copy-and-truncate leaves NULs where the old text was. */
export function withoutHole(bytes: Buffer): Buffer {
  let start = 0;
  while (startsWith(bytes.subarray(start), ZEROS)) start += ZEROS.length;
  while (bytes[start] === 0) start++;
  return bytes.subarray(start);
}

/** Makes a function that turns one file's successive pieces into UTF-8 with no mark and no hole. */
export function utf8Converter(): (bytes: Buffer) => Buffer {
  let head = NOTHING;
  let convert: ((bytes: Buffer) => Buffer) | undefined;
  return (bytes) => {
    if (convert) return convert(bytes);
    head = head.length > 0 ? Buffer.concat([head, bytes]) : withoutHole(bytes);
    if (MARKS.some(({ mark }) => head.length < mark.length && startsWith(mark, head))) return NOTHING;
    const encoding = markedEncoding(head);
    if (encoding?.startsWith("utf-16")) {
      const decoder = new TextDecoder(encoding);
      convert = (piece): Buffer => Buffer.from(decoder.decode(piece, { stream: true }));
    } else convert = (piece): Buffer => piece;
    return convert(encoding === "utf-8" ? head.subarray(3) : head);
  };
}

/** Forms that are not read, by their first bytes as Latin-1, each with the way to read it. */
const REFUSED: readonly [RegExp, string][] = [
  [/^7z\xbc\xaf/, "a 7z archive: unpack it with 7z x and open the directory"],
  [/^age-encryption\.org\//, "encrypted with age: pipe it in with age -d"],
  [/^LPKSHHRH/, "a systemd journal: pipe it in with journalctl --file"],
  [/^([\t-~]\x00){16}/, "UTF-16 with no byte-order mark: pipe it in with iconv -f UTF-16 -t UTF-8"],
];
const NOT_TEXT = /[\x00-\x06\x0e-\x1a\x1c-\x1f\ufffd]/g;
const MOST_NOT_TEXT = 0.1;
const TIME_OF_DAY = /\d\d:\d\d:\d\d/;

export const BINARY = "is a binary file, not a log";

/** Why text that starts so cannot be read as a log, to follow its name in a sentence. */
export function refusalOf(text: Buffer): string | undefined {
  const sample = text.subarray(0, SAMPLE_BYTES);
  const raw = sample.toString("latin1");
  const refused = REFUSED.find(([signature]) => signature.test(raw));
  if (refused) return `is ${refused[1]}`;
  // A crash can leave a run of NULs or rubbish in a log, so one that has a time before any is taken as text.
  const characters = sample.toString();
  const firstOdd = characters.search(NOT_TEXT);
  if (firstOdd < 0 || TIME_OF_DAY.test(characters.slice(0, firstOdd))) return undefined;
  return (characters.match(NOT_TEXT)?.length ?? 0) > characters.length * MOST_NOT_TEXT ? BINARY : undefined;
}
