// How many matches there are over time.
import { coded, type Segment, timingOf } from "../store/segment.ts";

/** Fatal events count as errors. */
export type Volume = { info: Uint32Array; warning: Uint32Array; error: Uint32Array };

/** `bySeverity` counts the matches for each value of the segment's severity column. */
export type Matches = { segment: Segment; failures: Uint8Array; count: number; bySeverity: Uint32Array };

export function volumeOf(parts: Iterable<Matches>, start: number, end: number, bins: number): Volume {
  const volume = { info: new Uint32Array(bins), warning: new Uint32Array(bins), error: new Uint32Array(bins) };
  const scale = bins / (end - start || 1);
  const binOf = (time: number): number => Math.min(bins - 1, Math.floor((time - start) * scale));
  for (const { segment, failures, count, bySeverity } of parts) {
    const { times, earliest, latest } = timingOf(segment);
    if (!count || latest < start || earliest > end) continue;
    const { ids, values } = coded(segment, "severity");
    const series = values.map((severity) => volume[severity === "info" || severity === "warning" ? severity : "error"]);
    if (earliest >= start && latest <= end && binOf(earliest) === binOf(latest)) {
      for (const [id, counts] of series.entries()) counts[binOf(earliest)] += bySeverity[id];
      continue;
    }
    for (let index = 0; index < times.length; index++) {
      const time = times[index];
      if (failures[index] === 0 && time >= start && time <= end) series[ids[index]][binOf(time)]++;
    }
  }
  return volume;
}
