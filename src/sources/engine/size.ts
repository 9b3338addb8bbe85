import { formatCount } from "../../util/units.ts";

/** Either takes most of a minute to fetch. */
const MANY_LINES = 2_000_000;
const MANY_BYTES = 500e6;

/** What to tell the user before a fetch begins, if it is very large. An engine knows its lines, or roughly its bytes. */
export function sizeNotice(name: string, size: { lines: number } | { bytes: number }): string | undefined {
  if ("lines" in size ? size.lines < MANY_LINES : size.bytes < MANY_BYTES) return undefined;
  const amount = "lines" in size ? `${formatCount(size.lines)} lines` : `about ${(size.bytes / 1e9).toFixed(1)} GB`;
  return `${name}: fetching ${amount}; Ctrl-C stops, and --since, --until or a query narrows it`;
}
