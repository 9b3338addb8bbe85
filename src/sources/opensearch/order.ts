// An engine keeps no order among the lines of one millisecond, and a trace is many such lines. This restores it.
import { formatAt } from "../../decode/header.ts";
import { firstField, isScalar } from "../../decode/json.ts";
import { groupBy } from "../../util/collections.ts";
import { asText } from "../../util/json.ts";
import { DAY } from "../../util/time.ts";
import type { ShippedLine } from "./lines.ts";
import type { Mapping } from "./mapping.ts";
import { timeOf } from "./pages.ts";

/** Where a line stands among those of its stream and millisecond, if it tells. */
type Rank = (line: ShippedLine) => number | undefined;

const GENERATED_ID = /^[\w-]{20}$/;
const EARLIEST_ID = Date.UTC(2015, 0);

/** An id that the engine made holds when it was made, and a counter. The shipper sent the lines in order. */
function readId({ hit: { _id: id } }: ShippedLine): { made: number; count: number } | undefined {
  if (!GENERATED_ID.test(id)) return undefined;
  const bytes = Buffer.from(id, "base64url");
  const numberAt = (...places: number[]): number => places.reduce((number, at) => number * 256 + bytes[at], 0);
  const made = numberAt(5, 4, 3, 2, 12, 14);
  return made > EARLIEST_ID && made < Date.now() + DAY ? { made, count: numberAt(1, 13, 0) } : undefined;
}

/** The engine cuts a time to milliseconds, but the document still has every digit. Go drops trailing zeros. */
function nanosecondsIn(paths: readonly string[]): Rank {
  const read = firstField(paths, (value) => typeof value === "string");
  return ({ hit }): number | undefined => {
    const stamp = asText(read(hit._source ?? {}));
    return stamp ? Number((/\.(\d+)/.exec(stamp)?.[1] ?? "").padEnd(9, "0")) : undefined;
  };
}

const TRACE_ID = /Trace\[(\d+)\]/;
const OWN_CLOCK = /\d\d:\d\d:\d\d\.\d+/;

/** For lines that nothing else orders: records go by their own clocks, and a trace's lines follow its header. */
function byContent(lines: ShippedLine[]): ShippedLine[] {
  const clockOf = ({ text }: ShippedLine): string => OWN_CLOCK.exec(text)?.[0] ?? "";
  const headers = lines.filter(({ text }) => formatAt(text, 0)).sort((a, b) => clockOf(a).localeCompare(clockOf(b)));
  const traceOf = ({ text }: ShippedLine): string | undefined => TRACE_ID.exec(text)?.[1];
  const placeOf = (line: ShippedLine): number => {
    if (formatAt(line.text, 0)) return headers.indexOf(line);
    const id = traceOf(line);
    const header = id ? headers.findIndex((each) => traceOf(each) === id) : headers.length - 1;
    return header + (line.text.endsWith(" END") ? 0.75 : 0.5);
  };
  const placed = lines.map((line) => ({ line, place: placeOf(line) }));
  return placed
    .sort((a, b) => a.place - b.place || clockOf(a.line).localeCompare(clockOf(b.line)))
    .map(({ line }) => line);
}

/** Gives a function that orders a page. `doubt` is called if lines that belong together could only be guessed at. */
export function lineSorter(mapping: Mapping, doubt: () => void): (lines: ShippedLine[]) => ShippedLine[] {
  const offset = firstField(mapping.order, isScalar);
  const ranks: Rank[] = [
    ({ hit }): number => Number(offset(hit._source ?? {})),
    nanosecondsIn(["time", mapping.time]),
    (line): number | undefined => readId(line)?.made,
    (line): number | undefined => readId(line)?.count,
  ];

  /** Each rank is used only if every line has it, and only on those that the ranks before it left tied. */
  function sorted(lines: ShippedLine[], depth = 0): ShippedLine[] {
    if (lines.length < 2) return lines;
    if (depth === ranks.length) {
      if (lines.some(({ text, isPartial }) => isPartial || !formatAt(text, 0))) doubt();
      return byContent(lines);
    }
    const ties = [...groupBy(lines, ranks[depth])];
    if (ties.some(([rank]) => !Number.isFinite(rank))) return sorted(lines, depth + 1);
    return ties.sort(([a = 0], [b = 0]) => a - b).flatMap(([, tied]) => sorted(tied, depth + 1));
  }

  return (lines): ShippedLine[] =>
    [...groupBy(lines, ({ hit }) => timeOf(hit)).values()].flatMap((together) => {
      if (together.length === 1) return together;
      const streams = [...groupBy(together, ({ stream }) => stream)].sort(([a], [b]) => (a < b ? -1 : 1));
      return streams.flatMap(([, own]) => sorted(own));
    });
}
