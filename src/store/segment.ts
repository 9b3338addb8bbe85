import type { SegmentSummary } from "../kinds/summary.ts";
import { entryOf } from "../util/collections.ts";
import { NEWLINE } from "../util/latin1.ts";
import type { TimeRange } from "../util/time.ts";
import { allZero, type Columns, narrowest, type Whole } from "./columns.ts";
import type { Input } from "./input.ts";
import type { Indexed, Located, Needs } from "./jobs/index-job.ts";
import { type Hits, type Probe, probeKey } from "./jobs/probe.ts";
import { readText, withText } from "./text.ts";
import type { Timing } from "./time/clock.ts";

/** About a megabyte of whole events. Its text never changes; its columns are filled in as they are needed. */
export type Segment = Omit<Located, "stamps"> & {
  /** The newest segment of a live input is replaced as it grows, by one with the same id. */
  id: number;
  input: Input;
  /** The ordinal of its first event within the input. */
  first: number;
  count: number;
  /** Event `i` began on line `lineBase + lines[i]`. Text that is used in place has them counted when first needed. */
  lines?: Whole;
  lineBase: number;
  timing?: Timing;
  columns: Partial<Columns>;
  hits: Map<string, Hits>;
  summary?: SegmentSummary;
};

/** The answers to this many recent searches are kept, so that deleting a letter or ticking a pane costs no reading. */
const REMEMBERED_PROBES = 12;

/** A column with more values than this has new ones all the time, and nothing to share. */
const MOST_VALUES_SHARED = 1500;
const MAX_SHARED = 100_000;
const sharedValues = new Map<string | null, string | null>();

/** Segments have much the same values. One copy of each saves memory, and makes comparing them free. */
function shared(value: string | null): string | null {
  if (sharedValues.size > MAX_SHARED) sharedValues.clear();
  return entryOf(sharedValues, value, () => value);
}

export function missingFrom(segment: Segment, { columns, probes, summary }: Needs): Needs | undefined {
  const missing = {
    columns: columns.filter((name) => !segment.columns[name]),
    probes: probes.filter((probe) => !segment.hits.has(probeKey(probe))),
    summary: summary && !segment.summary,
  };
  return missing.columns.length || missing.probes.length || missing.summary ? missing : undefined;
}

/** `asked` are the probes that the result answers, and `wanted` those that must not be forgotten to make room. */
export function absorb(
  segment: Omit<Segment, "id" | "first">,
  result: Indexed,
  asked: readonly Probe[],
  wanted = asked,
): void {
  for (const column of Object.values(result.columns)) {
    if (!("ids" in column)) continue;
    if (!column.ids.length) column.ids = allZero(segment.count);
    if (column.values.length <= MOST_VALUES_SHARED) column.values = column.values.map(shared);
  }
  Object.assign(segment.columns, result.columns);
  segment.summary ??= result.summary;
  for (const [index, probe] of asked.entries()) segment.hits.set(probeKey(probe), result.hits[index]);
  if (segment.hits.size <= REMEMBERED_PROBES) return;
  const kept = new Set(wanted.map(probeKey));
  for (const key of segment.hits.keys()) {
    if (segment.hits.size > REMEMBERED_PROBES && !kept.has(key)) segment.hits.delete(key);
  }
}

export function present<Value>(value: Value | undefined, name: string): Value {
  if (value === undefined) throw new Error(`${name} was read before it was asked for`);
  return value;
}

export const hitsOf = (segment: Segment, probe: Probe): Hits =>
  present(segment.hits.get(probeKey(probe)), probe.source);

export const timingOf = (segment: Segment): Timing => present(segment.timing, "time");

/** From the earliest event to the latest. Nothing if no event has a time. */
export function timeRangeOf(segments: readonly Segment[]): TimeRange | undefined {
  let start = Number.POSITIVE_INFINITY;
  let end = Number.NEGATIVE_INFINITY;
  for (const segment of segments) {
    start = Math.min(start, timingOf(segment).earliest);
    end = Math.max(end, timingOf(segment).latest);
  }
  return start <= end ? { start, end } : undefined;
}

export const eventEnd = ({ starts, count, text }: Segment, index: number): number =>
  index + 1 < count ? starts[index + 1] : text.length;

export const eventBytes = (segment: Segment, index: number): Buffer =>
  readText(segment.text, segment.starts[index], eventEnd(segment, index));

function lineNumbersIn(bytes: Buffer, starts: Uint32Array): Whole {
  const lines = new Uint32Array(starts.length);
  let line = 1;
  for (let index = 0, at = 0; index < starts.length; lines[index++] = line) {
    for (; at < starts[index]; line++) at = bytes.indexOf(NEWLINE, at) + 1 || bytes.length;
  }
  return narrowest(lines, line);
}

export function readLines(segment: Segment): Whole {
  segment.lines ??= withText(segment.text, (bytes) => lineNumbersIn(bytes, segment.starts));
  return segment.lines;
}
