// How many matches there are over time.

import { coded } from "../store/read-column.ts";
import { timingOf } from "../store/segment.ts";
import { binsOver } from "./bins.ts";
import type { FilteredSegment } from "./filtered-segment.ts";
import { indexesIn } from "./mask.ts";

/** Fatal events count as errors. */
export type Volume = { info: Uint32Array; warning: Uint32Array; error: Uint32Array };

/** A segment that spans less of a bin than this is shared out by time, which moves no event further than that. */
const SLIVER = 0.25;
const RUN_EVENTS = 128;
/** For each run of events: the times of its earliest and latest match, and its matches of each severity. */
const RUN_FIELDS = 5;
const runsByPart = new WeakMap<FilteredSegment, Float64Array>();

const rankOf = (severity: string | null): number => (severity === "info" ? 0 : severity === "warning" ? 1 : 2);

function runsOf(part: FilteredSegment, ranks: number[]): Float64Array {
  let runs = runsByPart.get(part);
  if (runs) return runs;
  const { times } = timingOf(part.segment);
  const { ids } = coded(part.segment, "severity");
  const matches = indexesIn(part.mask);
  runs = new Float64Array(Math.ceil(times.length / RUN_EVENTS) * RUN_FIELDS);
  for (let at = 0, last = -1; at < matches.length; at++) {
    const index = matches[at];
    const run = Math.floor(index / RUN_EVENTS) * RUN_FIELDS;
    if (run !== last || times[index] < runs[run]) runs[run] = times[index];
    if (run !== last || times[index] > runs[run + 1]) runs[run + 1] = times[index];
    runs[run + 2 + ranks[ids[index]]]++;
    last = run;
  }
  runsByPart.set(part, runs);
  return runs;
}

/** The bins move with every frame of a load, so whatever lies within one bin is added at one go. */
export function volumeOf(parts: Iterable<FilteredSegment>, start: number, end: number, bins: number): Volume {
  const series = [new Uint32Array(bins), new Uint32Array(bins), new Uint32Array(bins)];
  const scale = bins / (end - start || 1);
  const binOf = binsOver({ start, end }, bins);
  const isOneBin = (earliest: number, latest: number): boolean =>
    earliest >= start && latest <= end && binOf(earliest) === binOf(latest);
  for (const part of parts) {
    const { times, earliest, latest } = timingOf(part.segment);
    if (!part.count || latest < start || earliest > end) continue;
    const { ids, values } = coded(part.segment, "severity");
    const ranks = values.map(rankOf);
    if (isOneBin(earliest, latest) || (earliest >= start && latest <= end && (latest - earliest) * scale < SLIVER)) {
      const [first, last] = [binOf(earliest), binOf(latest)];
      const share = first === last ? 1 : (start + last / scale - earliest) / (latest - earliest);
      for (let id = 0; id < ranks.length; id++) {
        const before = Math.round(part.bySeverity[id] * share);
        series[ranks[id]][first] += before;
        series[ranks[id]][last] += part.bySeverity[id] - before;
      }
      continue;
    }
    const runs = runsOf(part, ranks);
    for (let from = 0, run = 0; from < times.length; from += RUN_EVENTS, run += RUN_FIELDS) {
      if (runs[run + 2] + runs[run + 3] + runs[run + 4] === 0) continue;
      if (isOneBin(runs[run], runs[run + 1])) {
        for (let rank = 0; rank < series.length; rank++) series[rank][binOf(runs[run])] += runs[run + 2 + rank];
        continue;
      }
      for (let index = from; index < Math.min(times.length, from + RUN_EVENTS); index++) {
        const time = times[index];
        if (part.mask[index] === 1 && time >= start && time <= end) series[ranks[ids[index]]][binOf(time)]++;
      }
    }
  }
  return { info: series[0], warning: series[1], error: series[2] };
}
