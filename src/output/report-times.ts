// Times as a report writes them: to the second, with a date only where the log has several.
import type { Finding } from "../analysis/findings/finding.ts";
import type { Store } from "../store/store.ts";
import type { TimeRange } from "../util/time.ts";
import { formatCount, plural } from "../util/units.ts";

const EPISODES_LISTED = 4;
const DATE = "2026-03-04".length;
const DATE_AND_CLOCK = "2026-03-04 10:15:02".length;

const toSeconds = (time: number, store: Store): string => store.formatTime(time).replace("T", " ").replace(/\.\d+/, "");

export function rangeText({ start, end }: TimeRange, store: Store): string {
  const [from, to] = [toSeconds(start, store), toSeconds(end, store)];
  if (from === to) return from;
  return from.slice(0, DATE) === to.slice(0, DATE)
    ? `${from.slice(0, DATE_AND_CLOCK)} to ${to.slice(DATE + 1)}`
    : `${from} to ${to}`;
}

/** Empty if the log has no times. */
export function clockText(time: number, store: Store): string {
  const whole = store.timeRange();
  if (!whole || !(time > 0)) return "";
  const isOneDay = toSeconds(whole.start, store).slice(0, DATE) === toSeconds(whole.end, store).slice(0, DATE);
  return toSeconds(time, store).slice(isOneDay ? DATE + 1 : "2026-".length, DATE_AND_CLOCK);
}

export const rangeOf = ({ episodes }: Finding): TimeRange => ({
  start: episodes[0].start,
  end: episodes[episodes.length - 1].end,
});

export function whenText(finding: Finding, store: Store): string {
  const { episodes, ongoing } = finding;
  if (!store.timeRange()) return "The log has no times.";
  const largest = episodes.reduce((a, b) => (b.count > a.count ? b : a));
  const which =
    episodes.length > EPISODES_LISTED
      ? `; the largest, of ${formatCount(largest.count)}, at ${clockText(largest.start, store)}`
      : ` (at ${episodes.map(({ start }) => clockText(start, store)).join(", ")})`;
  const several = episodes.length > 1 ? `, in ${plural(episodes.length, "episode")}${which}` : "";
  return `When: ${rangeText(rangeOf(finding), store)}${several}${ongoing ? "; still going on when the log ends" : ""}.`;
}
