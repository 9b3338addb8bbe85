import { formatAt, lineEnd } from "./header.ts";

export type Split = { starts: Uint32Array; lines: Uint32Array; lineCount: number };

/**
 * Finds the events of text that begins with one. Lines are numbered from 1.
 * Gives nothing if the text is not plain, and so has to go through the decoder.
 */
export function splitPlain(text: string): Split | undefined {
  if (text.includes("\x1b") || text.includes("\r") || text.includes("\0")) return undefined;
  const starts: number[] = [];
  const lines: number[] = [];
  let line = 0;
  let headers = 0;
  for (let at = 0; at < text.length; at = lineEnd(text, at) + 1) {
    line++;
    if (formatAt(text, at)) headers++;
    else if (at > 0) continue;
    starts.push(at);
    lines.push(line);
  }
  if (headers === 0) return undefined;
  return { starts: new Uint32Array(starts), lines: new Uint32Array(lines), lineCount: line };
}
