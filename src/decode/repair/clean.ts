// What terminals, editors and web pages add to saved text. Text here is UTF-8 read as Latin-1.

import { KLOG_START } from "../header.ts";

const NO_BREAK_SPACE = "\xc2\xa0";

const spaced = (line: string): string => line.replaceAll(NO_BREAK_SPACE, " ");

/** `literal` is far quicker to look for than `pattern`, and is nearly always absent. */
type Cleanup = { literal: string; pattern: RegExp; replacement: string | ((match: string) => string) };

const CLEANUPS: readonly Cleanup[] = [
  // Colours, and the marks that grep and pagers put round them. Other escapes are left to be shown.
  { literal: "\x1b", pattern: /\x1b(?:\[[\d;:]{0,40}[mK]|\(B)/g, replacement: "" },
  // Copy-and-truncate leaves a hole where the writer does not append.
  { literal: "\0", pattern: /\0+/g, replacement: "" },
  { literal: "\r", pattern: /\r{1,3}\n/g, replacement: "\n" },
  // Byte-order marks of files that were joined.
  { literal: "\xef\xbb\xbf", pattern: /^\xef\xbb\xbf/gm, replacement: "" },
  // Only on lines where no program would have written one.
  {
    literal: NO_BREAK_SPACE,
    pattern: new RegExp(
      String.raw`^(?: {0,8}|.{0,300}?(?:${KLOG_START}[ \d:.]{0,24}|Trace\[\d+\]: ?))\xc2\xa0.*`,
      "gm",
    ),
    replacement: spaced,
  },
];

export function needsCleaning(text: string): boolean {
  // A file that was cut between the two characters of a line end.
  if (text.endsWith("\r")) return true;
  return CLEANUPS.some(({ literal, pattern }) => text.includes(literal) && text.search(pattern) >= 0);
}

export function clean(text: string): string {
  let cleaned = text;
  for (const { literal, pattern, replacement } of CLEANUPS) {
    if (!cleaned.includes(literal)) continue;
    cleaned =
      typeof replacement === "string" ? cleaned.replace(pattern, replacement) : cleaned.replace(pattern, replacement);
  }
  return cleaned;
}
