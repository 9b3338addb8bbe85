// What terminals, editors and web pages add to saved text. Text here is UTF-8 read as Latin-1.

const NO_BREAK_SPACE = "\xc2\xa0";

const spaced = (line: string): string => line.replaceAll(NO_BREAK_SPACE, " ");

/** `clue` is far quicker to look for than `pattern`, and is nearly always absent. */
type Blemish = { clue: string; pattern: RegExp; mend: string | ((match: string) => string) };

const BLEMISHES: readonly Blemish[] = [
  // Colours, and the marks that grep and pagers put round them. Other escapes are left to be shown.
  { clue: "\x1b", pattern: /\x1b(?:\[[\d;:]{0,40}[mK]|\(B)/g, mend: "" },
  // Copy-and-truncate leaves a hole where the writer does not append.
  { clue: "\0", pattern: /\0+/g, mend: "" },
  { clue: "\r", pattern: /\r{1,3}\n/g, mend: "\n" },
  // Byte-order marks of files that were joined.
  { clue: "\xef\xbb\xbf", pattern: /^\xef\xbb\xbf/gm, mend: "" },
  // Only on lines where no program would have written one.
  {
    clue: NO_BREAK_SPACE,
    pattern: /^(?: {0,8}|.{0,300}?(?:[IWEF]\d{4}[ \d:.]{0,24}|Trace\[\d+\]: ?))\xc2\xa0.*/gm,
    mend: spaced,
  },
];

export function needsCleaning(text: string): boolean {
  // A file that was cut between the two characters of a line end.
  if (text.endsWith("\r")) return true;
  return BLEMISHES.some(({ clue, pattern }) => text.includes(clue) && text.search(pattern) >= 0);
}

export function clean(text: string): string {
  let cleaned = text;
  for (const { clue, pattern, mend } of BLEMISHES) {
    if (!cleaned.includes(clue)) continue;
    cleaned = typeof mend === "string" ? cleaned.replace(pattern, mend) : cleaned.replace(pattern, mend);
  }
  return cleaned;
}
