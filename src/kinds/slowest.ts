// A segment's slowest requests, so that a report needs no column of durations.
import type { ParsedEvent } from "../parse/parsed-event.ts";

/** A report shows ten requests, and each may leave a trace, a request line and an audit record. */
export const SLOWEST_KEPT = 30;

/** Of the requests that finished, which leaves out watches and other streams. */
export class SlowestRequests {
  /** Slowest first. Equals keep their order. */
  readonly durations: number[] = [];
  /** The events that have them. */
  readonly indexes: number[] = [];
  /** Some request is known by a request line or an audit record. */
  hasUntraced = false;

  add(event: ParsedEvent, index: number): void {
    const { durations, indexes } = this;
    const { durationMs } = event;
    if (durationMs === undefined) return;
    const isAmong = durationMs >= 0 && (durations.length < SLOWEST_KEPT || durationMs > durations[SLOWEST_KEPT - 1]);
    const isNews = !event.trace && !this.hasUntraced;
    if (!(isAmong || isNews) || event.isStream) return;
    this.hasUntraced ||= isNews;
    if (!isAmong) return;
    let at = Math.min(durations.length, SLOWEST_KEPT - 1);
    for (; at > 0 && durations[at - 1] < durationMs; at--) {
      durations[at] = durations[at - 1];
      indexes[at] = indexes[at - 1];
    }
    durations[at] = durationMs;
    indexes[at] = index;
  }
}
